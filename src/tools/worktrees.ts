import { agentTool } from './tool';

export const worktreeTools = [
  agentTool(
    'check_worktree',
    'Returns your base branch, your own ports, the files that you have changed, and where your work conflicts with the base or with a colleague.',
    {},
    async (_, { call, agentId }) => {
      const { changes } = await call('worktrees.review', { agentId });
      const { base, ports, baseConflicts, collisions } = (await call('worktrees.get', { agentId })) ?? {};
      return { base, ports, baseConflicts, collisions, changes: changes.slice(0, 500) };
    },
  ),
];

import { getAgent } from '../records/agents';
import { agentTool } from './tool';

export const teamTools = [
  agentTool(
    'list_colleagues',
    'Lists the other agents in your project, with their ids, status and branches.',
    {},
    async (_, { call, read, agentId }) => {
      const { project } = getAgent(read, agentId);
      const roster = await call('agents.roster', {});
      return roster
        .filter((agent) => agent.project === project && agent.id !== agentId)
        .map(({ id, name, profile, status, worktree }) => ({
          id,
          name,
          profile,
          status,
          branch: worktree?.branch,
        }));
    },
  ),
];

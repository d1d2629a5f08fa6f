import type { Agent } from '../../protocol/agents';

// A row's `data-vscode-context`. The manifest's `when` clauses read it, and the chosen command is given it.

export const agentMenu = ({ id, state, worktree, acceptsPrompts }: Agent) =>
  JSON.stringify({
    webviewSection: 'agent',
    agentIds: [id],
    agentState: state,
    agentHasWorktree: worktree !== null,
    agentAcceptsPrompts: acceptsPrompts,
    preventDefaultContextMenuItems: true,
  });

export const taskMenu = (taskId: string) =>
  JSON.stringify({ webviewSection: 'task', taskId, preventDefaultContextMenuItems: true });

import { findProvider } from '../providers';
import { type AgentRow, getAgent, isBaseOfAgent } from '../records/agents';
import { withFolderLock } from '../worktrees/locks';
import { findWorktree } from '../worktrees/records';
import { removeIfSafe } from '../worktrees/remove';
import { settleRemoval } from '../worktrees/unfinished';
import type { Lifecycle } from './host';

/** Removes a closed agent's worktree if that is due and safe. After a crash it goes on where it was. */
export async function tidyWorktree(life: Lifecycle, id: string): Promise<void> {
  const agent = getAgent(life.store.read, id);
  if (!agent.tidying) return;
  await removeUnneeded(life, agent).catch(life.host.log.error);
  await life.store.write((tx) => tx.update('agents', id, { tidying: null }));
}

async function removeUnneeded({ store, host }: Lifecycle, agent: AgentRow): Promise<void> {
  const worktree = findWorktree(store.read, agent.worktreeId);
  if (!worktree) return;
  if (agent.tidying === 'removing' && (await settleRemoval(store, worktree)) === 'removed') return;
  if (worktree.removedAt) return;
  if (agent.sessionSpoken && findProvider(agent.sessionProvider)?.tiesConversationToFolder) return;

  const mark = () => store.write((tx) => tx.update('agents', agent.id, { tidying: 'removing' }));
  const outcome = isBaseOfAgent(store.read, worktree.path)
    ? 'used by another agent'
    : await withFolderLock(store, worktree.path, () => removeIfSafe(store, worktree, mark));
  host.log.info(`${agent.name}: worktree ${worktree.path}: ${outcome}`);
}

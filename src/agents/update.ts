import type { z } from 'zod';
import type { agentActions } from '../protocol/agents';
import { MusterError } from '../protocol/errors';
import { findProvider } from '../providers';
import { resolveProfile } from '../providers/profiles';
import { getAgent } from '../records/agents';
import { liveRunOf } from '../records/runs';
import { requireAtRest } from '../work/rest';
import { renameBranch } from '../worktrees/branches';
import { probeWorktree } from '../worktrees/probe';
import { findWorktree } from '../worktrees/records';
import { findRepository } from '../worktrees/repository';
import { endRun } from './close';
import { giveWorktree } from './create';
import type { Lifecycle } from './host';
import { withAgent } from './lock';
import { followRecipe } from './reopen';
import { indexAgent } from './roster';

type UpdateRequest = z.output<(typeof agentActions)['agents.update']['input']>;

export async function updateAgent(
  { store, host }: Lifecycle,
  { id, branch, ...fields }: UpdateRequest,
): Promise<void> {
  const chosen = fields.profile === undefined ? undefined : resolveProfile(host.profiles(), fields.profile);

  if (fields.codingProfile) resolveProfile(host.profiles(), fields.codingProfile);

  if (branch !== undefined) {
    await withAgent(store, id, async () => {
      const worktree = findWorktree(store.read, getAgent(store.read, id).worktreeId);
      if (!worktree || worktree.removedAt)
        throw new MusterError('invalid', 'agent.noBranch', {}, { field: 'branch' });
      await renameBranch(worktree.commonDir, worktree.branch, branch);
      await store.write((tx) => {
        tx.update('worktrees', worktree.id, { branch });
        // Its jobs' worktrees are judged against this branch.
        const [from, to] = [`refs/heads/${worktree.branch}`, `refs/heads/${branch}`];
        tx.run(
          'UPDATE worktrees SET base = ? WHERE base = ? AND commonDir = ?',
          to,
          from,
          worktree.commonDir,
        );
      });
    });
  }

  await store.write((tx) => {
    getAgent(tx, id);
    tx.update('agents', id, fields);
    if (chosen && !liveRunOf(tx, id)) {
      tx.update('agents', id, { acceptsPrompts: chosen.provider.delivery(chosen.profile) !== 'none' });
    }
    indexAgent(tx, id);
  });
}

/** Gives a new worktree to an agent that has none, and starts its CLI again there if it was running. */
export async function isolateAgent(life: Lifecycle, id: string, give = giveWorktree): Promise<void> {
  const { store } = life;
  const agent = getAgent(store.read, id);

  const worktree = findWorktree(store.read, agent.worktreeId);
  if (worktree && (await probeWorktree(worktree))) throw new MusterError('conflict', 'agent.hasWorktree');
  if (agent.sessionSpoken && findProvider(agent.sessionProvider)?.tiesConversationToFolder) {
    throw new MusterError('conflict', 'conversation.tiedToFolder');
  }
  const repository = await findRepository(agent.baseCwd);
  if (!repository) throw new MusterError('git-failed', 'git.notRepository', { folder: agent.baseCwd });

  await store.write((tx) => {
    requireAtRest(tx, agent);
    if (liveRunOf(tx, id)?.status === 'working')
      throw new MusterError('blocked', 'agent.busy', { name: agent.name }, { blockers: [] });
    // No queued turn may start in the old folder while the new one is made.
    tx.update('agents', id, { queueHeld: true });
  });

  await give(life, agent, repository).catch(async (error) => {
    await store.write((tx) => tx.update('agents', id, { queueHeld: agent.queueHeld }));
    throw error;
  });
  await endRun(life, id, 'restart');
  if (agent.state === 'active') await followRecipe(life, id, false);
  // A queue that was held for want of a worktree can go on.
  await store.write((tx) => tx.update('agents', id, { queueHeld: agent.queueHeld && !agent.worktreeGone }));
}

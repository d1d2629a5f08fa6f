import type { Lifecycle } from '../agents/host';
import type { Handlers } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { worktreeActions } from '../protocol/worktrees';
import { getAgent } from '../records/agents';
import { getTurn, presentTurn } from '../records/turns';
import type { Transaction } from '../storage/transaction';
import { listBranches } from '../worktrees/branches';
import { findWorktree, type Worktree } from '../worktrees/records';
import { discardRemoval } from '../worktrees/removals';
import { allowSetup, planSetup } from '../worktrees/setup';
import { checkpointAt, getCheckpoint, listCheckpoints, presentCheckpoint } from './checkpoints';
import { listCollisions, statusOf, survey } from './collisions';
import { handConflict, merge, pushWork, review, sendComments, update } from './review';
import { clearSafe, findRebuild, listShelf, rebuildWorktree, removeWorktree, restoreWorktree } from './shelf';
import { diffOfTurn, previewRestore, previewRetraction, restoreCheckpoint, retractTurn } from './undo';

export function worktreeHandlers(life: Lifecycle): Handlers<typeof worktreeActions> {
  const { store, host } = life;
  const resurvey = (agentId: string) =>
    survey(store, getAgent(store.read, agentId).worktreeId).catch(host.log.error);

  async function arrived({ id, path, branch }: Worktree) {
    await survey(store, id).catch(host.log.error);
    return { path, branch };
  }

  function worktreeOf(tx: Transaction, agentId: string): Worktree {
    const worktree = findWorktree(tx, getAgent(tx, agentId).worktreeId);
    if (!worktree || worktree.removedAt) throw new MusterError('not-found', 'worktree.gone');
    return worktree;
  }

  return {
    'worktrees.get': ({ agentId }) => statusOf(store.read, agentId),
    'worktrees.branches': ({ cwd }) => listBranches(cwd),

    // `command` is the one that the user saw. If they have mended the setting since, they are asked about that.
    'worktrees.setUp': ({ agentId, command }) =>
      store.write((tx) => {
        const worktree = worktreeOf(tx, agentId);
        if (worktree.setup === 'running') throw new MusterError('conflict', 'setup.underWay');
        const { setup } = host.worktrees(getAgent(tx, agentId).baseCwd);
        // A failure shows its output and not the command, which may never have been asked about.
        const isRetry = worktree.setup === 'failed' && command === worktree.setupCommand;
        if (command === setup && !isRetry) allowSetup(tx, worktree, command);
        planSetup(tx, worktree, setup);
      }),
    'worktrees.skipSetup': ({ agentId }) =>
      store.write((tx) => tx.update('worktrees', worktreeOf(tx, agentId).id, { setup: 'done' })),

    'worktrees.review': (input) => review(life, input),
    'worktrees.comment': (input) => sendComments(life, input),
    'worktrees.merge': async (input) => ({ commit: await merge(life, input) }),
    'worktrees.update': async (input) => ({ commit: await update(life, input) }),
    'worktrees.handConflict': (input) => handConflict(life, input),
    'worktrees.push': (input, _, signal) => pushWork({ ...life, signal }, input),
    'collisions.list': (input) => listCollisions(store.read, input),

    'worktrees.list': (input) => listShelf(store.read, input),
    'worktrees.remove': async (input) => ({ removalId: await removeWorktree(life, input) }),
    'worktrees.restore': async ({ removalId }) => arrived(await restoreWorktree(life, removalId)),
    'worktrees.discard': ({ removalId }) => discardRemoval(store, removalId),
    'worktrees.clearSafe': async (_input, _caller, signal) => ({
      cleared: await clearSafe({ ...life, signal }),
    }),
    'worktrees.canRebuild': ({ agentId }) => findRebuild(store.read, agentId) !== undefined,
    'worktrees.rebuild': async ({ agentId }) => arrived(await rebuildWorktree(life, agentId)),

    'checkpoints.list': (input) => listCheckpoints(store.read, input),
    'checkpoints.ofTurn'({ id }) {
      const [before, after] = [checkpointAt(store.read, id, 'before'), checkpointAt(store.read, id, 'after')];
      if (!before || !after) return null;
      const { changedFiles } = after;
      return {
        changedFiles,
        before: presentCheckpoint(store.read, before),
        after: presentCheckpoint(store.read, after),
      };
    },
    'checkpoints.previewRestore': ({ id }) => previewRestore(life, id),
    async 'checkpoints.restore'({ id }) {
      const checkpoint = getCheckpoint(store.read, id);
      const result = await restoreCheckpoint(life, checkpoint);
      await resurvey(checkpoint.agentId);
      return result;
    },

    'turns.diff': ({ id }) => diffOfTurn(life, id),
    'turns.previewRetract': ({ id }) => previewRetraction(life, id),
    async 'turns.retract'({ id, reason }) {
      await retractTurn(life, id, reason);
      const turn = getTurn(store.read, id);
      await resurvey(turn.agentId);
      return presentTurn(turn);
    },
  };
}

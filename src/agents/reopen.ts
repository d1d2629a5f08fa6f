import type { Reopened } from '../protocol/agents';
import { getAgent } from '../records/agents';
import { liveRunOf } from '../records/runs';
import { type Place, respawn } from '../respawn/respawn';
import type { Transaction } from '../storage/transaction';
import { probeWorktree } from '../worktrees/probe';
import { findWorktree } from '../worktrees/records';
import type { Lifecycle } from './host';
import { isFolder, launch } from './launch';
import { repairAgent } from './repair';
import { indexAgent, readAgent } from './roster';
import { verifyStart } from './verify';

/** Brings an agent back, unless its process turns out to be alive. The caller holds the agent's lock. */
export async function bringBack(life: Lifecycle, id: string, fresh: boolean): Promise<Reopened> {
  await repairAgent(life, id);
  return followRecipe(life, id, fresh);
}

export async function followRecipe(life: Lifecycle, id: string, fresh: boolean): Promise<Reopened> {
  const { store } = life;
  const agent = getAgent(store.read, id);
  const worktree = findWorktree(store.read, agent.worktreeId);
  // Its subfolder may have been renamed since, which must not lock the agent out of its worktree.
  const orRoot = async (folder: string, root: string) =>
    !worktree || (await isFolder(folder)) ? folder : root;

  const outcome = await respawn(
    {
      cwd: await orRoot(agent.cwd, worktree?.path ?? ''),
      baseCwd: await orRoot(agent.baseCwd, agent.project),
      // A worktree that could not be made after a crash is as good as gone.
      worktree: worktree ?? (agent.awaitsWorktree ? null : undefined),
      sessionId: !fresh && agent.sessionSpoken ? (agent.sessionId ?? undefined) : undefined,
    },
    {
      isRunning: async () => liveRunOf(store.read, id) !== undefined,
      probe: async (recorded) => recorded !== null && (await probeWorktree(recorded)) !== undefined,
      async start({ cwd }, resumeId) {
        try {
          const runId = await launch(life, agent, cwd, resumeId);
          return await verifyStart(life, id, runId, agent.profile);
        } catch (error) {
          // A new conversation that never began does not replace the old one.
          const { sessionId, sessionProvider, sessionSpoken, transcript } = agent;
          await store.write((tx) =>
            tx.update('agents', id, { sessionId, sessionProvider, sessionSpoken, transcript }),
          );
          throw error;
        }
      },
      putCardBack: (place) => store.write((tx) => activate(tx, id, place)),
    },
  );
  if (outcome.kind === 'failed') throw outcome.error;

  const current = readAgent(store.read, id);
  if (outcome.kind === 'restored') {
    const { conversation, worktreeGone } = outcome;
    return { outcome: 'restored', conversation, worktreeGone, agent: current };
  }
  const conversation = agent.sessionSpoken ? 'resumed' : 'new';
  return { outcome: 'already-live', conversation, worktreeGone: false, agent: current };
}

function activate(tx: Transaction, id: string, { cwd, worktreeGone }: Place): void {
  tx.update('agents', id, { state: 'active', cwd, closedAt: null, closedOrder: null });
  if (!worktreeGone) return;

  // The agent is in the user's own checkout now, where nothing may run unasked.
  tx.update('agents', id, {
    worktreeId: null,
    worktreeGone,
    awaitsWorktree: false,
    queueHeld: true,
    lastTurnInWorktree: getAgent(tx, id).lastTurnId,
  });
  indexAgent(tx, id);
}

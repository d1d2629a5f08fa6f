import { describeFailure, type Translate } from '../locale/translator';
import type { Reopened, RestoreReport } from '../protocol/agents';
import { getAgent } from '../records/agents';
import { liveRunOf } from '../records/runs';
import { type Place, respawn } from '../respawn/respawn';
import type { Transaction } from '../storage/transaction';
import { probeWorktree } from '../worktrees/probe';
import { findWorktree } from '../worktrees/records';
import { reconcile } from './close';
import type { Lifecycle } from './host';
import { launch } from './launch';
import { withAgent } from './lock';
import { indexAgent, readAgent } from './roster';
import { verifyStart } from './verify';

/** Brings an agent back through the one recipe. The caller holds the agent's lock. */
export async function bringBack(
  life: Lifecycle,
  id: string,
  fresh: boolean,
  onLaunched = () => {},
): Promise<Reopened> {
  const { store } = life;
  await reconcile(life, id);
  const agent = getAgent(store.read, id);

  const outcome = await respawn(
    {
      cwd: agent.cwd,
      baseCwd: agent.baseCwd,
      worktree: findWorktree(store.read, agent.worktreeId),
      sessionId: !fresh && agent.sessionSpoken ? (agent.sessionId ?? undefined) : undefined,
    },
    {
      isRunning: async () => liveRunOf(store.read, id) !== undefined,
      probe: async (worktree) => (await probeWorktree(worktree)) !== undefined,
      async start({ cwd }, sessionId) {
        const runId = await launch(life, agent, cwd, sessionId);
        onLaunched();
        return verifyStart(life, id, runId, agent.profile);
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
  tx.update('agents', id, { state: 'active', closedAt: null, closedOrder: null });
  if (!worktreeGone) return;

  // The agent is in the user's own checkout now, where nothing may run unasked.
  tx.update('agents', id, { cwd, worktreeId: null, worktreeGone, queueHeld: true });
  indexAgent(tx, id);
}

/** Terminals open in roster order, while the CLIs, which take far longer, start side by side. */
export async function restoreTeam(life: Lifecycle, ids: string[], t: Translate): Promise<RestoreReport> {
  const { store } = life;
  const attempts: Promise<Reopened | undefined>[] = [];

  for (const id of ids) {
    await new Promise<void>((launched) => {
      const attempt = withAgent(store, id, async () =>
        // The user may have closed it while it waited for its turn.
        getAgent(store.read, id).state === 'archived' ? undefined : bringBack(life, id, false, launched),
      );
      attempts.push(attempt);
      attempt.then(
        () => launched(),
        () => launched(),
      );
    });
  }

  const report: RestoreReport = { restored: [], alreadyLive: [], failed: [] };
  for (const [index, result] of (await Promise.allSettled(attempts)).entries()) {
    const id = ids[index] ?? '';
    if (result.status === 'rejected')
      report.failed.push({ id, reason: describeFailure(t, result.reason).message });
    else if (result.value) report[result.value.outcome === 'restored' ? 'restored' : 'alreadyLive'].push(id);
  }
  return report;
}

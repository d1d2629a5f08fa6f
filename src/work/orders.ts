import { MusterError } from '../protocol/errors';
import type { Orders } from '../protocol/events';
import { findProvider } from '../providers';
import { getAgent } from '../records/agents';
import { fingerprint } from '../records/requests';
import { findRun, type RunRow } from '../records/runs';
import { openTurns, type TurnRow } from '../records/turns';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';
import { findWorktree } from '../worktrees/records';
import { approvalOrders } from './approvals';
import { queuedTurns } from './queue';
import { promptOf } from './wording';

/** The turn that may go to the CLI now. One that starts new work first waits for its checkpoint. */
export function dueTurn(reader: Reader, run: RunRow): TurnRow | undefined {
  const next = nextTurn(reader, run);
  return next?.snapshot || run.status === 'working' ? next : undefined;
}

/** The first in the queue, on a positive sign that the CLI is ready and its worktree is set up. */
export function nextTurn(reader: Reader, run: RunRow): TurnRow | undefined {
  const [next] = queuedTurns(reader, run.agentId, 1);
  if (!next || run.ending !== null || run.endedAt !== null || run.misplaced) return undefined;

  const agent = getAgent(reader, run.agentId);
  if (agent.state !== 'active' || agent.queueHeld || agent.fenced) return undefined;
  if ((findWorktree(reader, agent.worktreeId)?.setup ?? 'done') !== 'done') return undefined;

  const open = openTurns(reader, run.agentId);
  if (open.length === 0) return run.status === 'idle' ? next : undefined;

  const steerable =
    open.some(({ progress }) => progress === 'entered') && !open.some((turn) => turn.stopRequested);
  return next.steer && steerable && findProvider(run.provider)?.abilities.steer && run.status === 'working'
    ? next
    : undefined;
}

/** Takes the due turn out of the queue. From here on it is delivered once, or reported as not delivered. */
export function takeDueTurn(tx: Transaction, run: RunRow): TurnRow | undefined {
  const turn = dueTurn(tx, run);
  if (!turn) return undefined;

  const state = openTurns(tx, run.agentId).length > 0 ? 'steering' : 'running';
  tx.update('turns', turn.id, { state, progress: 'sent', attempts: turn.attempts + 1 });
  tx.update('agents', run.agentId, { lastTurnId: turn.id });
  return { ...turn, state };
}

function ordersOf(reader: Reader, run: RunRow): Orders {
  const open = openTurns(reader, run.agentId);
  const prompts = open
    .filter(({ progress }) => progress !== 'entered')
    .map((turn) => ({
      turnId: turn.id,
      attempt: turn.attempts,
      text: promptOf(turn),
      steer: turn.state === 'steering',
    }));
  const stop = open.filter(({ stopRequested }) => stopRequested).map(({ id }) => id);
  const approvals = approvalOrders(reader, run.id);

  const version = fingerprint([prompts.map(({ turnId, attempt }) => [turnId, attempt]), stop, approvals]);
  return { runId: run.id, version, prompts, stop, approvals };
}

/** Resolves with a bridge's orders once they differ from `known`, or as they are when `signal` aborts. */
export async function nextOrders(
  store: Store,
  runId: string,
  known: string | undefined,
  signal: AbortSignal,
): Promise<Orders> {
  const bridged = (reader: Reader) => {
    const run = findRun(reader, runId);
    if (!run || run.endedAt !== null) throw new MusterError('not-found', 'run.ended');
    return run;
  };

  for (;;) {
    const run = bridged(store.read);
    if (!signal.aborted && run.delivery === 'bridge' && dueTurn(store.read, run)) {
      await store.write((tx) => takeDueTurn(tx, bridged(tx)));
      continue;
    }

    const orders = ordersOf(store.read, run);
    if (orders.version !== known || signal.aborted) return orders;
    await store.nextChange(signal);
  }
}

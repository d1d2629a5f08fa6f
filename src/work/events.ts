import type { EventBatch, RunEvent } from '../protocol/events';
import type { RunView } from '../providers/provider';
import { getAgent } from '../records/agents';
import { storable } from '../records/requests';
import { findRun, type RunRow } from '../records/runs';
import { openTurns } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { endApprovals, recordApproval } from './approvals';
import { hopsOf, queueTurn } from './queue';
import { settleTurn } from './settle';

type EventOf<Type> = Extract<RunEvent, { type: Type }>;
type Rule<Type> = (tx: Transaction, run: RunRow, event: EventOf<Type>) => void;

const rules: { [Type in RunEvent['type']]: Rule<Type> } = {
  session(tx, run, { id, spoken, transcript }) {
    if (run.resume === 'differs') return;
    if (run.resume === 'awaited') {
      tx.update('runs', run.id, { resume: id === run.awaitedSession ? 'confirmed' : 'differs' });
      if (id !== run.awaitedSession) return;
    }

    const same = getAgent(tx, run.agentId).sessionId === id;
    tx.update('agents', run.agentId, {
      sessionId: id,
      sessionSpoken: same ? spoken || undefined : spoken,
      transcript: transcript ?? (same ? undefined : null),
    });
  },

  status(tx, run, { status, detail }) {
    if (status !== 'waiting' && run.status === 'waiting') endApprovals(tx, run.id);
    const readyWithoutId = run.resume === 'awaited' && status === 'idle';
    tx.update('runs', run.id, {
      status,
      detail: detail ?? null,
      resume: readyWithoutId ? 'unconfirmed' : undefined,
    });
  },

  approval: (tx, { id, agentId }, request) => recordApproval(tx, { id, agentId, kind: 'run' }, request),
  approvalEnded: (tx, run, { id }) => endApprovals(tx, run.id, id),

  entered(tx, run, { turnId }) {
    const turn = openTurn(tx, run, turnId);
    if (!turn || turn.progress === 'entered') return;
    tx.update('turns', turnId, { state: stateOnEntry(tx, run), progress: 'entered' });
    tx.update('agents', run.agentId, { lastTurnId: turnId, sessionSpoken: true });
  },

  prompted(tx, run, { text, source }) {
    const state = stateOnEntry(tx, run);
    const { agentId } = run;
    // Only a person's prompt starts a new chain.
    const { id } = queueTurn(tx, { agentId, source, text, hops: source === 'cli' ? hopsOf(tx, agentId) : 0 });
    tx.update('turns', id, { state, progress: 'entered' });
    tx.update('agents', agentId, { lastTurnId: id, sessionSpoken: true });
    if (source === 'terminal') tx.update('agents', agentId, { queueHeld: false, unread: false });
  },

  refused(tx, run, { turnId, error }) {
    const turn = openTurn(tx, run, turnId);
    if (!turn || turn.progress === 'entered') return;
    if (turn.stopRequested) settleTurn(tx, turn, { state: 'cancelled' });
    else if (error !== undefined) settleTurn(tx, turn, { state: 'failed', error: storable(error) });
    else {
      tx.update('turns', turnId, { state: 'queued', progress: null });
      tx.update('agents', run.agentId, { queueHeld: true });
    }
  },

  staged(tx, run, { turnId }) {
    if (openTurn(tx, run, turnId)?.progress === 'sent') tx.update('turns', turnId, { progress: 'staged' });
  },

  ended(tx, run, { outcome, reply, error }) {
    endApprovals(tx, run.id);
    for (const turn of enteredTurns(tx, run)) {
      const state = outcome === 'interrupted' && turn.stopRequested ? 'cancelled' : outcome;
      settleTurn(tx, turn, { state, reply: reply && storable(reply), error: error && storable(error) });
    }
  },

  usage(tx, run, { input, output, cost }) {
    const agent = getAgent(tx, run.agentId);
    tx.update('agents', agent.id, {
      inputTokens: agent.inputTokens + Math.round(input),
      outputTokens: agent.outputTokens + Math.round(output),
      cost: cost === undefined ? undefined : (agent.cost ?? 0) + cost,
    });
  },

  goodbye(tx, run) {
    if (run.ending === null) tx.update('runs', run.id, { ending: 'goodbye' });
  },
};

/** Applies a run's events in order. Those of a run that has ended change nothing. */
export function applyEvents(tx: Transaction, runId: string, events: RunEvent[]): void {
  for (const event of events) {
    const run = findRun(tx, runId);
    if (!run || run.endedAt !== null) return;
    (rules[event.type] as Rule<RunEvent['type']>)(tx, run, event);
  }
}

export function applyBatch(tx: Transaction, run: RunRow, batch: EventBatch): void {
  const fresh = batch.events.filter(({ number }) => number > run.lastEvent);
  applyEvents(
    tx,
    run.id,
    fresh.map(({ event }) => event),
  );
  tx.update('runs', run.id, { lastEvent: fresh.at(-1)?.number });
}

export function viewOf(reader: Reader, run: RunRow): RunView {
  const open = openTurns(reader, run.agentId);
  return {
    status: run.status,
    sentTurnId: open.find(({ progress }) => progress !== 'entered')?.id,
    inTurn: open.some(({ progress }) => progress === 'entered'),
    stopRequested: open.some(({ stopRequested }) => stopRequested),
  };
}

const openTurn = (reader: Reader, run: RunRow, turnId: string) =>
  openTurns(reader, run.agentId).find(({ id }) => id === turnId);

const enteredTurns = (reader: Reader, run: RunRow) =>
  openTurns(reader, run.agentId).filter(({ progress }) => progress === 'entered');

const stateOnEntry = (reader: Reader, run: RunRow) =>
  enteredTurns(reader, run).length > 0 ? 'steering' : 'running';

import { getAgent } from '../records/agents';
import { now } from '../records/requests';
import { openTurns, type TurnRow } from '../records/turns';
import type { Transaction } from '../storage/transaction';
import { queueTurn } from './queue';
import { indexTurn } from './search';

export type Settlement = {
  state: 'completed' | 'failed' | 'cancelled' | 'interrupted';
  reply?: string | undefined;
  error?: string | undefined;
  /** Its process ended under it. */
  cutOff?: boolean;
};

/** The one place where a turn ends. */
export function settleTurn(tx: Transaction, turn: TurnRow, settlement: Settlement): void {
  const { state, reply } = settlement;
  tx.update('turns', turn.id, { ...settlement, progress: null, consentId: null, endedAt: now() });
  if (reply) indexTurn(tx, { ...turn, reply });
  const wentToColleague = turn.source === 'delegation' && answerDelegation(tx, turn, settlement);
  if (turn.state === 'queued') return;

  // Nothing more starts before the user has had the chance to correct course.
  if (state !== 'completed' && !(state === 'cancelled' && turn.corrected))
    tx.update('agents', turn.agentId, { queueHeld: true });
  if (state === 'failed' || (state === 'completed' && !wentToColleague)) {
    tx.update('agents', turn.agentId, { unread: true });
  }
}

/** The run is over. A turn that may have reached the CLI is never sent again. */
export function interruptOpenTurns(tx: Transaction, agentId: string): void {
  for (const turn of openTurns(tx, agentId)) settleTurn(tx, turn, { state: 'interrupted', cutOff: true });
}

/** Mail can wait for an agent that has gone, but a colleague who waits for an answer must be told. */
export function failQueuedDelegations(tx: Transaction, agentId: string): void {
  const waiting = tx.all<TurnRow>(
    "SELECT * FROM turns WHERE agentId = ? AND state = 'queued' AND source = 'delegation'",
    agentId,
  );
  for (const turn of waiting) settleTurn(tx, turn, { state: 'interrupted', cutOff: true });
}

/** Copies the answer, or the failure, into the sender's conversation. */
function answerDelegation(
  tx: Transaction,
  turn: TurnRow,
  { state, reply, error, cutOff }: Settlement,
): boolean {
  const delegation = tx.get<{ id: string; fromId: string }>(
    'SELECT id, fromId FROM delegations WHERE turnId = ?',
    turn.id,
  );
  if (!delegation) return false;

  const [outcome, text] = {
    completed: ['answered', reply || 'They finished, without a reply.'],
    failed: ['failed', `It failed: ${error ?? 'no reason was given.'}`],
    cancelled: ['cancelled', `It was cancelled. ${error ?? ''}`.trim()],
    interrupted: [
      'failed',
      cutOff ? 'It was not finished: they were closed or lost.' : 'It was interrupted by the user.',
    ],
  }[state];

  tx.update('delegations', delegation.id, { state: outcome });
  queueTurn(tx, {
    agentId: delegation.fromId,
    source: 'answer',
    text: text ?? '',
    senderId: turn.agentId,
    senderName: getAgent(tx, turn.agentId).name,
    hops: turn.hops,
  });
  return true;
}

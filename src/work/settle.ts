import { now } from '../records/requests';
import { openTurns, type TurnRow } from '../records/turns';
import type { Transaction } from '../storage/transaction';

export type Settlement = {
  state: 'completed' | 'failed' | 'cancelled' | 'interrupted';
  reply?: string | undefined;
  error?: string | undefined;
};

/** The one place where a turn ends. */
export function settleTurn(tx: Transaction, turn: TurnRow, { state, reply, error }: Settlement): void {
  tx.update('turns', turn.id, { state, reply, error, progress: null, endedAt: now() });
  if (turn.state === 'queued') return;

  // Nothing more starts before the user has had the chance to correct course.
  if (state !== 'completed') tx.update('agents', turn.agentId, { queueHeld: true });
  if (state === 'completed' || state === 'failed') tx.update('agents', turn.agentId, { unread: true });
}

/** The run is over. A turn that may have reached the CLI is never sent again. */
export function interruptOpenTurns(tx: Transaction, agentId: string): void {
  for (const turn of openTurns(tx, agentId)) settleTurn(tx, turn, { state: 'interrupted' });
}

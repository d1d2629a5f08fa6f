import { MusterError } from '../protocol/errors';
import type { Turn, TurnSource, TurnState } from '../protocol/turns';
import type { Reader } from '../storage/transaction';
import type { Flag } from './agents';

export type TurnRow = {
  seq: number;
  id: string;
  agentId: string;
  request: string | null;
  source: TurnSource;
  senderId: string | null;
  senderName: string | null;
  hops: number;
  consentId: string | null;
  text: string;
  attachments: string | null;
  state: TurnState;
  steer: Flag;
  priority: number;
  /** How far the delivery of an open turn has come. */
  progress: 'sent' | 'staged' | 'pressed' | 'entered' | null;
  attempts: number;
  stopRequested: Flag;
  stopSent: Flag;
  /** The user has prompted again since asking it to stop. */
  corrected: Flag;
  cutOff: Flag;
  /** Which of the checkpoints around it has been taken. */
  snapshot: 'before' | 'after' | null;
  withdrawnReason: string | null;
  withdrawnAt: string | null;
  reply: string | null;
  error: string | null;
  createdAt: string;
  endedAt: string | null;
};

export function findTurn(reader: Reader, id: string | null): TurnRow | undefined {
  return reader.get<TurnRow>('SELECT * FROM turns WHERE id = ?', id);
}

export function getTurn(reader: Reader, id: string): TurnRow {
  const turn = findTurn(reader, id);
  if (!turn) throw new MusterError('not-found', 'turn.notFound');
  return turn;
}

/** The turns that have left the queue and have not settled. */
export function openTurns(reader: Reader, agentId: string): TurnRow[] {
  return reader.all<TurnRow>(
    `SELECT * FROM turns INDEXED BY turns_by_state
     WHERE agentId = ? AND state IN ('running', 'steering') ORDER BY seq`,
    agentId,
  );
}

export const attachmentsOf = ({ attachments }: TurnRow): Turn['attachments'] =>
  JSON.parse(attachments ?? '[]');

export function presentTurn(turn: TurnRow): Turn {
  const { id, agentId, text, reply, state, source, senderId, error, createdAt, endedAt } = turn;
  return {
    id,
    agentId,
    text,
    reply,
    state,
    source,
    error,
    createdAt,
    endedAt,
    stopRequested: turn.stopRequested === 1,
    sender: senderId === null ? null : { id: senderId, name: turn.senderName ?? '' },
    awaitsConsent: turn.consentId !== null,
    attachments: attachmentsOf(turn),
    ...(turn.withdrawnAt ? { withdrawn: { reason: turn.withdrawnReason ?? '', at: turn.withdrawnAt } } : {}),
  };
}

import { randomUUID } from 'node:crypto';
import { getAgent } from '../records/agents';
import { now, storable } from '../records/requests';
import { findTurn, getTurn, type TurnRow } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { indexTurn } from './search';

export type NewTurn = Pick<TurnRow, 'agentId' | 'source' | 'text'> & {
  [Field in 'id' | 'request' | 'senderId' | 'senderName' | 'hops' | 'consentId' | 'attachments']?:
    | TurnRow[Field]
    | undefined;
} & { steer?: boolean };

/** Adds a turn to the end of the agent's queue, which the user, colleagues and jobs all share. */
export function queueTurn(tx: Transaction, { id = randomUUID(), text, ...fields }: NewTurn): TurnRow {
  getAgent(tx, fields.agentId);
  tx.insert('turns', { ...fields, id, text: storable(text), state: 'queued', createdAt: now() });
  return indexTurn(tx, getTurn(tx, id));
}

/** The queue in the order in which it will run. A turn that awaits the user's consent is not yet in it. */
export function queuedTurns(reader: Reader, agentId: string, limit: number, offset = 0): TurnRow[] {
  return reader.all<TurnRow>(
    `SELECT * FROM turns WHERE agentId = ? AND state = 'queued' AND consentId IS NULL
     ORDER BY priority DESC, seq LIMIT ? OFFSET ?`,
    agentId,
    limit,
    offset,
  );
}

/** How many agents have passed this work on since a person last prompted. */
export const hopsOf = (reader: Reader, agentId: string) =>
  findTurn(reader, getAgent(reader, agentId).lastTurnId)?.hops ?? 0;

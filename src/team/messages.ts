import { MusterError } from '../protocol/errors';
import type { Turn } from '../protocol/turns';
import { getAgent } from '../records/agents';
import { fingerprint, isRepeat } from '../records/requests';
import { findTurn, presentTurn, type TurnRow } from '../records/turns';
import type { Transaction } from '../storage/transaction';
import { hopsOf, queueTurn } from '../work/queue';
import { settleTurn } from '../work/settle';
import { consentToAwait } from './consents';
import { requireShortChain } from './notifications';

export type Letter = { from: string; to: string; text: string; id?: string | undefined };

const UNREAD_LIMIT = 100;
const READ_AT_ONCE = 20;

/** Queues a turn from one agent on another. What the user sends in an agent's name starts a new chain. */
export function post(
  tx: Transaction,
  { from, to, text, id }: Letter,
  source: 'message' | 'delegation',
  byAgent: boolean,
): TurnRow {
  const [sender, receiver] = [getAgent(tx, from), getAgent(tx, to)];
  if (from === to) throw new MusterError('invalid', 'team.self', {}, { field: 'to' });

  const hops = byAgent ? hopsOf(tx, from) + 1 : 1;
  requireShortChain(hops, from);

  return queueTurn(tx, {
    ...{ id, source, text, hops },
    agentId: to,
    request: fingerprint([from, to, text]),
    senderId: from,
    senderName: sender.name,
    consentId: byAgent ? consentToAwait(tx, sender, receiver) : undefined,
  });
}

export function sendMessage(tx: Transaction, letter: Letter, byAgent: boolean): Turn {
  const { from, to, text, id } = letter;
  const existing = findTurn(tx, id ?? null);
  if (isRepeat(existing, fingerprint([from, to, text]))) return presentTurn(existing);

  const unread = tx.all(
    "SELECT 1 FROM turns WHERE agentId = ? AND state = 'queued' AND senderId = ?",
    to,
    from,
  );
  if (unread.length >= UNREAD_LIMIT)
    throw new MusterError('invalid', 'team.inboxFull', { limit: UNREAD_LIMIT });
  return presentTurn(post(tx, letter, 'message', byAgent));
}

/** Hands over the mail that waits. It has then been delivered, and will not also come as a turn. */
export function readInbox(tx: Transaction, agentId: string): { messages: Turn[]; more: boolean } {
  const agent = getAgent(tx, agentId);
  const waiting = tx.all<TurnRow>(
    `SELECT * FROM turns WHERE agentId = ? AND state = 'queued' AND consentId IS NULL
     AND source IN ('message', 'answer', 'job') ORDER BY seq LIMIT ?`,
    agentId,
    READ_AT_ONCE + 1,
  );

  const read = waiting.slice(0, READ_AT_ONCE);
  for (const turn of read) {
    settleTurn(tx, turn, { state: 'completed' });
    // Reading mail mid-turn joins its chain, or two agents could answer each other without end.
    tx.run('UPDATE turns SET hops = ?2 WHERE id = ?1 AND hops < ?2', agent.lastTurnId, turn.hops);
  }
  return {
    messages: read.map((turn) => presentTurn({ ...turn, state: 'completed' })),
    more: waiting.length > read.length,
  };
}

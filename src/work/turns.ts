import { randomUUID } from 'node:crypto';
import type { Page, Paging } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { Turn, TurnSource, TurnState } from '../protocol/turns';
import { getAgent } from '../records/agents';
import { fingerprint, isRepeat, now } from '../records/requests';
import { findTurn, getTurn, openTurns, presentTurn, type TurnRow } from '../records/turns';
import { toPage } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';
import { settleTurn } from './settle';

export type NewTurn = { agentId: string; text: string; steer?: boolean; id?: string | undefined };

/** Adds a turn to the end of the agent's queue. */
export function queueTurn(tx: Transaction, turn: NewTurn, source: TurnSource): TurnRow {
  const { agentId, text, steer = false, id = randomUUID() } = turn;
  const agent = getAgent(tx, agentId);
  if (!agent.acceptsPrompts) throw new MusterError('invalid', 'turn.notAccepted', { name: agent.name });

  const request = fingerprint([agentId, text, steer]);
  tx.insert('turns', { id, agentId, request, source, text, steer, state: 'queued', createdAt: now() });
  return getTurn(tx, id);
}

/** The user's prompt passes a held queue, and releases it. */
export function sendTurn(tx: Transaction, turn: NewTurn): Turn {
  const { agentId, text, steer = false } = turn;
  const existing = findTurn(tx, turn.id ?? null);
  if (isRepeat(existing, fingerprint([agentId, text, steer]))) return presentTurn(existing);

  const queued = queueTurn(tx, turn, 'user');
  if (steer || getAgent(tx, agentId).queueHeld) {
    tx.update('turns', queued.id, { priority: firstPriority(tx, agentId, steer) });
  }
  tx.update('agents', agentId, { queueHeld: false, unread: false });
  return presentTurn(queued);
}

/** Steering messages share a priority above all others, so that they keep their own order. */
function firstPriority(reader: Reader, agentId: string, steer: boolean): number {
  const [first] = queuedTurns(reader, agentId, 1);
  if (!first) return 1;
  return steer && first.steer ? first.priority : first.priority + 1;
}

export function queuedTurns(reader: Reader, agentId: string, limit: number, offset = 0): TurnRow[] {
  return reader.all<TurnRow>(
    "SELECT * FROM turns WHERE agentId = ? AND state = 'queued' ORDER BY priority DESC, seq LIMIT ? OFFSET ?",
    agentId,
    limit,
    offset,
  );
}

export function editTurn(tx: Transaction, { id, text }: { id: string; text: string }): Turn {
  if (getTurn(tx, id).state !== 'queued') throw new MusterError('conflict', 'turn.notQueued');
  tx.update('turns', id, { text });
  return presentTurn(getTurn(tx, id));
}

/** A queued turn is cancelled. For an open one this is only a request, which covers its steering too. */
export function stopTurn(tx: Transaction, id: string): Turn {
  const turn = getTurn(tx, id);
  if (turn.state === 'queued') settleTurn(tx, turn, { state: 'cancelled' });
  else if (turn.endedAt === null) {
    for (const open of openTurns(tx, turn.agentId)) {
      tx.update('turns', open.id, { stopRequested: true, stopSent: false });
    }
  }
  return presentTurn(getTurn(tx, id));
}

/** Oldest first, except that the queue is listed in the order in which it will run. */
export function listTurns(
  reader: Reader,
  { agentId, state, limit, cursor }: { agentId: string; state?: TurnState | undefined } & Paging,
): Page<Turn> {
  getAgent(reader, agentId);
  const after = Number(cursor ?? 0);
  if (state === 'queued') {
    return toPage(queuedTurns(reader, agentId, limit + 1, after), limit, () => after + limit, presentTurn);
  }

  const rows = reader.all<TurnRow>(
    'SELECT * FROM turns WHERE agentId = ?1 AND seq > ?2 AND (?3 IS NULL OR state = ?3) ORDER BY seq LIMIT ?4',
    agentId,
    after,
    state ?? null,
    limit + 1,
  );
  return toPage(rows, limit, (row) => row.seq, presentTurn);
}

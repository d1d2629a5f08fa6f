import type { z } from 'zod';
import type { Page } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { Turn, turnActions } from '../protocol/turns';
import { type AgentRow, getAgent } from '../records/agents';
import { fingerprint, isRepeat } from '../records/requests';
import { findTurn, getTurn, openTurns, presentTurn, type TurnRow } from '../records/turns';
import { bySeq, toPage, toPageBySeq } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';
import { queuedTurns, queueTurn } from './queue';
import { indexTurn } from './search';
import { settleTurn } from './settle';

type SendRequest = {
  agentId: string;
  text: string;
  steer?: boolean;
  attachments?: string[];
  id?: string | undefined;
};
type ListRequest = z.output<(typeof turnActions)['turns.list']['input']>;

export function requirePromptable({ acceptsPrompts, name }: AgentRow): void {
  if (!acceptsPrompts) throw new MusterError('invalid', 'turn.notAccepted', { name });
}

/** The user's prompt passes a held queue, and releases it. */
export function sendTurn(
  tx: Transaction,
  { agentId, text, steer = false, attachments = [], id }: SendRequest,
): Turn {
  const agent = getAgent(tx, agentId);
  const request = fingerprint([agentId, text, steer, attachments]);
  const existing = findTurn(tx, id ?? null);
  if (isRepeat(existing, request)) return presentTurn(existing);
  requirePromptable(agent);

  const files = attachments.map((fileId) => attachedFile(tx, agentId, fileId));
  // A prompt that follows a stop is the correction for which the queue would be held.
  const stopping = openTurns(tx, agentId).filter(({ stopRequested }) => stopRequested);
  for (const turn of stopping) tx.update('turns', turn.id, { corrected: true });

  const priority =
    steer || agent.queueHeld || stopping.length > 0 ? firstPriority(tx, agentId, steer) : undefined;
  const turn = queueTurn(tx, {
    ...{ id, agentId, request, text, steer },
    source: 'user',
    attachments: files.length > 0 ? JSON.stringify(files) : undefined,
  });

  tx.update('turns', turn.id, { priority });
  tx.update('agents', agentId, { queueHeld: false, unread: false });
  return presentTurn(turn);
}

function attachedFile(reader: Reader, agentId: string, id: string) {
  const file = reader.get('SELECT name, path FROM files WHERE id = ? AND agentId = ?', id, agentId);
  if (!file) throw new MusterError('not-found', 'file.notFound');
  return file;
}

/** Steering messages share a priority above all others, so that they keep their own order. */
function firstPriority(reader: Reader, agentId: string, steer: boolean): number {
  const [first] = queuedTurns(reader, agentId, 1);
  if (!first) return 1;
  return steer && first.steer ? first.priority : first.priority + 1;
}

export function editTurn(tx: Transaction, { id, text }: { id: string; text: string }): Turn {
  if (getTurn(tx, id).state !== 'queued') throw new MusterError('conflict', 'turn.notQueued');
  tx.update('turns', id, { text });
  return presentTurn(indexTurn(tx, getTurn(tx, id)));
}

/** A queued turn is cancelled. For an open one this is only a request, which covers its steering too. */
export function stopTurn(tx: Transaction, id: string): Turn {
  const turn = getTurn(tx, id);
  if (turn.state === 'queued') settleTurn(tx, turn, { state: 'cancelled' });
  else if (turn.endedAt === null) {
    for (const open of openTurns(tx, turn.agentId)) {
      tx.update('turns', open.id, { stopRequested: true, stopSent: false, corrected: false });
    }
  }
  return presentTurn(getTurn(tx, id));
}

/** The queue by itself is listed in the order in which it will run. */
export function listTurns(
  reader: Reader,
  { agentId, state, newestFirst, limit, cursor }: ListRequest,
): Page<Turn> {
  getAgent(reader, agentId);
  if (state === 'queued') {
    const offset = Number(cursor ?? 0);
    return toPage(queuedTurns(reader, agentId, limit + 1, offset), limit, () => offset + limit, presentTurn);
  }

  const { range, from } = bySeq(newestFirst, cursor);
  const rows = reader.all<TurnRow>(
    `SELECT * FROM turns WHERE agentId = ?1 AND (?2 IS NULL OR state = ?2) AND ${range} LIMIT ?`,
    agentId,
    state ?? null,
    from,
    limit + 1,
  );
  return toPageBySeq(rows, limit, presentTurn);
}

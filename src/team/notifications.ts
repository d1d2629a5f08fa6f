import { randomUUID } from 'node:crypto';
import { MusterError } from '../protocol/errors';
import { getAgent } from '../records/agents';
import { now } from '../records/requests';
import type { Store } from '../storage/store';
import type { Transaction } from '../storage/transaction';

const UNREAD_LIMIT = 20;

export function notifyUser(
  tx: Transaction,
  agentId: string,
  text: string,
  kind = 'notification',
): { id: string } {
  getAgent(tx, agentId);
  const unread = tx.all<{ id: string; text: string }>(
    'SELECT id, text FROM notifications WHERE agentId = ? AND dismissed = 0 AND kind = ?',
    agentId,
    kind,
  );
  const same = unread.find((each) => each.text === text);
  if (same) return { id: same.id };
  if (unread.length >= UNREAD_LIMIT)
    throw new MusterError('invalid', 'notification.tooMany', { limit: UNREAD_LIMIT });

  const id = randomUUID();
  tx.insert('notifications', { id, agentId, kind, text, createdAt: now() });
  return { id };
}

const HOP_LIMIT = 12;

export function requireShortChain(hops: number, agentId: string): void {
  if (hops > HOP_LIMIT) throw new MusterError('invalid', 'chain.stopped', { limit: HOP_LIMIT }, { agentId });
}

/** Runs a transaction that passes work on. If its chain is too long, it fails, and the user is told. */
export async function writeChained<Result>(store: Store, body: (tx: Transaction) => Result): Promise<Result> {
  try {
    return await store.write(body);
  } catch (error) {
    if (error instanceof MusterError && error.key === 'chain.stopped') {
      await store.write((tx) => notifyUser(tx, String(error.details?.agentId), String(HOP_LIMIT), 'chain'));
    }
    throw error;
  }
}

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { applyPatch, structuredPatch } from 'diff';
import type { Page, Paging } from '../protocol/action';
import { Soul } from '../protocol/agents';
import type { SoulChange, SoulText } from '../protocol/belongings';
import { parseInput } from '../protocol/dispatch';
import { MusterError } from '../protocol/errors';
import { getAgent } from '../records/agents';
import { now, storable } from '../records/requests';
import { toPage } from '../storage/paging';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';
import { readText, soulPath } from './home';

type Change = Pick<SoulChange, 'text' | 'author' | 'reason'>;

const WITH_BEFORE = `SELECT id, revision, text, author, reason, createdAt, coalesce(
  (SELECT text FROM soul_changes AS earlier WHERE earlier.agentId = own.agentId AND earlier.revision = own.revision - 1),
  '') AS before FROM soul_changes AS own`;

function latest(reader: Reader, agentId: string): SoulText {
  const sql = 'SELECT text, revision FROM soul_changes WHERE agentId = ? ORDER BY revision DESC LIMIT 1';
  return reader.get<SoulText>(sql, agentId) ?? { text: '', revision: 0 };
}

export function recordSoul(tx: Transaction, agentId: string, change: Change): SoulText {
  const current = latest(tx, agentId);
  if (change.text === current.text) return current;

  const revision = current.revision + 1;
  tx.insert('soul_changes', { id: randomUUID(), agentId, revision, ...change, createdAt: now() });
  return { text: change.text, revision };
}

/** The soul as it is now. An edit of soul.md itself is recorded as a change, and so is never overwritten. */
export function currentSoul(tx: Transaction, agentId: string): SoulText {
  const path = soulPath(getAgent(tx, agentId).home);
  const known = latest(tx, agentId);
  const text = existsSync(path) ? readText(path) : known.text;
  if (text === known.text.replaceAll('\r\n', '\n').replace(/^\ufeff/, '')) return known;
  return recordSoul(tx, agentId, { text: storable(text), author: 'file', reason: '' });
}

/** Records a change, and writes soul.md under the same lock. */
export function setSoul(tx: Transaction, agentId: string, change: Change): SoulText {
  const soul = recordSoul(tx, agentId, change);
  const { home } = getAgent(tx, agentId);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(soulPath(home), soul.text);
  return soul;
}

export function updateSoul(
  store: Store,
  agentId: string,
  revision: number,
  change: Change,
): Promise<SoulText> {
  return store.write((tx) => {
    const current = currentSoul(tx, agentId);
    if (current.revision !== revision) throw new MusterError('conflict', 'soul.stale', {}, current);
    return setSoul(tx, agentId, change);
  });
}

/** Takes one change back, and keeps the later ones. */
export function undoSoulChange(tx: Transaction, agentId: string, revision: number, reason: string): SoulText {
  const current = currentSoul(tx, agentId);
  const change = tx.get<SoulChange>(`${WITH_BEFORE} WHERE agentId = ? AND revision = ?`, agentId, revision);
  if (!change) throw new MusterError('not-found', 'soul.noRevision');

  const reverse = structuredPatch('', '', change.text, change.before, '', '', { context: 1 });
  const text = current.text === change.text ? change.before : applyPatch(current.text, reverse);
  if (text === false) throw new MusterError('conflict', 'soul.cannotUndo');
  return setSoul(tx, agentId, { text: parseInput(Soul, text, 'text'), author: 'user', reason });
}

/** Newest first. */
export function soulHistory(
  reader: Reader,
  { agentId, limit, cursor }: { agentId: string } & Paging,
): Page<SoulChange> {
  const rows = reader.all<SoulChange>(
    `${WITH_BEFORE} WHERE agentId = ? AND revision < ? ORDER BY revision DESC LIMIT ?`,
    getAgent(reader, agentId).id,
    Number(cursor ?? Number.MAX_SAFE_INTEGER),
    limit + 1,
  );
  return toPage(
    rows,
    limit,
    (row) => row.revision,
    (row) => row,
  );
}

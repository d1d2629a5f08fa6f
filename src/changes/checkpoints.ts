import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Page, Paging } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { Checkpoint } from '../protocol/worktrees';
import { getAgent } from '../records/agents';
import { now } from '../records/requests';
import { findTurn } from '../records/turns';
import { bySeq, toPageBySeq } from '../storage/paging';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';
import { commitTree } from '../worktrees/commits';
import { git, resolveCommit } from '../worktrees/git';
import { type Snapshot, takeSnapshot } from '../worktrees/snapshot';
import type { Place } from './places';

export type CheckpointRow = Pick<Checkpoint, 'id' | 'turnId' | 'kind' | 'error' | 'createdAt'> & {
  seq: number;
  agentId: string;
  worktreeId: string | null;
  root: string;
  commonDir: string;
  /** The commit that was checked out. */
  head: string | null;
  tree: string | null;
  /** For one after a turn, how many files that turn changed. */
  changedFiles: number;
  skipped: string;
};

export type Occasion = Pick<CheckpointRow, 'agentId' | 'turnId' | 'kind'> & { changedFiles?: number };

const KEPT_PER_AGENT = 200;
const KEPT_MS = 30 * 24 * 60 * 60_000;
const refOf = (id: string) => `refs/muster/checkpoints/${id}`;

export function getCheckpoint(reader: Reader, id: string): CheckpointRow {
  const row = reader.get<CheckpointRow>('SELECT * FROM checkpoints WHERE id = ?', id);
  if (!row) throw new MusterError('not-found', 'checkpoint.notFound');
  return row;
}

export function snapshotOf({ tree, skipped, error }: CheckpointRow): Snapshot {
  if (tree === null) throw new MusterError('conflict', 'checkpoint.failed', { reason: error ?? '' });
  return { tree, skipped: JSON.parse(skipped) };
}

export const checkpointAt = (reader: Reader, turnId: string, kind: 'before' | 'after') =>
  reader.get<CheckpointRow>(
    'SELECT * FROM checkpoints WHERE turnId = ? AND kind = ? ORDER BY seq DESC',
    turnId,
    kind,
  );

export const latestCheckpoint = (reader: Reader, agentId: string, root: string) =>
  reader.get<CheckpointRow>(
    'SELECT * FROM checkpoints WHERE agentId = ? AND root = ? AND tree IS NOT NULL ORDER BY seq DESC LIMIT 1',
    agentId,
    root,
  );

/** Gives a snapshot a ref for each occasion, and returns the records for `insertCheckpoints`. */
export async function pinSnapshot(place: Place, { tree, skipped }: Snapshot, occasions: Occasion[]) {
  const head = await resolveCommit(place.root, 'HEAD');
  const commit = await commitTree(place.root, tree, [head]);
  const rows = occasions.map((occasion) => ({
    ...rowFor(place, occasion),
    head,
    tree,
    skipped: JSON.stringify(skipped),
  }));
  const input = rows.map(({ id }) => `create ${refOf(id)} ${commit}\n`).join('');
  await git(place.root, ['update-ref', '--stdin'], { input });
  return rows;
}

export const rowFor = ({ root, commonDir, worktreeId }: Place, occasion: Occasion) => ({
  ...{ ...occasion, root, commonDir, worktreeId },
  id: randomUUID() as string,
  skipped: '[]',
  createdAt: now(),
});

export function insertCheckpoints(tx: Transaction, rows: ReturnType<typeof rowFor>[]): void {
  for (const row of rows) tx.insert('checkpoints', row);
}

/** Keeps the present files before Muster changes them, and returns that checkpoint's id. */
export async function keepForUndo(
  store: Store,
  place: Place,
  agentId: string,
  current: Snapshot,
): Promise<string> {
  const rows = await pinSnapshot(place, current, [{ agentId, turnId: null, kind: 'undo' }]);
  await store.write((tx) => insertCheckpoints(tx, rows));
  return rows[0]?.id ?? '';
}

/** Keeps the files as Muster has left them, since a rebuild starts from the last checkpoint. */
export async function keepOutcome(store: Store, place: Place, agentId: string): Promise<void> {
  const rows = await pinSnapshot(place, await takeSnapshot(place), [
    { agentId, turnId: null, kind: 'after' },
  ]);
  await store.write((tx) => insertCheckpoints(tx, rows));
}

const oldestKept = () => new Date(Date.now() - KEPT_MS).toISOString();

/** The agents whose checkpoints have grown old since their last turn. */
export const agentsToPrune = (reader: Reader) =>
  reader
    .all<{ agentId: string }>(
      'SELECT agentId FROM checkpoints GROUP BY agentId HAVING count(*) > 1 AND min(createdAt) < ?',
      oldestKept(),
    )
    .map(({ agentId }) => agentId);

/** An agent keeps its last 200 checkpoints for 30 days, and its very last for good. */
export async function pruneCheckpoints(store: Store, agentId: string): Promise<void> {
  const old = store.read.all<CheckpointRow>(
    `SELECT id, commonDir FROM (
       SELECT id, commonDir, createdAt, row_number() OVER (ORDER BY tree IS NULL, seq DESC) AS age FROM checkpoints WHERE agentId = ?1)
     WHERE age > ?2 OR (age > 1 AND createdAt < ?3)`,
    agentId,
    KEPT_PER_AGENT,
    oldestKept(),
  );

  for (const commonDir of new Set(old.map((row) => row.commonDir))) {
    const ids = old.filter((row) => row.commonDir === commonDir).map(({ id }) => id);
    await store.write((tx) =>
      tx.run('DELETE FROM checkpoints WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids)),
    );
    const input = ids.map((id) => `delete ${refOf(id)}\n`).join('');
    if (existsSync(commonDir)) await git(commonDir, ['update-ref', '--stdin'], { input });
  }
}

export function presentCheckpoint(
  reader: Reader,
  { id, turnId, kind, skipped, error, createdAt }: CheckpointRow,
): Checkpoint {
  const prompt = findTurn(reader, turnId)?.text.slice(0, 200) ?? '';
  return { id, turnId, kind, prompt, error, createdAt, skipped: JSON.parse(skipped) };
}

export function listCheckpoints(
  reader: Reader,
  { agentId, newestFirst, limit, cursor }: { agentId: string; newestFirst: boolean } & Paging,
): Page<Checkpoint> {
  const { range, from } = bySeq(newestFirst, cursor);
  const rows = reader.all<CheckpointRow>(
    `SELECT * FROM checkpoints WHERE agentId = ? AND ${range} LIMIT ?`,
    getAgent(reader, agentId).id,
    from,
    limit + 1,
  );
  return toPageBySeq(rows, limit, (row) => presentCheckpoint(reader, row));
}

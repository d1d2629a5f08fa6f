import pLimit from 'p-limit';
import type { Page, Paging } from '../protocol/action';
import type { WorktreeStatus } from '../protocol/worktrees';
import { getAgent } from '../records/agents';
import { toPageBySeq } from '../storage/paging';
import type { Store } from '../storage/store';
import type { Reader } from '../storage/transaction';
import { shortName } from '../worktrees/branches';
import { changesBetween, countChanges } from '../worktrees/changes';
import { emptyTree, trialMerge } from '../worktrees/commits';
import { git } from '../worktrees/git';
import { withCollisionLock, withFolderLock } from '../worktrees/locks';
import { rangeOf } from '../worktrees/ports';
import { probeWorktree } from '../worktrees/probe';
import { foldersOf } from '../worktrees/raw-paths';
import { findWorktree, getWorktree, type Worktree } from '../worktrees/records';
import { compareWithBase, readWork, type Work } from '../worktrees/work';

const few = pLimit(4);

/** Keeps the commit of a worktree's work from being pruned. */
export const workRef = (id: string) => `refs/muster/work/${id}`;

/** The worktrees of this repository's agents that are not archived. */
const teamOf = (reader: Reader, commonDir: string) =>
  reader.all<Worktree>(
    `SELECT worktrees.* FROM agents JOIN worktrees ON worktrees.id = worktreeId
     WHERE state IN ('active', 'restorable') AND commonDir = ? AND removedAt IS NULL AND work IS NOT NULL`,
    commonDir,
  );

const touchedBy = async ({ commonDir, fork, work }: Worktree) =>
  new Set(fork && work ? (await changesBetween(commonDir, fork, work)).map(({ path }) => path) : []);

/** Records a worktree's work, and finds where it conflicts with the base and with the other agents. */
export async function recordWork(
  store: Store,
  worktree: Worktree,
  { commit, head, tree }: Work,
): Promise<void> {
  if (!head && !worktree.work && tree === (await emptyTree(worktree.commonDir))) return;
  await git(worktree.commonDir, ['update-ref', workRef(worktree.id), commit]);
  // One at a time, or two turns that end together would each miss the other.
  await withCollisionLock(store, worktree.commonDir, () => check(store, worktree.id, commit));
}

/** The base has moved, which changes what each worktree of it adds, and conflicts with. */
export function recheckTeam(store: Store, { commonDir, base }: Worktree): Promise<void> {
  return withCollisionLock(store, commonDir, async () => {
    for (const each of teamOf(store.read, commonDir)) {
      if (each.base === base && each.work) await measure(store, each, each.work);
    }
  });
}

async function measure(store: Store, worktree: Worktree, work: string): Promise<void> {
  const { fork, trial } = await compareWithBase(worktree, work);
  const counts = await countChanges(worktree.commonDir, fork, work);
  const baseConflicts = JSON.stringify(trial?.conflicts ?? []);
  await store.write((tx) => tx.update('worktrees', worktree.id, { ...counts, work, fork, baseConflicts }));
}

async function check(store: Store, id: string, work: string): Promise<void> {
  await measure(store, getWorktree(store.read, id), work);
  const own = getWorktree(store.read, id);
  const touched = await touchedBy(own);
  const others = teamOf(store.read, own.commonDir).filter(
    (other) => other.id !== id && other.changedFiles > 0,
  );

  async function conflictsWith(other: Worktree): Promise<string[]> {
    const theirs = await touchedBy(other);
    // A file of one may be a folder of the other.
    const meets = (file: string, files: Set<string>) =>
      [file, ...foldersOf(file)].some((each) => files.has(each));
    const overlap =
      [...theirs].some((file) => meets(file, touched)) || [...touched].some((file) => meets(file, theirs));
    if (!overlap) return [];

    const { conflicts } = await trialMerge(own.commonDir, work, other.work ?? '');
    // A file that only one of them has changed conflicts with the base that the other has, and not with the other.
    const isOneSided = (file: string) => own.fork !== other.fork && touched.has(file) !== theirs.has(file);
    return conflicts.filter((file) => !isOneSided(file));
  }

  const found = await Promise.all(others.map((other) => (touched.size > 0 ? few(conflictsWith, other) : [])));
  await store.write((tx) => {
    tx.run('DELETE FROM collisions WHERE one = ?1 OR other = ?1', id);
    for (const [index, files] of found.entries()) {
      if (files.length > 0)
        tx.insert('collisions', { one: others[index]?.id, other: id, files: JSON.stringify(files) });
    }
  });
}

type CollisionRow = { seq: number; files: string; oneId: string; otherId: string };

const LIVE = `SELECT collisions.seq, files, a.id AS oneId, b.id AS otherId FROM collisions
  JOIN agents AS a ON a.worktreeId = one JOIN agents AS b ON b.worktreeId = other
  WHERE a.state <> 'archived' AND b.state <> 'archived'
    AND NOT EXISTS (SELECT 1 FROM worktrees WHERE id IN (one, other) AND removedAt IS NOT NULL)`;

export function listCollisions(
  reader: Reader,
  { limit, cursor }: Paging,
): Page<{ agentIds: [string, string]; files: string[] }> {
  const rows = reader.all<CollisionRow>(
    `${LIVE} AND collisions.seq > ? ORDER BY collisions.seq LIMIT ?`,
    Number(cursor ?? 0),
    limit + 1,
  );
  return toPageBySeq(rows, limit, (row) => ({
    agentIds: [row.oneId, row.otherId],
    files: JSON.parse(row.files),
  }));
}

export function statusOf(reader: Reader, agentId: string): WorktreeStatus | null {
  const worktree = findWorktree(reader, getAgent(reader, agentId).worktreeId);
  if (!worktree || worktree.removedAt) return null;

  const collisions = reader
    .all<CollisionRow>(`${LIVE} AND (one = ?1 OR other = ?1) ORDER BY a.seq + b.seq`, worktree.id)
    .map((row) => {
      const { id, name } = getAgent(reader, row.oneId === agentId ? row.otherId : row.oneId);
      return { agentId: id, name, files: JSON.parse(row.files) };
    });
  return {
    collisions,
    base: shortName(worktree.base),
    ports: rangeOf(worktree),
    setup: { state: worktree.setup, command: worktree.setupCommand, output: worktree.setupOutput },
    changes: { files: worktree.changedFiles, added: worktree.addedLines, deleted: worktree.deletedLines },
    baseConflicts: JSON.parse(worktree.baseConflicts),
  };
}

/** Looks at a worktree's files again, after a turn or a step of Muster's own. */
export async function survey(store: Store, id: string | null): Promise<void> {
  const worktree = findWorktree(store.read, id);
  if (!worktree) return;
  await withFolderLock(store, worktree.path, async () => {
    if (await probeWorktree(worktree)) await recordWork(store, worktree, await readWork(worktree));
  });
}

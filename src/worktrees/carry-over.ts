import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Fields, Reader, Transaction } from '../storage/transaction';
import { isPortTaken } from './ports';
import { findWorktree, type Worktree } from './records';
import type { Removal } from './removals';
import type { Spare } from './spare';

// A restore touches no folder and no ref, so their records must not go back in time. The store that is
// replaced may be empty, or behind the backup after damage, so both are merged and the disk decides.

export function carryWorktreesOver(tx: Transaction, current: Reader): void {
  mergeWorktrees(tx, current);
  mergeRemovals(tx, current);
  mergeSpares(tx, current);
  addLaterCheckpoints(tx, current);
}

const withoutNulls = (row: object) =>
  Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null));

function mergeWorktrees(tx: Transaction, current: Reader): void {
  const all = (reader: Reader) => reader.all<Worktree>('SELECT * FROM worktrees');
  const merged = new Map(all(tx).map((worktree) => [worktree.id, worktree]));
  for (const worktree of all(current))
    merged.set(worktree.id, { ...(merged.get(worktree.id) ?? worktree), ...withoutNulls(worktree) });

  // Where both stores gave a range out, the backup's worktree keeps it, as its agent is the one that stays.
  tx.run('UPDATE worktrees SET port = NULL');
  for (const worktree of merged.values()) {
    const removedAt = existsSync(join(worktree.path, '.git')) ? null : worktree.removedAt;
    const port = removedAt === null && isPortTaken(tx, worktree.port) ? null : worktree.port;
    // One that was being made then may be full of work by now, and the repair would erase it.
    const fields = { ...worktree, removedAt, port, madeFor: null };
    if (findWorktree(tx, worktree.id)) tx.update('worktrees', worktree.id, fields);
    else tx.insert('worktrees', fields);
  }
}

function mergeRemovals(tx: Transaction, current: Reader): void {
  const saved = [tx, current]
    .flatMap((reader) => reader.all<Removal>('SELECT * FROM removals'))
    .filter(({ folder }) => existsSync(join(folder, 'files')));

  tx.run('DELETE FROM removals');
  for (const removal of new Map(saved.map((each) => [each.worktreeId, each])).values()) {
    tx.insert('removals', { ...removal, seq: undefined });
    tx.run(
      'UPDATE worktrees SET removedAt = coalesce(removedAt, ?) WHERE id = ?',
      removal.createdAt,
      removal.worktreeId,
    );
  }
}

/** A spare that was being made then may be someone's worktree by now. A ready one is probed before any use. */
function mergeSpares(tx: Transaction, current: Reader): void {
  tx.run('DELETE FROM spares WHERE NOT ready');
  for (const spare of current.all<Spare>('SELECT * FROM spares')) {
    tx.run('DELETE FROM spares WHERE commonDir = ?', spare.commonDir);
    tx.insert('spares', spare);
  }
}

/** Without its record a checkpoint could be neither used nor pruned. */
function addLaterCheckpoints(tx: Transaction, current: Reader): void {
  const last = tx.get<{ at: string | null }>('SELECT max(createdAt) AS at FROM checkpoints')?.at ?? '';
  const later = current.all<Fields & { id: string }>(
    'SELECT * FROM checkpoints WHERE createdAt >= ? ORDER BY seq',
    last,
  );
  for (const checkpoint of later) {
    if (!tx.get('SELECT 1 FROM checkpoints WHERE id = ?', checkpoint.id))
      tx.insert('checkpoints', { ...checkpoint, seq: undefined });
  }
}

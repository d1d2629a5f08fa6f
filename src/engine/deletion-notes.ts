import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lifecycle } from '../agents/host';
import { MusterError, reasonOf } from '../protocol/errors';
import { now } from '../records/requests';
import { syncDirectory, writeSynced } from '../storage/durable';
import type { Reader } from '../storage/transaction';

export type Tombstone = { id: string; deletedAt: string };

const tombstonesIn = (reader: Reader) => reader.all<Tombstone>('SELECT * FROM tombstones');

/** Deletions are noted beside the backups too, as they must outlast the store that recorded them. */
export function createDeletionNotes({ store, host }: Lifecycle) {
  const folder = join(store.backups.folder, 'deleted');
  const notedIds = () => (existsSync(folder) ? readdirSync(folder) : []);
  let noted = 0;

  function sync(): void {
    const count = store.read.get<{ count: number }>('SELECT count(*) AS count FROM tombstones')?.count ?? 0;
    if (count === noted) return;
    noted = count;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const known = new Set(notedIds());
      for (const { id, deletedAt } of tombstonesIn(store.read))
        if (!known.has(id)) writeSynced(join(folder, id), deletedAt);
      syncDirectory(folder);
    } catch (error) {
      host.log.error(
        new MusterError('storage-failed', 'backup.deletionNotNoted', { reason: reasonOf(error) }),
      );
    }
  }

  /** Every deletion that this store or an earlier one recorded. */
  const all = (current: Reader): Tombstone[] => [
    ...tombstonesIn(current),
    ...notedIds()
      .filter((id) => !id.startsWith('.'))
      .map((id) => ({ id, deletedAt: readFileSync(join(folder, id), 'utf8') || now() })),
  ];

  return { sync, all };
}

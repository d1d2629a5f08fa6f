import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError, reasonOf } from '../protocol/errors';
import type { Backup, Backups } from './backups';
import { ROWS, STORE } from './files';
import type { FollowerOptions } from './follower';
import { Replica } from './replica';
import { restartFrom } from './restart';
import { createTransaction, type Reader, readerOf, type Transaction } from './transaction';
import { inWorker } from './worker';

/** Changes the backup's records before any window sees them. If it throws, nothing is restored. */
export type Adjust = (restored: Transaction, current: Reader) => void;

/** Reads a backup into memory, with today's schema. */
export async function readBackup(options: FollowerOptions, { path, number }: Backup): Promise<Replica> {
  const { version, migrations } = options;
  let replica: Replica | undefined;
  try {
    replica = await Replica.upTo({ ...options, directory: join(path, STORE) }, number);
    if (replica.version < version)
      replica.migrateInMemory({ version, scripts: migrations.slice(replica.version), backup: path });
    return replica;
  } catch (error) {
    replica?.db.close();
    if (error instanceof MusterError) throw new MusterError('conflict', 'backup.newer');
    throw new MusterError('conflict', 'backup.damaged', { reason: reasonOf(error) });
  }
}

/** Runs under the store's lock. Until its last step, a crash leaves the store as it was. */
export async function restore(
  options: FollowerOptions,
  backups: Backups,
  { backup, current, count, adjust }: { backup: Backup; current: Replica; count: number; adjust: Adjust },
): Promise<Backup> {
  const restored = await readBackup(options, backup);
  try {
    const { db } = restored;
    db.transaction(() => adjust(createTransaction(db, []), readerOf(current.db)));

    const replaced = await backups.makeUnderLock('replaced', current, count);
    const rows = join(backup.path, ROWS);
    await inWorker(
      options,
      'copyBack',
      readdirSync(rows).map((name) => join(rows, name)),
    );
    await restartFrom(restored, options.directory, current.number);
    await backups.endOffer();
    return replaced;
  } finally {
    restored.db.close();
  }
}

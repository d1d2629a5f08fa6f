import { join } from 'node:path';
import { MusterError } from '../protocol/errors';
import { DamagedStore, listSegments } from './journal';
import { withLock } from './lock';
import { Replica } from './replica';
import { migrations } from './schema';
import { loadSqlite } from './sqlite';

const LOCK_WAIT = { ms: 5000, onTimeout: () => new MusterError('storage-failed', 'store.locked') };

/** Reads the store's files afresh, and returns their damage, if any. It mends nothing, and needs no open store. */
export async function findDamage(directory: string, wasmPath: string): Promise<string | undefined> {
  const open = await loadSqlite(wasmPath);
  let replica: Replica | undefined;
  try {
    const { db } = await withLock(join(directory, 'locks', 'store'), LOCK_WAIT, () => {
      replica = Replica.fromSnapshot({ directory, open, version: migrations.length });
      if (listSegments(directory).length > 0 && !replica.catchUp(() => {}))
        throw new DamagedStore(`transaction ${replica.number + 1} is missing`);
      return replica;
    });
    const [verdict] = db.all<{ integrity_check: string }>('PRAGMA integrity_check(1)');
    if (verdict?.integrity_check !== 'ok') return verdict?.integrity_check;
    return db.all('PRAGMA foreign_key_check').length > 0 ? 'a foreign key is broken' : undefined;
  } catch (error) {
    if (error instanceof DamagedStore) return error.message;
    throw error;
  } finally {
    replica?.db.close();
  }
}

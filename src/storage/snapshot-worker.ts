import { workerData } from 'node:worker_threads';
import type { SnapshotOrder } from './compaction';
import { writeSynced } from './durable';
import { Replica } from './replica';
import { loadSqlite } from './sqlite';

async function buildSnapshot({ directory, version, wasmPath, last, output }: SnapshotOrder): Promise<void> {
  const replica = Replica.fromSnapshot({ directory, version, open: await loadSqlite(wasmPath) });
  replica.catchUp(() => {}, last);
  if (replica.number !== last) throw new Error(`the journal ends at ${replica.number}, not at ${last}`);

  // VACUUM shrinks the file, and leaves no deleted text in its free pages.
  replica.db.script('VACUUM');
  writeSynced(output, replica.export());
}

void buildSnapshot(workerData);

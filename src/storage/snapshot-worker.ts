import { workerData } from 'node:worker_threads';
import type { SnapshotOrder } from './compaction';
import { writeSynced } from './durable';
import { Replica } from './replica';
import { loadSqlite } from './sqlite';

async function buildSnapshot({ directory, version, wasmPath, last, output }: SnapshotOrder): Promise<void> {
  const replica = Replica.fromSnapshot({ directory, version, open: await loadSqlite(wasmPath) });
  replica.catchUp(() => {}, last);
  if (replica.number !== last) throw new Error(`the journal ends at ${replica.number}, not at ${last}`);

  // Deleted words stay in a text index until it is optimized, and deleted rows in free pages until VACUUM.
  const indexes = replica.db.all<{ name: string }>(
    "SELECT name FROM sqlite_schema WHERE sql LIKE '%USING fts4%'",
  );
  for (const { name } of indexes) replica.db.script(`INSERT INTO ${name} (${name}) VALUES ('optimize')`);
  replica.db.script('VACUUM');
  writeSynced(output, replica.export());
}

void buildSnapshot(workerData);

import { parentPort, workerData } from 'node:worker_threads';
import { reasonOf } from '../protocol/errors';
import { copyBack, copyStore } from './copies';
import { writeSynced } from './durable';
import { DamagedStore } from './failure';
import { Replica } from './replica';
import { withRoom } from './snapshot';
import { loadSqlite } from './sqlite';

/** Where a worker finds the store. */
export type Source = { directory: string; version: number; wasmPath: string; workerPath: string };

export type Answer = { result: unknown } | { failure: { message: string; code?: string; damaged: boolean } };

const read = async ({ directory, version, wasmPath }: Source, last: number) =>
  Replica.upTo({ directory, version, open: await loadSqlite(wasmPath) }, last);

const transfers: ArrayBuffer[] = [];

const jobs = {
  copyStore,
  copyBack,

  async compact(source: Source, { last, output }: { last: number; output: string }) {
    const replica = await read(source, last);
    // Deleted words stay in a text index until it is optimized, and deleted rows in free pages until VACUUM.
    const indexes = replica.db.all<{ name: string }>(
      "SELECT name FROM sqlite_schema WHERE sql LIKE '%USING fts4%'",
    );
    for (const { name } of indexes) replica.db.script(`INSERT INTO ${name} (${name}) VALUES ('optimize')`);
    // A temporary file would grow by many copies, whose memory the allocator keeps after the thread has gone.
    replica.db.script('PRAGMA temp_store = MEMORY; VACUUM');
    writeSynced(output, replica.export());
  },

  /** The database after transaction `last`, handed over without a copy. */
  async replay(source: Source, last: number) {
    const replica = await read(source, last);
    const exported = replica.export();
    const bytes = withRoom(exported.length);
    bytes.set(exported);
    transfers.push(bytes.buffer);
    return { buffer: bytes.buffer, position: replica.position };
  },

  async verify(source: Source, last: number) {
    const { db } = await read(source, last);
    // These faults would be in each window's memory too, so they are no damage that it could mend.
    const [verdict] = db.all<{ integrity_check: string }>('PRAGMA integrity_check(1)');
    if (verdict?.integrity_check !== 'ok') throw new Error(verdict?.integrity_check);
    const [broken] = db.all<{ table: string }>('PRAGMA foreign_key_check');
    if (broken) throw new Error(`a foreign key of ${broken.table} is broken`);
  },
};

export type Jobs = typeof jobs;

async function answer([name, source, input]: [keyof Jobs, Source, never]): Promise<Answer> {
  try {
    return { result: await jobs[name](source, input) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { failure: { message: reasonOf(error), code, damaged: error instanceof DamagedStore } };
  }
}

void answer(workerData).then((message) => parentPort?.postMessage(message, transfers));

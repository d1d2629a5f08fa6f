import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { Store } from '../../src/storage/store';
import { afterTest, scratchFolder } from '../support/scratch';

export const NOTES = 'CREATE TABLE notes (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;';

export function openStore(folder, more = {}) {
  const unexpected = (problem) => {
    throw new Error(`unexpected: ${problem.message ?? problem.reason}`);
  };
  return Store.open({
    directory: join(folder, 'store'),
    backups: join(folder, 'backups'),
    migrations: [NOTES],
    wasmPath: join(root, 'dist', 'sql-wasm.wasm'),
    workerPath: join(root, 'dist', 'snapshot-worker.js'),
    onDamage: unexpected,
    onError: unexpected,
    ...more,
  });
}

export const addNote = (store, id, body = '') => store.write((tx) => tx.insert('notes', { id, body }));
export const noteIds = (store) => store.read.all('SELECT id FROM notes ORDER BY id').map(({ id }) => id);

export async function openForTest(folder, more) {
  const store = await openStore(folder, more);
  afterTest(() => store.close());
  return store;
}

/** The folder of a closed store with these notes. */
export async function storeWith(...ids) {
  const folder = scratchFolder();
  const store = await openStore(folder);
  for (const id of ids) await addNote(store, id);
  await store.close();
  return folder;
}

export const snapshotOf = (folder) => join(folder, 'store', 'snapshot.sqlite');
export const journalOf = (folder) =>
  join(
    folder,
    'store',
    readdirSync(join(folder, 'store')).findLast((name) => name.startsWith('journal')),
  );

/** Changes the byte that `at` chooses, and returns the file's bytes. */
export function flip(path, at, mask = 1) {
  const bytes = readFileSync(path);
  bytes[at(bytes)] ^= mask;
  writeFileSync(path, bytes);
  return bytes;
}

import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { Store } from '../../src/storage/store';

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

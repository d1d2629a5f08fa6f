import { rm } from 'node:fs/promises';
import type { Store } from '../storage/store';
import { among } from './graph';

/** Removes the logs that deletions have listed in their commits, so that a crash forgets none. */
export async function removeDiscarded(store: Store): Promise<void> {
  const paths = store.read
    .all<{ path: string }>('SELECT path FROM discarded_folders')
    .map(({ path }) => path);
  if (paths.length === 0) return;
  await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true })));
  await store.write((tx) =>
    tx.run(`DELETE FROM discarded_folders WHERE ${among('path')}`, JSON.stringify(paths)),
  );
}

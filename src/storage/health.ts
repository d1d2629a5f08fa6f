import type { Store } from './store';

export type StoreHealth = {
  bytes: number;
  /** What was wrong with the files, or null if they pass their checksums and SQLite's own checks. */
  problem: string | null;
  lastBackup: { createdAt: string; path: string } | null;
};

/** Reads the whole store in a worker, which takes a few seconds at 100 MB. */
export async function describeHealth(store: Store): Promise<StoreHealth> {
  const problem = (await store.verify()) ?? null;
  const [latest] = await store.backups.list();
  return {
    bytes: store.bytes,
    problem,
    lastBackup: latest ? { createdAt: latest.createdAt, path: latest.path } : null,
  };
}

import { randomUUID } from 'node:crypto';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Store } from '../storage/store';
import type { Reader } from '../storage/transaction';
import { git, resolveCommit, tryGit } from './git';
import { withRepositoryLock, withSpareLock } from './locks';
import { probeWorktree } from './probe';
import type { Worktree } from './records';
import { checkoutAt, takeSnapshot } from './snapshot';

export type Spare = {
  id: string;
  commonDir: string;
  path: string;
  head: string;
  ready: 0 | 1;
  createdAt: string;
};

const findSpare = (reader: Reader, commonDir: string) =>
  reader.get<Spare>('SELECT * FROM spares WHERE commonDir = ?', commonDir);

/** Checks out a spare beside this worktree, unless its repository has one. No hook runs until it is claimed. */
export function prepareSpare(store: Store, { commonDir, path: beside, base }: Worktree): Promise<void> {
  return withSpareLock(store, commonDir, async () => {
    const head = await resolveCommit(commonDir, base);
    if (!head) return;

    const id = randomUUID();
    const path = join(dirname(beside), `spare-${id.slice(0, 8)}`);
    const added = await withRepositoryLock(store, commonDir, async () => {
      const existing = findSpare(store.read, commonDir);
      if (existing?.ready && (await probeWorktree(existing))) return false;
      if (existing) await discard(store, existing);

      await store.write((tx) =>
        tx.insert('spares', { id, commonDir, path, head, createdAt: new Date().toISOString() }),
      );
      await git(commonDir, ['worktree', 'add', '--detach', '--no-checkout', '--', path, head]);
      return true;
    });
    if (!added) return;

    await git(path, ['reset', '--hard', '--no-recurse-submodules']);
    // The first checkpoint then has only to read what has changed.
    await takeSnapshot(checkoutAt({ path, commonDir }));
    await store.write((tx) => tx.update('spares', id, { ready: true }));
  });
}

/** Turns the spare into this worktree, if there is one to claim. The caller holds the repository's lock. */
export async function claimSpare(store: Store, worktree: Worktree, commit: string): Promise<boolean> {
  const { commonDir, path, branch } = worktree;
  const spare = findSpare(store.read, commonDir);
  if (!spare?.ready) return false;

  const usable = (await probeWorktree(spare)) && !(await attributesDiffer(spare, commit));
  if (!usable || (await tryGit(commonDir, ['worktree', 'move', '--', spare.path, path])).code !== 0) {
    await discard(store, spare);
    return false;
  }

  if (spare.head !== commit) await git(path, ['reset', '--hard', '--no-recurse-submodules', commit]);
  await Promise.all([
    git(path, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]),
    // The record is synced to disk while git works.
    rename(checkoutAt(spare).shadow, checkoutAt(worktree).shadow)
      .catch(() => {})
      .then(() => store.write((tx) => tx.run('DELETE FROM spares WHERE id = ?', spare.id))),
  ]);
  // These are the arguments that `git worktree add` gives the hook.
  await git(path, [
    'hook',
    'run',
    '--ignore-missing',
    'post-checkout',
    '--',
    '0'.repeat(commit.length),
    commit,
    '1',
  ]);
  return true;
}

/** git would not write a file again for which only the line ends or the filter have changed. */
async function attributesDiffer({ commonDir, head }: Spare, commit: string): Promise<boolean> {
  if (head === commit) return false;
  const args = ['diff-tree', '-r', '--quiet', head, commit, '--', ':(glob)**/.gitattributes'];
  return (await tryGit(commonDir, args)).code !== 0;
}

export function discardSpare(store: Store, { id, commonDir }: Spare): Promise<void> {
  return withSpareLock(store, commonDir, () =>
    withRepositoryLock(store, commonDir, async () => {
      const spare = findSpare(store.read, commonDir);
      if (spare?.id === id) await discard(store, spare);
    }),
  );
}

async function discard(store: Store, { id, path, commonDir }: Spare): Promise<void> {
  await eraseWorktree(commonDir, path);
  await store.write((tx) => tx.run('DELETE FROM spares WHERE id = ?', id));
}

/** Only for a folder in which nothing has run. Its repository may be gone. */
export async function eraseWorktree(commonDir: string, path: string): Promise<void> {
  for (const folder of [path, checkoutAt({ path, commonDir }).shadow]) {
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
  await tryGit(commonDir, ['worktree', 'remove', '--force', '--force', '--', path]).catch(() => {});
}

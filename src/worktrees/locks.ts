import { createHash } from 'node:crypto';
import { MusterError } from '../protocol/errors';
import { withLock } from '../storage/lock';
import type { Store } from '../storage/store';

const WAIT = { ms: 30 * 60_000, onTimeout: () => new MusterError('git-failed', 'git.busy') };

/** A short name that stands for a path. */
export const keyOf = (path: string) => createHash('sha256').update(path).digest('hex').slice(0, 16);

const lockOn =
  (kind: string) =>
  <Result>(store: Store, path: string, body: () => Promise<Result>) =>
    withLock(store.lockPath(`${kind}-${keyOf(path)}`), WAIT, async () => {
      await store.refresh();
      return body();
    });

/** git trips over a worktree that another git is adding or removing, so those go one at a time. */
export const withRepositoryLock = lockOn('repository');

/** Muster's own reading and writing of one checkout's files. It is taken before the repository's lock. */
export const withFolderLock = lockOn('folder');

/** Preparing or discarding a repository's spare. It is taken before the repository's lock. */
export const withSpareLock = lockOn('spare');

/** Comparing a repository's worktrees with each other. It is taken after a folder's lock. */
export const withCollisionLock = lockOn('collisions');

/** A merge takes two folders' locks, which may be each other's base. This is taken before all others. */
export const withMergeLock = lockOn('merge');

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Store } from '../storage/store';
import type { Reader } from '../storage/transaction';
import { askGit, git, resolveCommit, tryGit } from './git';
import { withFolderLock, withRepositoryLock, withSpareLock } from './locks';
import { probeWorktree } from './probe';
import type { Worktree } from './records';
import { removeContainedBranch } from './remove';
import { discardSpare, eraseWorktree, type Spare } from './spare';

// What a window that died left of a worktree that it was making or removing.

export const unfinishedWorktrees = (reader: Reader, madeFor: string) =>
  reader.all<Worktree>('SELECT * FROM worktrees WHERE madeFor = ?', madeFor);

/** Takes back the worktrees that this agent or job never got. The caller holds that one's lock. */
export async function discardUnfinished(store: Store, madeFor: string): Promise<void> {
  for (const worktree of unfinishedWorktrees(store.read, madeFor)) {
    const { id, commonDir } = worktree;
    try {
      await withRepositoryLock(store, commonDir, async () => {
        if (await isWorkedIn(worktree)) return;
        await eraseRemains(worktree);
        if (worktree.ownsBranch && existsSync(commonDir)) await dropEmptyBranch(worktree);
        await store.write((tx) => tx.run('DELETE FROM worktrees WHERE id = ?', id));
      });
    } finally {
      // One that stays is listed among the worktrees, for the user to judge.
      await store.write((tx) => tx.update('worktrees', id, { madeFor: null }));
    }
    await discardBrokenSpares(store);
  }
}

/** Whether its checkout was completed, and somebody has changed it since. */
async function isWorkedIn(worktree: Worktree): Promise<boolean> {
  const { path, branch } = worktree;
  const gitDir = await probeWorktree(worktree);
  if (!gitDir || existsSync(join(gitDir, 'locked'))) return false;
  // A spare is on no branch until it has been claimed, and only the user puts it on another than its own.
  const head = await askGit(path, ['symbolic-ref', '--quiet', 'HEAD']);
  if (head !== `refs/heads/${branch}`) return head !== undefined;
  return (
    (await git(path, ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=normal'])) !== ''
  );
}

async function eraseRemains({ commonDir, path }: Pick<Worktree, 'commonDir' | 'path'>): Promise<void> {
  // A git that outlived its window may still be writing there.
  await rm(path, { recursive: true, force: true, maxRetries: 10 });
  await eraseWorktree(commonDir, path);
  // git cannot remove an entry that it had only begun, nor prune it while it is locked as "initializing".
  await rm(join(commonDir, 'worktrees', basename(path)), { recursive: true, force: true });
}

/** The name was recorded before the branch was made, so it may be the user's by now, with commits of its own. */
async function dropEmptyBranch({ commonDir, branch, base }: Worktree): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await rm(join(commonDir, `${ref}.lock`), { force: true });
  const tip = await resolveCommit(commonDir, ref);
  if (!tip) return;

  // Muster's own refs do not count, as they are pruned.
  const lasting = ['refs/heads', 'refs/remotes', 'refs/tags'];
  const args = ['for-each-ref', '--count=2', '--format=%(refname)', '--contains', tip, ...lasting];
  const holders = await git(commonDir, args);
  if (tip === base || holders !== ref) await tryGit(commonDir, ['branch', '-D', branch]);
}

/** Drops each spare that was left half made or half claimed. */
export async function discardBrokenSpares(store: Store): Promise<void> {
  const isBroken = async (spare: Spare) => !spare.ready || !(await probeWorktree(spare));

  for (const seen of store.read.all<Spare>('SELECT * FROM spares')) {
    if (!(await isBroken(seen))) continue;
    // With both locks, no living window is at work on it.
    const erased = await withSpareLock(store, seen.commonDir, () =>
      withRepositoryLock(store, seen.commonDir, async () => {
        const spare = store.read.get<Spare>('SELECT * FROM spares WHERE id = ?', seen.id);
        if (!spare || !(await isBroken(spare))) return false;
        // A claimed spare's entry keeps its name, and belongs to the worktree that it became.
        if (!spare.ready) await eraseRemains(spare);
        return true;
      }),
    );
    if (erased) await discardSpare(store, seen);
  }
}

/** After a safe removal was cut short: completes it if the worktree is past use, and else makes that whole again. */
export function settleRemoval(store: Store, worktree: Worktree): Promise<'removed' | 'whole'> {
  const { id, path, commonDir, removedAt } = worktree;
  return withFolderLock(store, path, () =>
    withRepositoryLock(store, commonDir, async () => {
      if (await probeWorktree(worktree)) {
        const input = await git(path, ['ls-files', '-z', '--deleted'], { bytes: true });
        if (input) await git(path, ['checkout-index', '-z', '--stdin'], { input, bytes: true });
        return 'whole';
      }
      // A folder that still has its link may only have lost its repository, and git never began on it.
      if (existsSync(join(path, '.git'))) return 'whole';

      if (!removedAt) await eraseRemains(worktree);
      await store.write((tx) =>
        tx.update('worktrees', id, { removedAt: removedAt ?? new Date().toISOString() }),
      );
      await removeContainedBranch(store, worktree);
      return 'removed';
    }),
  );
}

import type { Loss } from '../protocol/worktrees';
import type { Store } from '../storage/store';
import { git, resolveCommit, tryGit } from './git';
import { baseCommits, integrationOf } from './integration';
import { withRepositoryLock } from './locks';
import { findLoss } from './losses';
import { probeWorktree } from './probe';
import type { Worktree } from './records';

/** Removes the worktree only if nothing would be lost. If a check cannot run, it throws and the folder stays. */
export async function removeIfSafe(
  store: Store,
  worktree: Worktree,
  beforeRemoval = async () => {},
): Promise<Loss | 'removed' | 'gone'> {
  const gitDir = await probeWorktree(worktree);
  if (!gitDir) return 'gone';

  const loss = await findLoss(worktree, gitDir);
  if (loss) return loss;

  const { id, path, commonDir } = worktree;
  await withRepositoryLock(store, commonDir, async () => {
    await beforeRemoval();
    // Without --force, git looks once more for changes.
    await git(commonDir, ['worktree', 'remove', '--', path]).catch(async (error) => {
      // Windows keeps a folder that a process works in. git then fails, but has removed the worktree.
      if (await probeWorktree(worktree)) throw error;
    });
    await store.write((tx) => tx.update('worktrees', id, { removedAt: new Date().toISOString() }));
    await removeContainedBranch(store, worktree);
  });
  return 'removed';
}

/** A squashed branch stays: it holds the only copy of its commits. */
export async function removeContainedBranch(store: Store, worktree: Worktree): Promise<void> {
  const { commonDir, branch, base, ownsBranch } = worktree;
  const isBase = store.read.get(
    'SELECT 1 FROM worktrees WHERE commonDir = ? AND base = ? AND removedAt IS NULL',
    commonDir,
    `refs/heads/${branch}`,
  );
  if (isBase || !ownsBranch) return;

  const [tip, bases] = await Promise.all([
    resolveCommit(commonDir, `refs/heads/${branch}`),
    // A base that is a bare commit is not a ref, and keeps nothing alive.
    base.startsWith('refs/') ? baseCommits(commonDir, base) : [],
  ]);
  if (tip && (await integrationOf(commonDir, tip, bases)) === 'contained') {
    await tryGit(commonDir, ['branch', '-D', branch]);
  }
}

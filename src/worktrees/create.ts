import { createHash, randomUUID } from 'node:crypto';
import { mkdir, realpath, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { MusterError } from '../protocol/errors';
import { slugOf } from '../protocol/naming';
import { withLock } from '../storage/lock';
import type { Store } from '../storage/store';
import { checkBranchName, freeBranchName } from './branches';
import { askGit, git, resolveCommit, tryGit } from './git';
import type { Worktree } from './records';
import type { Repository } from './repository';

export type WorktreeRequest = {
  /** The folder whose checked-out commit is the base. */
  folder: string;
  repository: Repository;
  /** The folder that holds all of Muster's worktrees. */
  parent: string;
  name: string;
  branch: string;
};

const REPOSITORY_WAIT = { ms: 30 * 60_000, onTimeout: () => new MusterError('git-failed', 'git.busy') };

/** git trips over a worktree that another git is adding or removing, so those go one at a time. */
export function withRepositoryLock<Result>(store: Store, commonDir: string, body: () => Promise<Result>) {
  const name = createHash('sha256').update(commonDir).digest('hex').slice(0, 16);
  return withLock(store.lockPath(`repository-${name}`), REPOSITORY_WAIT, body);
}

/** Makes a worktree on a new branch, and returns it with the folder to work in. A failure leaves nothing. */
export async function createWorktree(
  store: Store,
  { folder, repository, parent, name, branch: wanted }: WorktreeRequest,
): Promise<{ worktree: Worktree; cwd: string }> {
  const [head, commit] = await Promise.all([
    askGit(folder, ['symbolic-ref', '--quiet', 'HEAD']),
    resolveCommit(folder, 'HEAD'),
    checkBranchName(folder, wanted),
    mkdir(parent, { recursive: true, mode: 0o700 }),
  ]);

  const id = randomUUID();
  const leaf = `${slugOf(name)}-${id.slice(0, 6)}`;
  const path = join(await realpath(parent), slugOf(basename(repository.project)), leaf);
  const cwd = join(path, ...repository.prefix.split('/'));

  return withRepositoryLock(store, repository.commonDir, async () => {
    const worktree: Worktree = {
      id,
      path,
      branch: await freeBranchName(folder, wanted),
      commonDir: repository.commonDir,
      base: head ?? commit ?? 'HEAD',
      createdAt: new Date().toISOString(),
      removedAt: null,
    };

    // Recorded first, so that a crash cannot leave a folder that Muster has no record of.
    await store.write((tx) => tx.insert('worktrees', worktree));
    let madeBranch = false;
    try {
      if (commit) {
        await git(folder, [
          'update-ref',
          '-m',
          'branch: Created by Muster',
          `refs/heads/${worktree.branch}`,
          commit,
          '',
        ]);
        madeBranch = true;
        await git(folder, ['worktree', 'add', '--', path, worktree.branch]);
      } else {
        await addEmptyWorktree(folder, worktree);
      }
      // The folder that the user had open may hold no tracked file.
      await mkdir(cwd, { recursive: true });
      return { worktree, cwd };
    } catch (error) {
      await discard(store, worktree, madeBranch);
      throw error;
    }
  });
}

/** Takes back a worktree in which nothing has run. */
export function discardWorktree(store: Store, worktree: Worktree): Promise<void> {
  return withRepositoryLock(store, worktree.commonDir, () => discard(store, worktree, true));
}

async function discard(store: Store, { id, path, branch, commonDir }: Worktree, ownsBranch: boolean) {
  await rm(path, { recursive: true, force: true }).catch(() => {});
  await tryGit(commonDir, ['worktree', 'remove', '--force', '--force', '--', path]);
  if (ownsBranch) await tryGit(commonDir, ['branch', '-D', branch]);
  await store.write((tx) => tx.run('DELETE FROM worktrees WHERE id = ?', id));
}

/** git before 2.42 needs a commit for a worktree, so a repository with none lends it an empty one. */
async function addEmptyWorktree(folder: string, { path, branch }: Worktree): Promise<void> {
  const tree = await git(folder, ['hash-object', '-w', '-t', 'tree', '/dev/null']);
  const identity = ['-c', 'user.name=Muster', '-c', 'user.email=muster@localhost'];
  const commit = await git(folder, [...identity, 'commit-tree', '--no-gpg-sign', '-m', 'Empty', tree]);

  await git(folder, ['worktree', 'add', '--detach', '--', path, commit]);
  await git(path, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

import { randomUUID } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { describeFailure, type Translate } from '../locale/translator';
import { MusterError } from '../protocol/errors';
import { slugOf } from '../protocol/naming';
import type { Store } from '../storage/store';
import { checkBranchName, checkoutOf, createBranch, freeBranchName, readBranches } from './branches';
import { commitTree, emptyTree } from './commits';
import { furnish } from './furnish';
import { askGit, git, resolveCommit, tryGit } from './git';
import { withRepositoryLock } from './locks';
import { claimRange, isPortTaken } from './ports';
import { getWorktree, type Worktree } from './records';
import { type Repository, rootOf } from './repository';
import { failSetup, planSetup } from './setup';
import { claimSpare, eraseWorktree } from './spare';

export type Start = {
  /** A branch or a commit. By default it is what the folder has checked out. */
  base?: string | undefined;
  /** A branch to work on, in place of a new one. */
  existingBranch?: string | undefined;
  /** Where a new branch begins, if not at the base. */
  at?: string | undefined;
};

export type WorktreeRequest = Start & {
  folder: string;
  repository: Repository;
  /** The folder that holds all of Muster's worktrees. */
  parent: string;
  name: string;
  branch: string;
  /** The agent or job that will point to it, and whose lock the caller holds until then. */
  madeFor?: string;
  /** An agent's setup command, which may be empty. With it, what cannot be furnished is left for a retry. */
  setup?: { command: string; t: Translate };
};

/** Makes a worktree, and returns it with the folder to work in. A failure leaves nothing. */
export async function createWorktree(
  store: Store,
  request: WorktreeRequest,
): Promise<{ worktree: Worktree; cwd: string }> {
  const { folder, repository, parent, name, existingBranch, setup } = request;
  const { commonDir } = repository;
  await Promise.all([
    checkBranchName(folder, existingBranch ?? request.branch),
    mkdir(parent, { recursive: true, mode: 0o700 }),
  ]);

  const id = randomUUID();
  const leaf = `${slugOf(name)}-${id.slice(0, 6)}`;
  const path = join(await realpath(parent), slugOf(basename(repository.project)), leaf);
  const cwd = join(path, ...repository.prefix.split('/'));

  const worktree = await withRepositoryLock(store, commonDir, async () => {
    // In a repository with no commit, the branches of earlier agents exist only in their worktrees.
    const reserved = store.read.all<Worktree>(
      'SELECT branch FROM worktrees WHERE commonDir = ? AND removedAt IS NULL',
      commonDir,
    );
    const { names, checkedOut } = await readBranches(folder);
    const { base, commit: baseCommit } =
      (request.base === undefined && checkedOut) || (await findBase(folder, request.base));
    const branch =
      existingBranch ?? freeBranchName(request.branch, [...names, ...reserved.map((each) => each.branch)]);
    const commit = existingBranch ? await tipOfFree(folder, existingBranch) : (request.at ?? baseCommit);
    const fields = { id, path, branch, commonDir, base, source: rootOf(folder, repository) };

    // Recorded first, so that a crash cannot leave a folder that Muster has no record of.
    await claimRange(store.read, (port) =>
      store.write((tx) => {
        if (isPortTaken(tx, port)) return false;
        tx.insert('worktrees', {
          ...fields,
          port,
          madeFor: request.madeFor,
          ownsBranch: !existingBranch,
          createdAt: new Date().toISOString(),
        });
        if (setup?.command) planSetup(tx, getWorktree(tx, id), setup.command);
        return true;
      }),
    );

    const record = getWorktree(store.read, id);
    let madeBranch = false;
    try {
      if (commit && !existingBranch) {
        await createBranch(folder, branch, commit);
        madeBranch = true;
      }
      await mkdir(dirname(path), { recursive: true });
      if (!commit) await addEmptyWorktree(folder, record);
      else if (!(await claimSpare(store, record, commit))) {
        // git may still count the branch as checked out in a folder that is gone.
        await git(folder, ['worktree', 'add', ...(existingBranch ? ['--force'] : []), '--', path, branch]);
      }
      return record;
    } catch (error) {
      await discard(store, record, madeBranch);
      throw error;
    }
  });

  try {
    await furnish(worktree).catch((error) => {
      if (setup === undefined) throw error;
      return failSetup(store, id, describeFailure(setup.t.unmarked, error).message);
    });
    // The folder that the user had open may hold no tracked file.
    await mkdir(cwd, { recursive: true });
    return { worktree, cwd };
  } catch (error) {
    await discardWorktree(store, worktree);
    throw error;
  }
}

/** For a base that the user chose, a detached HEAD, or a branch with no commit yet. */
async function findBase(folder: string, chosen: string | undefined) {
  const [ref, commit] = await Promise.all([
    chosen === undefined
      ? askGit(folder, ['symbolic-ref', '--quiet', 'HEAD'])
      : askGit(folder, [
          'rev-parse',
          '--verify',
          '--quiet',
          '--symbolic-full-name',
          '--end-of-options',
          chosen,
        ]),
    resolveCommit(folder, chosen ?? 'HEAD'),
  ]);
  if (chosen !== undefined && !commit) {
    throw new MusterError('invalid', 'worktree.noBase', { base: chosen }, { field: 'base' });
  }
  return { base: ref?.startsWith('refs/') ? ref : (commit ?? 'HEAD'), commit };
}

async function tipOfFree(folder: string, branch: string): Promise<string> {
  const ref = `refs/heads/${branch}`;
  const [tip, checkout] = await Promise.all([resolveCommit(folder, ref), checkoutOf(folder, ref)]);
  if (!tip) throw new MusterError('invalid', 'worktree.noBranch', { branch }, { field: 'existingBranch' });
  if (checkout) throw new MusterError('conflict', 'worktree.branchInUse', { branch, folder: checkout });
  return tip;
}

/** Takes back a worktree in which nothing has run. */
export function discardWorktree(store: Store, worktree: Worktree): Promise<void> {
  return withRepositoryLock(store, worktree.commonDir, () =>
    discard(store, worktree, worktree.ownsBranch === 1),
  );
}

async function discard(store: Store, { id, path, branch, commonDir }: Worktree, ownsBranch: boolean) {
  await eraseWorktree(commonDir, path);
  if (ownsBranch) await tryGit(commonDir, ['branch', '-D', branch]);
  await store.write((tx) => tx.run('DELETE FROM worktrees WHERE id = ?', id));
}

/** git before 2.42 needs a commit for a worktree, so a repository with none lends it an empty one. */
async function addEmptyWorktree(folder: string, { path, branch }: Worktree): Promise<void> {
  const commit = await commitTree(folder, await emptyTree(folder), []);
  await git(folder, ['worktree', 'add', '--detach', '--', path, commit]);
  await git(path, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

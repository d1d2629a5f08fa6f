import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { asMusterError, MusterError } from '../protocol/errors';
import type { Loss } from '../protocol/worktrees';
import type { Store } from '../storage/store';
import type { Reader } from '../storage/transaction';
import { checkoutOf, createBranch, freeBranchName, readBranches } from './branches';
import { commitTree, emptyTree } from './commits';
import { entries, git, resolveCommit } from './git';
import { withRepositoryLock } from './locks';
import { findLoss, findRebuildable } from './losses';
import { homeOf } from './paths';
import { claimRange, isPortTaken } from './ports';
import { probeWorktree } from './probe';
import { getWorktree, type Worktree } from './records';
import { removeContainedBranch } from './remove';
import { requireGitDir } from './work';

export type Removal = {
  id: string;
  worktreeId: string;
  /** Holds `files`, the worktree itself, and `git`, its own part of the git directory. */
  folder: string;
  gitDir: string;
  /** Where its branch was. */
  tip: string | null;
  loss: Loss | null;
  createdAt: string;
};

const AS_IT_IS = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
const refOf = (id: string) => `refs/muster/removals/${id}`;
const erase = (path: string) => rm(path, { recursive: true, force: true });

export function getRemoval(reader: Reader, id: string): Removal {
  const removal = reader.get<Removal>('SELECT * FROM removals WHERE id = ?', id);
  if (!removal) throw new MusterError('not-found', 'removal.notFound');
  return removal;
}

/** Moves the worktree into a private folder in one step, so that it is either all saved or still in place. */
export function saveAndRemove(store: Store, worktree: Worktree): Promise<string> {
  const { path, commonDir, branch } = worktree;
  return withRepositoryLock(store, commonDir, async () => {
    const gitDir = await requireGitDir(worktree);
    if (existsSync(join(gitDir, 'locked')) || (await lstat(path)).isSymbolicLink()) {
      throw new MusterError('conflict', 'removal.locked', { folder: path });
    }

    const id = randomUUID();
    const folder = join(homeOf(path), 'removals', id);
    const [loss, rebuildable, tip] = await Promise.all([
      findLoss(worktree, gitDir),
      findRebuildable(path),
      resolveCommit(path, `refs/heads/${branch}`),
    ]);

    const createdAt = new Date().toISOString();
    const removal = {
      id,
      worktreeId: worktree.id,
      folder,
      gitDir,
      tip: tip ?? null,
      loss: loss ?? null,
      createdAt,
    };
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await git(path, ['update-ref', refOf(id), await gatherObjects(path, gitDir, tip)]);
      await cp(gitDir, join(folder, 'git'), AS_IT_IS);
      await store.write((tx) => {
        tx.insert('removals', removal);
        tx.update('worktrees', worktree.id, { removedAt: createdAt });
      });
      await rename(path, join(folder, 'files'));
    } catch (error) {
      await store.write((tx) => tx.update('worktrees', worktree.id, { removedAt: null }));
      await forget(store, removal, commonDir).catch(() => {});
      throw asMusterError(error, 'storage-failed', 'removal.failed');
    }

    await erase(gitDir);
    await removeContainedBranch(store, worktree);
    // What cannot be deleted only takes room.
    for (const file of rebuildable) await erase(join(folder, 'files', file)).catch(() => {});
    return id;
  });
}

/** A commit that keeps git from pruning what only this worktree refers to: staged files, and commits off any branch. */
async function gatherObjects(path: string, gitDir: string, tip: string | undefined): Promise<string> {
  const index = entries(await git(path, ['ls-files', '-z', '--stage'])).filter(
    (line) => !line.startsWith('160000'),
  );
  const blobs = [...new Set(index.map((line) => line.split(' ')[1]))];
  const input = blobs.map((blob) => `100644 blob ${blob}\t${blob}\n`).join('');
  const tree = input ? await git(path, ['mktree', '--missing'], { input }) : await emptyTree(path);

  const notes = [
    'HEAD',
    'logs/HEAD',
    'ORIG_HEAD',
    'MERGE_HEAD',
    'MERGE_AUTOSTASH',
    'CHERRY_PICK_HEAD',
    'REVERT_HEAD',
  ];
  const rebases = ['rebase-merge', 'rebase-apply'].flatMap((each) =>
    ['autostash', 'orig-head', 'onto'].map((name) => join(each, name)),
  );
  const texts = await Promise.all([
    ...[...notes, ...rebases].map((name) => readFile(join(gitDir, name), 'utf8').catch(() => '')),
    git(path, ['for-each-ref', 'refs/worktree', 'refs/bisect', 'refs/rewritten']),
    resolveCommit(path, 'HEAD'),
  ]);
  const named = [...new Set([...texts, tip].join(' ').match(/\b[0-9a-f]{40,64}\b/g))];
  const kinds =
    named.length > 0
      ? await git(path, ['cat-file', '--batch-check'], { input: `${named.join('\n')}\n` })
      : '';
  return commitTree(
    path,
    tree,
    [...kinds.matchAll(/^(\w+) commit /gm)].map(([, commit]) => commit),
  );
}

/** Puts a saved worktree back where it was. The removal is used up. */
export function restoreRemoval(store: Store, id: string): Promise<Worktree> {
  const { commonDir } = getWorktree(store.read, getRemoval(store.read, id).worktreeId);
  return withRepositoryLock(store, commonDir, async () => {
    const removal = getRemoval(store.read, id);
    const worktree = getWorktree(store.read, removal.worktreeId);
    // After a crash in the middle of either step, the folder may be in place already.
    const isBack = !existsSync(join(removal.folder, 'files')) && (await probeWorktree(worktree));
    if (!isBack) await putBack(store, removal, worktree);

    const revive = (port: number | null) =>
      store.write((tx) => {
        if (isPortTaken(tx, port)) return false;
        tx.update('worktrees', worktree.id, { removedAt: null, port });
        return true;
      });
    if (!(await revive(worktree.port))) await claimRange(store.read, revive);
    await forget(store, removal, commonDir);
    return getWorktree(store.read, worktree.id);
  });
}

async function putBack(store: Store, { folder, gitDir, tip }: Removal, worktree: Worktree): Promise<void> {
  const { path, commonDir } = worktree;
  if (await lstat(path).catch(() => undefined))
    throw new MusterError('conflict', 'removal.occupied', { folder: path });
  if (!existsSync(join(folder, 'files'))) throw new MusterError('not-found', 'removal.lost', { folder });

  const ref = `refs/heads/${worktree.branch}`;
  const [now, checkout] = await Promise.all([resolveCommit(commonDir, ref), checkoutOf(commonDir, ref)]);
  let { branch } = worktree;
  // A branch that has moved on, or is in use, is left as it is.
  if (tip && (now !== tip || (checkout && checkout !== path))) {
    branch = freeBranchName(branch, (await readBranches(commonDir)).names);
    await createBranch(commonDir, branch, tip);
    const head = join(folder, 'git', 'HEAD');
    if ((await readFile(head, 'utf8')).trim() === `ref: ${ref}`)
      await writeFile(head, `ref: refs/heads/${branch}\n`);
    await store.write((tx) => tx.update('worktrees', worktree.id, { branch, ownsBranch: true }));
  }

  await cp(join(folder, 'git'), gitDir, AS_IT_IS);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await rename(join(folder, 'files'), path);
}

/** Deletes a saved worktree for good. Its branch stays. */
export function discardRemoval(store: Store, id: string): Promise<void> {
  const { commonDir } = getWorktree(store.read, getRemoval(store.read, id).worktreeId);
  return withRepositoryLock(store, commonDir, () => forget(store, getRemoval(store.read, id), commonDir));
}

async function forget(store: Store, { id, folder }: Removal, commonDir: string): Promise<void> {
  if (existsSync(folder)) await erase(folder);
  await store.write((tx) => tx.run('DELETE FROM removals WHERE id = ?', id));
  if (existsSync(commonDir)) await git(commonDir, ['update-ref', '-d', refOf(id)]);
}

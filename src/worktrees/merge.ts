import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { type MessageKey, MusterError } from '../protocol/errors';
import { checkoutOf, shortName } from './branches';
import { changesBetween } from './changes';
import { commitAsUser } from './commits';
import { asInput, entries, git, gitFailure, isAncestor, tryGit } from './git';
import { isBlocked, onDisk, shownPath, statOf } from './raw-paths';
import type { Worktree } from './records';
import { compareWithBase, readWork, requireGitDir, type Work } from './work';

const NAMED_FILES = 5;

export function conflictIn(key: MessageKey, files: string[], params = {}): MusterError {
  const named = files.length > NAMED_FILES ? [...files.slice(0, NAMED_FILES), '…'] : files;
  return new MusterError('conflict', key, { ...params, files: named }, { files });
}

/** The work that is about to be committed. It is refused if it is not what was reviewed, or is half done. */
export async function readFinishedWork(worktree: Worktree, reviewed?: string): Promise<Work> {
  const gitDir = await requireGitDir(worktree);
  const unmerged = entries(await git(worktree.path, ['ls-files', '-z', '--unmerged']));
  const underWay = ['rebase-merge', 'rebase-apply', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'BISECT_LOG'];
  if (unmerged.length > 0 || underWay.some((name) => existsSync(join(gitDir, name)))) {
    throw new MusterError('conflict', 'merge.halfDone');
  }

  const work = await readWork(worktree);
  if (reviewed !== undefined && reviewed !== work.tree) throw new MusterError('conflict', 'merge.changed');
  return work;
}

/** The work as a commit that a branch may have. */
export const commitOf = async ({ path }: Worktree, work: Work, message: string) =>
  work.commit === work.head ? work.commit : commitAsUser(path, work.tree, [work.head, work.merging], message);

/** Puts that commit on the worktree's branch. No file changes. */
export async function advanceTo({ path }: Worktree, { head }: Work, commit: string): Promise<void> {
  if (commit === head) return;
  await git(path, ['update-ref', '-m', 'commit: by Muster', 'HEAD', commit, head ?? '']);
  await git(path, ['reset', '--quiet', '--mixed']);
}

async function tryAgainstBase(worktree: Worktree, work: Work) {
  const { tip, trial, fork } = await compareWithBase(worktree, work.commit);
  const base = shortName(worktree.base);
  if (!tip || !trial) throw new MusterError('conflict', 'merge.baseGone', { base });
  if (!trial.clean) throw conflictIn('merge.conflict', trial.conflicts, { base });
  return { tip, tree: trial.tree, fork };
}

/** Makes the whole merge in memory, and only then moves the base. Returns its commit, and the work's. */
export async function mergeIntoBase(worktree: Worktree, work: Work, message: string, squash: boolean) {
  const { path, commonDir, base } = worktree;
  if (!base.startsWith('refs/heads/'))
    throw new MusterError('conflict', 'merge.noBranch', { base: shortName(base) });

  const { tip, tree } = await tryAgainstBase(worktree, work);
  const adds = tree !== (await git(path, ['rev-parse', `${tip}^{tree}`]));
  if (!adds) throw new MusterError('conflict', 'merge.nothing', { base: shortName(base) }, { files: [] });

  const own = await commitOf(worktree, work, message);
  const commit = await commitAsUser(path, tree, squash ? [tip] : [tip, own], message);
  const checkout = await checkoutOf(commonDir, base);
  if (checkout) await fastForward(checkout, tip, commit);
  // Unlike `update-ref`, this refuses a branch that is being rebased.
  else
    await git(commonDir, [
      'fetch',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '.',
      `${commit}:${base}`,
    ]);
  return { commit, own };
}

/** Commits the work, and merges the base into it. On a conflict nothing changes. */
export async function updateFromBase(worktree: Worktree, work: Work, message: string): Promise<string> {
  const { tip, tree } = await tryAgainstBase(worktree, work);
  const { path } = worktree;
  if (work.head && (await isAncestor(path, tip, work.head))) return work.head;

  const own = await commitOf(worktree, work, message);
  const title = `Merge ${shortName(worktree.base)} into ${worktree.branch}`;
  const commit = (await isAncestor(path, own, tip)) ? tip : await commitAsUser(path, tree, [own, tip], title);
  await advanceTo(worktree, work, own);
  await fastForward(path, own, commit);
  return commit;
}

/** Moves a checkout forward wholly, or not at all. */
async function fastForward(root: string, from: string, to: string): Promise<void> {
  const [changes, status] = await Promise.all([
    changesBetween(root, from, to, { bytes: true }),
    git(root, ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '-uno'], {
      bytes: true,
    }),
  ]);
  const dirty = new Set(entries(status).map((line) => line.slice(3)));
  const leaving = new Set(changes.filter(({ status }) => status === 'deleted').map(({ path }) => path));
  const inTheWay: string[] = [];
  for (const { path, status } of changes) {
    if (dirty.has(path) || (status === 'added' && (await isBlocked(root, path, leaving))))
      inTheWay.push(path);
  }
  if (inTheWay.length > 0) throw conflictIn('merge.inTheWay', inTheWay.map(shownPath), { folder: root });

  const stamps = () => Promise.all(changes.map(async ({ path }) => (await statOf(root, path))?.ctimeMs));
  const before = await stamps();
  const flags = [
    '--ff-only',
    '--no-squash',
    '--no-autostash',
    '--no-overwrite-ignore',
    '--no-verify-signatures',
  ];
  const result = await tryGit(root, ['merge', ...flags, to]);
  if (result.code === 0) return;

  // git stops where it is when a filter fails or the ref is locked, so what it has written is put back.
  if ((await git(root, ['rev-parse', 'HEAD'])) === from) {
    const after = await stamps();
    const touched = changes.filter((_, index) => before[index] !== after[index]);
    const added = touched.filter(({ status }) => status === 'added');
    const onPaths = (args: string[], some: typeof changes) =>
      some.length > 0 &&
      tryGit(root, ['--literal-pathspecs', ...args, '--pathspec-from-file=-', '--pathspec-file-nul'], {
        bytes: true,
        input: asInput(some.map(({ path }) => path)),
      });

    // The user may have saved one of them while git worked, so none is put back without a copy.
    const folder = await mkdtemp(join(await git(root, ['rev-parse', '--absolute-git-dir']), 'muster-merge-'));
    for (const { path } of touched) {
      if (!(await statOf(root, path))?.isFile()) continue;
      await mkdir(onDisk(folder, posix.dirname(path)), { recursive: true });
      await copyFile(onDisk(root, path), onDisk(folder, path));
    }

    for (const { path } of added) await rm(onDisk(root, path), { force: true }).catch(() => {});
    await onPaths(['reset', '--quiet', from], touched);
    await onPaths(
      ['restore', '--worktree'],
      touched.filter((change) => !added.includes(change)),
    );
    if (touched.length > 0)
      throw new MusterError('git-failed', 'merge.rolledBack', { ...gitFailure(result).params, folder });
    await rm(folder, { recursive: true });
  }
  throw gitFailure(result);
}

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Loss } from '../protocol/worktrees';
import { isUnchangedCopy } from './furnish';
import { entries, git, resolveCommit } from './git';
import { baseCommits, integrationOf } from './integration';
import type { Worktree } from './records';

/** Ignored folders that an install or a build brings back. */
const REBUILDABLE = new Set([
  ...['node_modules', 'bower_components', '.pnpm-store', '.venv', 'venv', '.tox', 'vendor', 'Pods'],
  ...['dist', 'build', 'out', 'target', 'obj', 'coverage', '.next', '.nuxt', '.svelte-kit', '.turbo'],
  ...['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.gradle', '.parcel-cache'],
]);

const OPERATIONS = [
  ...['rebase-merge', 'rebase-apply', 'sequencer', 'locked', 'index.lock'],
  ...['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'BISECT_LOG'],
];

/** Names something that removing the worktree would lose. It throws if a check cannot run. */
export async function findLoss(worktree: Worktree, gitDir: string): Promise<Loss | undefined> {
  if (OPERATIONS.some((name) => existsSync(join(gitDir, name)))) return 'operation';
  if (existsSync(join(gitDir, 'modules'))) return 'history';
  return (await findLostFiles(worktree)) ?? (await findLostCommits(worktree, gitDir));
}

async function listFiles(path: string) {
  const [status, index] = await Promise.all([
    git(path, [
      ...['--no-optional-locks', 'status', '--porcelain', '--no-renames', '-z'],
      ...['--untracked-files=normal', '--ignored=matching', '--ignore-submodules=none'],
    ]),
    git(path, ['ls-files', '-z', '-v', '--stage']),
  ]);
  const tracked = entries(index).map((line) => ({ line, file: line.slice(line.indexOf('\t') + 1) }));
  // A `build` folder with tracked files in it is source, whatever it is called.
  const isSource = (folder: string) => tracked.some(({ file }) => file.startsWith(`${folder}/`));
  return { reported: entries(status), tracked, isSource };
}

async function findLostFiles(worktree: Worktree): Promise<Loss | undefined> {
  const { path } = worktree;
  const { reported, tracked, isSource } = await listFiles(path);
  if (reported.some((line) => !line.startsWith('!! '))) return 'changes';

  for (const { line, file } of tracked) {
    // git does not look at a file marked assume-unchanged or skip-worktree, nor into an empty submodule.
    if (line[0] !== 'H' && existsSync(join(path, file))) return 'changes';
    if (line.startsWith('H 160000') && (await readdir(join(path, file))).length > 0) return 'history';
  }

  const folders = new Set<string | undefined>();
  for (const file of reported.map((line) => line.slice(3))) {
    const folder = rebuildableFolderOf(file);
    if (folder || !(await isUnchangedCopy(worktree, file))) folders.add(folder);
  }
  for (const folder of folders) {
    if (!folder || isSource(folder)) return 'ignored';
    if (await holdsRepository(join(path, folder))) return 'history';
  }
  return undefined;
}

/** The ignored folders that an install or a build brings back, and that hold no repository. */
export async function findRebuildable(path: string): Promise<string[]> {
  const { reported, isSource } = await listFiles(path);
  const found: string[] = [];
  for (const file of reported.flatMap((line) => (line.startsWith('!! ') ? [line.slice(3)] : []))) {
    const folder = rebuildableFolderOf(file);
    // A `build` folder that is not ignored as a whole may be new source.
    if (!folder || file !== `${folder}/` || isSource(folder) || !existsSync(join(path, file))) continue;
    if (!(await holdsRepository(join(path, file)))) found.push(file);
  }
  return found;
}

function rebuildableFolderOf(file: string): string | undefined {
  const folders = file.split('/').slice(0, -1);
  const depth = folders.findLastIndex((name) => REBUILDABLE.has(name));
  return depth === -1 ? undefined : folders.slice(0, depth + 1).join('/');
}

async function holdsRepository(folder: string): Promise<boolean> {
  const children = await readdir(folder, { withFileTypes: true });
  const names = children.map(({ name }) => name);
  if (names.includes('.git') || ['HEAD', 'objects', 'refs'].every((name) => names.includes(name)))
    return true;

  const found = await Promise.all(
    children.filter((child) => child.isDirectory()).map(({ name }) => holdsRepository(join(folder, name))),
  );
  return found.includes(true);
}

async function findLostCommits({ path, branch, base }: Worktree, gitDir: string): Promise<Loss | undefined> {
  const [bases, head, tip, ownRefs] = await Promise.all([
    baseCommits(path, base),
    resolveCommit(path, 'HEAD'),
    resolveCommit(path, `refs/heads/${branch}`),
    existsSync(join(gitDir, 'refs')) ? git(path, ['for-each-ref', 'refs/worktree', 'refs/bisect']) : '',
  ]);
  if (ownRefs) return 'history';

  for (const commit of new Set([head, tip, ...(head ? await commitsLeftBehind(path) : [])])) {
    if (commit && (await integrationOf(path, commit, bases)) === 'unmerged') return 'commits';
  }
  return undefined;
}

/** Commits made on a detached HEAD and then left, which only this worktree's reflog still knows. */
async function commitsLeftBehind(path: string): Promise<string[]> {
  const reflog = (await git(path, ['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--'])).split('\n');
  const left = new Set(
    reflog.flatMap((line) => /^\w+ checkout: moving from ([0-9a-f]{40,}) /.exec(line)?.[1] ?? []),
  );

  const orphans: string[] = [];
  for (const commit of left) {
    if (!(await git(path, ['for-each-ref', '--count=1', '--contains', commit]))) orphans.push(commit);
  }
  return orphans;
}

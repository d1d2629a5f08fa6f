import type { Change } from '../protocol/worktrees';
import { askGit, entries, git } from './git';
import type { Worktree } from './records';
import type { GitOptions } from './run-git';

/** What differs from where the worktree left its base, uncommitted and untracked files included. */
export async function listChanges({
  path,
  base,
}: Pick<Worktree, 'path' | 'base'>): Promise<{ fork: string; changes: Change[] }> {
  const fork = (await askGit(path, ['merge-base', base, 'HEAD'])) ?? 'HEAD';
  const [tracked, untracked] = await Promise.all([
    git(path, ['--no-optional-locks', 'diff', '--name-status', '--no-renames', '-z', fork, '--']),
    git(path, ['ls-files', '--others', '--exclude-standard', '-z']),
  ]);

  const added = entries(untracked).map((file): Change => ({ path: file, status: 'added' }));
  return { fork, changes: [...parseChanges(tracked), ...added] };
}

const parseChanges = (output: string) =>
  [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(
    ([, letter, path = '']): Change => ({
      path,
      status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
    }),
  );

const diffTree = (cwd: string, format: string, from: string, to: string, options?: GitOptions) =>
  git(cwd, ['diff-tree', '-r', '-z', '--no-renames', format, from, to], options);

export const changesBetween = async (cwd: string, from: string, to: string, options?: GitOptions) =>
  parseChanges(await diffTree(cwd, '--name-status', from, to, options));

export async function countChanges(cwd: string, from: string, to: string) {
  const lines = entries(await diffTree(cwd, '--numstat', from, to));
  // A binary file has a dash for each count.
  const total = (column: number) =>
    lines.reduce((sum, line) => sum + (Number(line.split('\t')[column]) || 0), 0);
  return { changedFiles: lines.length, addedLines: total(0), deletedLines: total(1) };
}

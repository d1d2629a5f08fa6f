import { askGit, git } from './git';
import type { Worktree } from './records';

export type Change = { path: string; status: 'added' | 'deleted' | 'modified' };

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

  const changes = [...tracked.matchAll(/(\w)\0([^\0]+)\0/g)].map(
    ([, letter, file = '']): Change => ({
      path: file,
      status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
    }),
  );
  const added = untracked
    .split('\0')
    .filter(Boolean)
    .map((file): Change => ({ path: file, status: 'added' }));
  return { fork, changes: [...changes, ...added] };
}

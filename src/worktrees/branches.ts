import { MusterError } from '../protocol/errors';
import { git, tryGit } from './git';

export async function checkBranchName(cwd: string, branch: string): Promise<void> {
  const { code } = await tryGit(cwd, ['check-ref-format', '--normalize', `refs/heads/${branch}`]);
  if (code !== 0 || /^[-/]|\/\/|^(HEAD|@)$/.test(branch)) {
    throw new MusterError('invalid', 'git.badBranch', { branch }, { field: 'branch' });
  }
}

/** The wanted name or one like it that is free, on a disk that ignores case too. */
export async function freeBranchName(cwd: string, wanted: string): Promise<string> {
  const [refs, worktrees] = await Promise.all([
    git(cwd, ['for-each-ref', '--format=%(refname)', 'refs/heads']),
    // A branch with no commit yet has no ref, and shows only here.
    git(cwd, ['worktree', 'list', '--porcelain']),
  ]);
  const taken = [...`${refs}\n${worktrees}`.matchAll(/^(?:branch )?refs\/heads\/(.+)$/gm)].map(
    ([, name = '']) => name.toLowerCase(),
  );

  // With a branch `muster`, git can make no `muster/fix`.
  const stem = taken.some((name) => wanted.toLowerCase().startsWith(`${name}/`))
    ? wanted.replaceAll('/', '-')
    : wanted;

  for (let count = 1; ; count += 1) {
    const candidate = count === 1 ? stem : `${stem}-${count}`;
    const folded = candidate.toLowerCase();
    if (!taken.some((name) => name === folded || name.startsWith(`${folded}/`))) return candidate;
  }
}

export async function renameBranch(cwd: string, from: string, to: string): Promise<void> {
  await checkBranchName(cwd, to);
  await git(cwd, ['branch', '--move', from, to]);
}

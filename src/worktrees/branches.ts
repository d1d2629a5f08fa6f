import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError } from '../protocol/errors';
import { entries, git, tryGit } from './git';

export async function checkBranchName(cwd: string, branch: string): Promise<void> {
  // Muster's own names are of this kind, and creation is quicker for each git that it does not start.
  if (/^muster\/[a-z0-9][a-z0-9-]*$/.test(branch)) return;

  const { code } = await tryGit(cwd, ['check-ref-format', '--normalize', `refs/heads/${branch}`]);
  if (code !== 0 || /^[-/]|\/\/|^(HEAD|@)$/.test(branch)) {
    throw new MusterError('invalid', 'git.badBranch', { branch }, { field: 'branch' });
  }
}

/** The names of the local branches, and the one that is checked out here if that has a commit. */
export async function readBranches(cwd: string) {
  const format = '--format=%(if)%(HEAD)%(then)%(objectname)%(end) %(refname:lstrip=2)';
  const rows = (await git(cwd, ['for-each-ref', format, 'refs/heads']))
    .split('\n')
    .map((row) => row.split(' '));
  const [commit, name] = rows.find(([commit]) => commit) ?? [];
  return {
    names: rows.map(([, name = '']) => name),
    checkedOut: commit ? { base: `refs/heads/${name}`, commit } : undefined,
  };
}

/** The wanted name or one like it that is free, on a disk that ignores case too. */
export function freeBranchName(wanted: string, names: string[]): string {
  const taken = names.map((name) => name.toLowerCase());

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

/** The folder in which a branch is checked out, unless that folder is gone. */
export async function checkoutOf(cwd: string, ref: string): Promise<string | undefined> {
  const lines = entries(await git(cwd, ['worktree', 'list', '--porcelain', '-z']));
  const folderAt = (at: number) =>
    lines.findLast((line, index) => index < at && line.startsWith('worktree '));
  return lines
    .flatMap((line, at) => (line === `branch ${ref}` ? (folderAt(at)?.slice('worktree '.length) ?? []) : []))
    .find((folder) => existsSync(join(folder, '.git')));
}

/** Fails if the branch exists. */
export const createBranch = (cwd: string, branch: string, commit: string) =>
  git(cwd, ['update-ref', '-m', 'branch: Created by Muster', `refs/heads/${branch}`, commit, '']);

export const shortName = (ref: string) => ref.replace(/^refs\/(heads|remotes|tags)\//, '');

/** Local and remote branches, the latest first. */
export async function listBranches(cwd: string) {
  const format =
    '--format=%(refname) %(if)%(symref)%(then)link%(else)%(if)%(worktreepath)%(then)used%(end)%(end)';
  const refs = await git(cwd, [
    'for-each-ref',
    '--sort=-committerdate',
    format,
    'refs/heads',
    'refs/remotes',
  ]);
  return refs
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([ref, mark]) => ref && mark !== 'link')
    .map(([ref = '', mark]) => ({ name: shortName(ref), free: ref.startsWith('refs/heads/') && !mark }));
}

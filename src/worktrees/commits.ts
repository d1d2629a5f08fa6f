import { askGit, entries, git, gitFailure, tryGit } from './git';
import type { GitOptions } from './run-git';

const MUSTER = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Muster'],
    [`GIT_${role}_EMAIL`, 'muster@localhost'],
  ]),
);

const asParents = (parents: (string | undefined)[]) =>
  parents.flatMap((parent) => (parent ? ['-p', parent] : []));

export const emptyTree = (cwd: string) => git(cwd, ['hash-object', '-w', '-t', 'tree', '/dev/null']);

/** A commit for Muster's own use. */
export const commitTree = (cwd: string, tree: string, parents: (string | undefined)[]) =>
  git(cwd, ['commit-tree', '--no-gpg-sign', '-m', 'Saved by Muster', ...asParents(parents), tree], {
    env: MUSTER,
  });

/** A commit for a branch: in the user's name if git knows it, and signed if they sign. */
export async function commitAsUser(
  cwd: string,
  tree: string,
  parents: (string | undefined)[],
  message: string,
) {
  const [identity, signs] = await Promise.all([
    tryGit(cwd, ['var', 'GIT_COMMITTER_IDENT']),
    askGit(cwd, ['config', '--type=bool', 'commit.gpgSign']),
  ]);
  const args = ['commit-tree', ...(signs === 'true' ? ['-S'] : []), ...asParents(parents), tree];
  return git(cwd, args, { input: `${message.trim()}\n`, env: identity.code === 0 ? undefined : MUSTER });
}

/** Merges in memory. No file, index or ref changes. */
export async function trialMerge(cwd: string, ours: string, theirs: string, options?: GitOptions) {
  const args = [
    'merge-tree',
    '--write-tree',
    '--allow-unrelated-histories',
    '--name-only',
    '--no-messages',
    '-z',
  ];
  const result = await tryGit(cwd, [...args, ours, theirs], options);
  const [tree, ...conflicts] = entries(result.stdout);
  if (result.code > 1 || !tree) throw gitFailure(result);
  return { tree, clean: result.code === 0, conflicts };
}

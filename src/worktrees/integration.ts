import { askGit, git, resolveCommit } from './git';

/** The commits of the base and of its upstream, as far as they exist. */
export async function baseCommits(cwd: string, base: string): Promise<string[]> {
  const upstream = base.startsWith('refs/')
    ? await git(cwd, ['for-each-ref', '--format=%(refname) %(upstream)', base])
    : '';
  const names = upstream.startsWith(`${base} `) ? upstream.split(' ').filter(Boolean) : [base];
  const commits = await Promise.all(names.map((name) => resolveCommit(cwd, name)));
  return commits.filter((commit) => commit !== undefined);
}

export type Integration = 'contained' | 'squashed' | 'unmerged';

/** How the work of `commit` has reached any of `bases`. */
export async function integrationOf(cwd: string, commit: string, bases: string[]): Promise<Integration> {
  let found: Integration = 'unmerged';
  for (const base of bases) {
    const fork = await askGit(cwd, ['merge-base', commit, base]);
    if (fork === commit) return 'contained';
    if (!fork) continue;

    const trees = await git(cwd, ['rev-parse', `${base}^{tree}`, `${commit}^{tree}`, `${fork}^{tree}`]);
    const [baseTree, ownTree, forkTree] = trees.split('\n');
    // Commits that cancel each other out would also merge to nothing, though no base has them.
    if (ownTree === forkTree) continue;
    if ((await askGit(cwd, ['merge-tree', '--write-tree', base, commit])) === baseTree) found = 'squashed';
  }
  return found;
}

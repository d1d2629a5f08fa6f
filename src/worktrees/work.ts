import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { MusterError } from '../protocol/errors';
import { commitTree, emptyTree, trialMerge } from './commits';
import { asInput, askGit, entries, git, isAncestor, resolveCommit } from './git';
import { probeWorktree } from './probe';
import { shownPath } from './raw-paths';
import type { Worktree } from './records';

/** All of a worktree's work, as `git add --all` and a commit would make it. */
export type Work = {
  tree: string;
  /** HEAD, or a commit of Muster's on top of it that no branch has. */
  commit: string;
  head: string | undefined;
  /** The other side of a merge that is under way. */
  merging: string | undefined;
  skipped: string[];
};

export async function requireGitDir(worktree: Worktree): Promise<string> {
  const gitDir = worktree.removedAt ? undefined : await probeWorktree(worktree);
  if (!gitDir) throw new MusterError('not-found', 'worktree.gone');
  return gitDir;
}

/** Works on a copy of the index, so the agent's own git never meets a lock. */
export async function readWork(worktree: Worktree): Promise<Work> {
  const { path } = worktree;
  const gitDir = await requireGitDir(worktree);
  const [index, copy] = [join(gitDir, 'index'), join(gitDir, `muster-index-${randomUUID()}`)];
  const options = { env: { GIT_INDEX_FILE: copy }, bytes: true };

  try {
    if (existsSync(index)) {
      // git tells by the index's own time which entries it cannot trust.
      const { mtime } = await stat(index);
      await copyFile(index, copy);
      await utimes(copy, mtime, Math.floor(mtime.getTime() / 1000));
    }
    const [head, merging] = await Promise.all([
      resolveCommit(path, 'HEAD'),
      existsSync(join(gitDir, 'MERGE_HEAD')) ? resolveCommit(path, 'MERGE_HEAD') : undefined,
    ]);
    await git(path, ['add', '--update'], options);

    const others = entries(await git(path, ['ls-files', '-z', '--others', '--exclude-standard'], options));
    const input = asInput(others.filter((file) => !file.endsWith('/')));
    if (input)
      await git(path, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
        ...options,
        input,
      });

    const [tree, headTree] = await Promise.all([
      git(path, ['write-tree'], options),
      head && git(path, ['rev-parse', `${head}^{tree}`]),
    ]);
    const commit =
      head && tree === headTree && !merging ? head : await commitTree(path, tree, [head, merging]);
    return {
      tree,
      commit,
      head,
      merging,
      skipped: others.filter((file) => file.endsWith('/')).map(shownPath),
    };
  } finally {
    await rm(copy, { force: true });
  }
}

/** Sets a commit of the worktree against its base as it is now. */
export async function compareWithBase(worktree: Worktree, commit: string) {
  const { commonDir } = worktree;
  const tip = await resolveCommit(commonDir, worktree.base);
  const base = tip && (await withSquashed(worktree, tip));
  const [fork, trial] = base
    ? await Promise.all([
        askGit(commonDir, ['merge-base', base, commit]),
        trialMerge(commonDir, base, commit),
      ])
    : [];
  return { tip, trial, fork: fork ?? (await emptyTree(commonDir)) };
}

/** git does not remember a squash, and would offer the same changes again, or find conflicts with them. */
async function withSquashed({ commonDir, squashedFrom, squashedAs }: Worktree, tip: string): Promise<string> {
  const applies =
    squashedFrom && squashedAs && (await isAncestor(commonDir, squashedAs, tip).catch(() => false));
  if (!applies || !(await resolveCommit(commonDir, squashedFrom))) return tip;
  return commitTree(commonDir, `${tip}^{tree}`, [tip, squashedFrom]);
}

import { readFile, realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Worktree } from './records';

const ABSENT = ['ENOENT', 'ENOTDIR', 'EISDIR'];

/**
 * Returns the worktree's own git directory, if the folder is there and still this repository's.
 * A folder that cannot be read is an error, since that is no proof that it is gone.
 */
export async function probeWorktree({
  path,
  commonDir,
}: Pick<Worktree, 'path' | 'commonDir'>): Promise<string | undefined> {
  try {
    const link = /^gitdir: (.+)/.exec(await readFile(join(path, '.git'), 'utf8'))?.[1];
    if (!link) return undefined;

    const gitDir = await realpath(resolve(path, link));
    const linkBack = resolve(gitDir, (await readFile(join(gitDir, 'gitdir'), 'utf8')).trimEnd());
    const isOurs = dirname(gitDir) === join(commonDir, 'worktrees');
    return isOurs && (await realpath(dirname(linkBack))) === (await realpath(path)) ? gitDir : undefined;
  } catch (error) {
    if (ABSENT.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Agent } from '../protocol/agents';
import { findRepository } from './repository';

/** The agent's own copy of a file in any checkout of its project. A file that it does not have keeps its path. */
export async function pathFor({ project, worktree }: Agent, file: string): Promise<string> {
  const repository = worktree ? await findRepository(dirname(file)).catch(() => undefined) : undefined;
  if (!worktree || repository?.project !== project) return file;

  const own = join(worktree.path, repository.prefix, basename(file));
  return existsSync(own) ? own : file;
}

/** The `muster.home` that a worktree was made in, whatever the setting says by now. */
export const homeOf = (worktreePath: string) => join(worktreePath, '..', '..', '..');

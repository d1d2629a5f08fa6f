import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../processes/command';
import { userHome } from '../../processes/environment';
import { findRepository, rootOf } from '../../worktrees/repository';

const State = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.boolean().optional() })),
});

/**
 * Without a terminal, Claude Code runs a project's hooks and servers whether or not the user trusts it.
 * A job must not get more than a terminal would, so it leaves an untrusted project's settings out.
 */
export async function argsForTrust(cwd: string, env: Environment): Promise<string[]> {
  const path = join(env.CLAUDE_CONFIG_DIR || userHome(env), '.claude.json');
  const projects =
    State.safeParse(
      await readFile(path, 'utf8')
        .then(JSON.parse)
        .catch(() => undefined),
    ).data?.projects ?? {};

  const isTrusted = (folder: string) => keysOf(folder).some((key) => projects[key]?.hasTrustDialogAccepted);
  return (await foldersThatDecide(cwd)).some(isTrusted) ? [] : ['--setting-sources', 'user'];
}

/** A folder has the trust of those around it, but a repository has only its own, which its worktrees share. */
async function foldersThatDecide(cwd: string): Promise<string[]> {
  const real = await realpath(cwd);
  const repository = await findRepository(real);
  const top = repository && rootOf(real, repository);
  const upFrom = (folder: string): string[] =>
    folder === top || folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
  return [cwd, ...upFrom(real), ...(repository ? [repository.project] : [])];
}

/** On Windows, a key has its drive letter as whoever started Claude Code wrote it. */
function keysOf(folder: string): string[] {
  const key = folder.replaceAll('\\', '/');
  return [key, key.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())];
}

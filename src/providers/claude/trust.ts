import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../processes/command';
import { userHome } from '../../processes/environment';
import { projectOf } from '../../worktrees/repository';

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

  const isTrusted = (folder: string): boolean =>
    projects[folder.replaceAll('\\', '/')]?.hasTrustDialogAccepted ||
    (dirname(folder) !== folder && isTrusted(dirname(folder)));
  return isTrusted(cwd) || isTrusted(await projectOf(cwd)) ? [] : ['--setting-sources', 'user'];
}

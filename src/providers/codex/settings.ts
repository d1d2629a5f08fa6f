import { realpath } from 'node:fs/promises';
import { MusterError } from '../../protocol/errors';
import { findRepository, rootOf } from '../../worktrees/repository';
import type { LaunchContext } from '../provider';
import { asArguments, type SortedArguments, setting } from './arguments';
import { queryServer } from './query';

type Config = {
  developer_instructions: string | null;
  projects?: Record<string, { trust_level?: string | null } | undefined> | null;
  sandbox_mode: string | null;
  approval_policy: unknown;
  approvals_reviewer: string | null;
};

type Hook = { key: string; command?: string; currentHash: string };

/** All the settings of a run or a job, as arguments, and the user's own as Codex reads them. */
export async function gatherSettings(context: LaunchContext, profile: SortedArguments) {
  // The relay needs Unix sockets, and the hook below a POSIX shell, without which a job would lose its instructions.
  if (process.platform === 'win32') throw new MusterError('launch-failed', 'codex.needsUnixSockets');

  const { command, cwd, env, instructions } = context;
  const own = [...profile.permissions, ...profile.settings];

  // This hook fires at each start, resume and compaction. With no limit, a long memory is not cut short.
  const print = `cat '${instructions.path.replaceAll("'", `'\\''`)}'`;
  const hook = setting('hooks.SessionStart', [
    { hooks: [{ type: 'command', command: print, additionalContextLimit: 0 }] },
  ]);

  const [{ config }, { data }] = await queryServer(
    { command, cwd, env, args: asArguments([...own, hook]) },
    (request) =>
      Promise.all([
        request<{ config: Config }>('config/read', { cwd }),
        request<{ data: { hooks: Hook[] }[] }>('hooks/list', { cwds: [cwd] }),
      ]),
  );
  const listed = data[0]?.hooks.find((each) => each.command === print);
  const trust = await trustOf(cwd, config);

  const settings = [
    ...own,
    ...(listed
      ? [hook, setting('hooks.state', { [listed.key]: { trusted_hash: listed.currentHash } })]
      : [withoutHooks(config, instructions.text)]),
    ...(trust ? [setting('projects', { [cwd]: { trust_level: trust } })] : []),
    setting('mcp_servers.muster', {
      url: `${env.MUSTER_URL}/mcp`,
      bearer_token_env_var: 'MUSTER_TOKEN',
      default_tools_approval_mode: 'approve',
      // Otherwise the first prompt may not wait for the tools, and they hide behind a search.
      required: true,
      omit_tools_from: ['deferred'],
    }),
    // Codex saves its shell's environment in a file that other users can read.
    setting('shell_environment_policy.set.MUSTER_TOKEN', ''),
  ];
  return { args: asArguments(settings), config, trusted: trust === 'trusted' };
}

/** Where hooks are turned off, this is the only way in, though a conversation keeps what it began with. */
function withoutHooks(config: Config, text: string): string {
  return setting(
    'developer_instructions',
    [config.developer_instructions, text].filter(Boolean).join('\n\n'),
  );
}

/**
 * The user's decision on the folder, its checkout or its repository. Codex goes by the same rule by
 * itself, but with `--remote` it knows only of the folder, and would ask again in each worktree.
 */
async function trustOf(cwd: string, { projects }: Config): Promise<string | undefined> {
  const real = await realpath(cwd);
  const repository = await findRepository(real);
  const around = repository ? [rootOf(real, repository), repository.project] : [];
  return [cwd, real, ...around].map((folder) => projects?.[folder]?.trust_level).find(Boolean) ?? undefined;
}

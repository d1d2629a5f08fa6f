import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../processes/command';
import { userHome } from '../../processes/environment';
import { installBridge } from '../install';
import type { Launch, LaunchContext, Provider } from '../provider';
import { findConversations } from './conversations';
import { summarizeJob } from './job';
import { observeStartup, prepareResume } from './sessions';
import { argsForTrust } from './trust';

const WITHOUT_TERMINAL = ['--print', '--output-format', 'stream-json', '--verbose'];

const configFolder = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(userHome(env), '.claude');

/** Claude Code, with a mod of Muster's inside it for events and prompts. */
export const claude: Provider = {
  id: 'claude',
  command: 'claude',
  requires: { version: '2.1.358', package: '@anthropic-ai/claude-code' },
  abilities: { steer: true, approvals: true, jobApprovals: true, cost: true },
  delivery: () => 'bridge',
  prepareResume: (conversation, { env }) => prepareResume(conversation, configFolder(env)),
  launch: (context) => launch(context, []),
  observe: observeStartup,
  findConversations: (folders, { env }) => findConversations(folders, configFolder(env)),
  job: {
    async launch(context) {
      const { args } = await launch(context, [
        ...WITHOUT_TERMINAL,
        ...(await argsForTrust(context.cwd, context.env)),
      ]);
      // Its output names the conversation, once there is one to resume.
      return { args };
    },
    summarize: summarizeJob,
    runningTotals: ['cost'],
  },
};

async function launch(context: LaunchContext, mode: string[]): Promise<Launch> {
  const { profile, env, instructions, folder, shared, assets, resume } = context;
  const plugin = await installBridge(shared, join(assets, 'claude-mod.mjs'), 'hooks/register.mjs', {
    '.claude-plugin/plugin.json': { name: 'muster', description: 'Connects this session to Muster' },
    'hooks/hooks.json': { modules: ['./register.mjs'] },
  });

  const tools = join(folder, 'mcp.json');
  // Claude Code fills the token in from its environment. Without `alwaysLoad`, the tools hide behind a search.
  const headers = { Authorization: `Bearer \${MUSTER_TOKEN}` };
  const muster = { type: 'http', url: `${env.MUSTER_URL}/mcp`, alwaysLoad: true, headers };
  await writeFile(tools, JSON.stringify({ mcpServers: { muster } }));

  const sessionId = resume?.id ?? randomUUID();
  return {
    args: [
      ...profile.args,
      ...mode,
      ...[resume ? '--resume' : '--session-id', sessionId],
      ...['--plugin-dir', plugin],
      ...['--mcp-config', tools, '--allowedTools', 'mcp__muster'],
      ...['--append-system-prompt-file', instructions.path],
      // Otherwise a resumed conversation keeps the soul and memory that it began with.
      ...['--system-prompt-snapshot', 'off'],
    ],
    sessionId,
    link: { config: configFolder(env) },
  };
}

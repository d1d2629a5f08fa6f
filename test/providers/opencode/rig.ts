import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { cliPath } from '../../../scripts/lib/tools.mjs';
import { until, write } from '../../support/scratch';

export const configFolder = (userHome) => join(userHome, '.config', 'opencode');

/** A profile for the real OpenCode that talks only to the model at `modelUrl`. `config` adds to the user's. */
function scriptedOpenCode({ userHome, modelUrl }, config = {}) {
  const model = {
    tool_call: true,
    cost: { input: 3, output: 15 },
    limit: { context: 200_000, output: 8000 },
  };
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${modelUrl}/v1`, apiKey: 'scripted' },
    models: { model, free: { ...model, cost: { input: 0, output: 0 } } },
  };

  write(configFolder(userHome), {
    'opencode.json': JSON.stringify({
      // OpenCode writes this line into a file that lacks it.
      $schema: 'https://opencode.ai/config.json',
      enabled_providers: ['scripted'],
      provider: { scripted },
      model: 'scripted/model',
      permission: { '*': 'ask' },
      ...config,
    }),
    // With these it takes its plugin package for installed, and does not ask npm.
    'node_modules/.keep': '',
    'package-lock.json': JSON.stringify({
      packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
    }),
  });
  // It would download ripgrep. This one finds nothing.
  write(userHome, { '.cache/opencode/bin/rg': '#!/bin/sh\nexit 1\n' });
  chmodSync(join(userHome, '.cache/opencode/bin/rg'), 0o755);

  return {
    provider: 'opencode',
    command: cliPath('opencode'),
    args: [],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    },
  };
}

export const opencodeRig = {
  provider: 'opencode',
  profile: scriptedOpenCode,
  keys: { approve: '\r', newConversation: '/new', leave: '/exit' },
  approvalOnScreen: 'Permission required',

  /** It takes Escape twice. Sent together, the two would be read as one key. */
  async interrupt(pty, pid) {
    const shows = (text) =>
      until(
        () => pty.screen(pid).includes(text),
        () => pty.screen(pid),
      );
    await shows('esc interrupt');
    pty.type(pid, '\x1b');
    await shows('again to interrupt');
    pty.type(pid, '\x1b');
  },

  /** A new conversation has no id until its first prompt. */
  newConversationShown: ({ window, agent, world }) =>
    window.until(agent, () => world.pty.screen(agent.pid).includes('Ask anything')),
};

export const rigWith = (config) => ({ ...opencodeRig, profile: (world) => scriptedOpenCode(world, config) });

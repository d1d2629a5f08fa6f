import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliPath } from './tools.mjs';

const KEY = 'scripted-model-key00';

/** A profile for the real Claude Code that talks only to the model at `modelUrl`, with `config` for its files. */
export function scriptedClaude({ config, modelUrl, trusted }) {
  mkdirSync(config, { recursive: true });
  const path = join(config, '.claude.json');
  const state = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  // Claude Code writes a Windows path with forward slashes.
  const projects = Object.fromEntries(
    trusted.map((folder) => [folder.replaceAll('\\', '/'), { hasTrustDialogAccepted: true }]),
  );
  writeFileSync(
    path,
    JSON.stringify({
      ...state,
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY] },
      projects: { ...state.projects, ...projects },
    }),
  );

  return {
    provider: 'claude',
    command: cliPath('claude'),
    args: ['--permission-mode', 'manual'],
    env: {
      CLAUDE_CONFIG_DIR: config,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    },
  };
}

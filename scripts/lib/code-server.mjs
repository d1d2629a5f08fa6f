import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { condaProgram } from './conda.mjs';
import { fail } from './tools.mjs';

const { prefix, install } = condaProgram('code-server', '4.114.0');
const node = join(prefix, 'bin', 'node');
const entry = join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');

export function installCodeServer() {
  if (process.platform === 'win32') fail('VS Code is needed, and `code` is not on your PATH.');
  install();
}

/** `profile` holds the editor's settings and storage. Its own config file keeps the user's out of play. */
function profileArgs({ profile, extensions }, config = 'auth: none') {
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  const path = join(profile, 'code-server.yaml');
  writeFileSync(path, `${config}\n`, { mode: 0o600 });
  return [entry, '--config', path, '--user-data-dir', profile, '--extensions-dir', extensions];
}

export function installExtension(folders, vsix) {
  const args = [...profileArgs(folders), '--install-extension', vsix, '--force'];
  const { status, stdout, stderr } = spawnSync(node, args, { encoding: 'utf8', env: offline(process.env) });
  if (status !== 0) throw new Error(`code-server could not install ${vsix}:\n${stdout}${stderr}`);
}

const offline = (env) => ({ ...env, EXTENSIONS_GALLERY: '{}' });

/** Serves the editor on loopback, and resolves once it listens. Without a password, anyone on the machine can use it. */
export async function startCodeServer({ env, password, args = [], ...folders }) {
  const config = password ? `auth: password\npassword: "${password}"` : undefined;
  const { PORT, PASSWORD, HASHED_PASSWORD, CODE_SERVER_HOST, VSCODE_IPC_HOOK_CLI, ...inherited } = env;
  const server = spawn(
    node,
    [
      ...profileArgs(folders, config),
      ...['--bind-addr', '127.0.0.1:0', '--ignore-last-opened', ...args],
      ...[
        '--disable-telemetry',
        '--disable-update-check',
        '--disable-proxy',
        '--disable-getting-started-override',
      ],
    ],
    { env: offline(inherited), stdio: ['ignore', 'pipe', 'pipe'], detached: true },
  );

  let output = '';
  const exited = once(server, 'exit');
  const url = await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (data) => {
        output = (output + data).slice(-20_000);
        const address = /listening on (http:\S+?)\/?\s/.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    exited.then(() => reject(new Error(`code-server exited:\n${output}`)), reject);
  });

  return {
    url,
    exited,
    pid: server.pid,
    /** Signals the server, its extension hosts and its terminal host. */
    async stop(signal = 'SIGKILL') {
      if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, signal);
      await exited;
    },
  };
}

export function writeSettings(profile, settings) {
  // A server keeps machine-scoped settings apart from the user's.
  for (const scope of ['User', 'Machine']) {
    mkdirSync(join(profile, scope), { recursive: true, mode: 0o700 });
    const path = join(profile, scope, 'settings.json');
    const kept = existsSync(path) ? parse(readFileSync(path, 'utf8')) : {};
    writeFileSync(path, JSON.stringify({ ...kept, ...settings }, undefined, 2));
  }
}

export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  // Otherwise the server starts two shells every two seconds to look for ports.
  'remote.autoForwardPorts': false,
  'remote.autoForwardPortsSource': 'output',
};

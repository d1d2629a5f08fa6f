import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import spawn from 'cross-spawn';
import which from 'which';
import { installCodeServer, installExtension, startCodeServer } from './code-server.mjs';
import { fail } from './tools.mjs';
import { vsixPath } from './vsix.mjs';

const MAC_APP = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

function findDesktop() {
  const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const code = which.sync('code', { nothrow: true }) ?? (existsSync(MAC_APP) ? MAC_APP : undefined);
  // In a remote terminal, `code` only talks to the window that is already open.
  return hasScreen && code && !code.includes('remote-cli') ? code : undefined;
}

/** Opens `folder` with the packaged extension, and resolves when the editor is closed. */
export function openEditor(options) {
  const desktop = findDesktop();
  return desktop ? openDesktop(desktop, options) : openServer(options);
}

async function openDesktop(code, { folder, profile, extensions, env }) {
  const own = ['--user-data-dir', profile, '--extensions-dir', extensions];
  const install = spawn.sync(code, [...own, '--install-extension', vsixPath, '--force'], {
    stdio: 'inherit',
  });
  if (install.status !== 0) fail('VS Code could not install muster.vsix.');

  console.log(`Opening ${folder} in VS Code.`);
  await once(spawn(code, [...own, '--new-window', '--wait', folder], { env, stdio: 'inherit' }), 'exit');
}

async function openServer({ folder, env, trusted, ...folders }) {
  installCodeServer();
  installExtension(folders, vsixPath);

  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer({
    ...folders,
    env,
    password,
    args: trusted ? ['--disable-workspace-trust'] : [],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => server.stop('SIGTERM'));

  console.log(`\n  Open      ${server.url}/?folder=${encodeURIComponent(folder)}`);
  console.log(`  Password  ${password}\n\nPress Ctrl+C to stop.`);
  await server.exited;
}

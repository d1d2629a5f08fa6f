import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import which from 'which';
import { fail, run } from './tools.mjs';

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const others = ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome', chromium.executablePath()];
  return [...names.map((name) => which.sync(name, { nothrow: true })), ...others].find(
    (path) => path && existsSync(path),
  );
}

export function installChromium() {
  if (findChromium()) return;
  console.log('Installing Chromium');
  if (process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true })) {
    run('apt-get', ['update', '-qq']);
    run('apt-get', ['install', '-y', '-qq', 'chromium'], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  } else {
    run(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium']);
  }
  if (!findChromium()) fail('Chromium is needed, and could not be installed. Put `chromium` on your PATH.');
}

/** A browser that can reach nothing but loopback. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1'],
  });
}

// Takes desktop VS Code's arguments for extension tests, and runs them in the server's extension host.
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launchChromium } from '../../../scripts/lib/chromium.mjs';
import { afterTest, cleanUp, scratchFolder } from '../../support/scratch';
import { createMachine, installedExtensions } from '../support/machine';
import { argumentsProfile } from './profiles';

/** The suite marks its lines, to stand out from the editor's own log. */
const REPORT = 'report: ';

async function main() {
  const { values } = parseArgs({ strict: false });

  // A CLI that only a login shell's PATH leads to, as with nvm.
  const loginBin = scratchFolder();
  symlinkSync(process.execPath, join(loginBin, 'login-only'));
  const machine = await createMachine({
    loginPath: [loginBin],
    profiles: {
      arguments: argumentsProfile,
      login: { ...argumentsProfile, command: 'login-only' },
    },
  });
  machine.env.MUSTER_TEST_RESULT = process.env.MUSTER_TEST_RESULT;

  const { url } = await machine.serve();
  const browser = await launchChromium();
  afterTest(() => browser.close());
  const page = await browser.newPage();

  const { promise: exited, resolve } = withResolvers();
  await page.exposeFunction(
    'codeAutomationLog',
    (_type, [line]) => String(line).startsWith(REPORT) && console.log(line.slice(REPORT.length)),
  );
  await page.exposeFunction('codeAutomationExit', resolve);

  // The tests run against what was packaged, and not against the checkout.
  const extensions = installedExtensions();
  const packaged = join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('muster.muster')),
  );
  const remote = (path) => `vscode-remote://${new URL(url).host}${path}`;
  const payload = [
    ['extensionDevelopmentPath', remote(packaged)],
    ['extensionTestsPath', remote(values.extensionTestsPath)],
  ];
  await page.goto(
    `${url}/?${new URLSearchParams({ folder: machine.repo, payload: JSON.stringify(payload) })}`,
  );
  return exited;
}

function withResolvers() {
  let resolve;
  const promise = new Promise((done, fail) => {
    resolve = done;
    setTimeout(() => fail(new Error('the extension host gave no result')), 10 * 60_000).unref();
  });
  return { promise, resolve };
}

void main()
  .catch((error) => console.error(error) ?? 1)
  .then(async (code) => {
    await cleanUp();
    process.exit(code);
  });

import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { root } from '../../scripts/lib/tools.mjs';
import { afterTest, onFailure, PATIENCE_MS, read, until, write } from '../support/scratch';
import { shows } from './support/editor';
import { createMachine } from './support/machine';

const SYSTEMS = {
  linux: 'X11; Linux x86_64',
  windows: 'Windows NT 10.0; Win64; x64',
  mac: 'Macintosh; Intel Mac OS X 10_15_7',
};

/** The editor picks its keys by the browser's name for the system. The probe is not used, as it needs trust. */
async function openAs(browser, system, address) {
  const context = await browser.newContext({
    userAgent: `Mozilla/5.0 (${SYSTEMS[system]}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Safari/537.36`,
    permissions: ['clipboard-read', 'clipboard-write'],
    viewport: { width: 1200, height: 800 },
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  await page.goto(address);
  onFailure.push(() => screenshot(`failed-setup-${system}`));

  async function palette(title) {
    await page.keyboard.press('F1');
    await page.locator('.quick-input-widget input[type=text]').fill(`>${title}`);
    await page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first().click();
  }
  const screenshot = (name) => page.screenshot({ path: join(root, 'test-results', `${name}.png`) });
  return {
    page,
    palette,
    screenshot,
    icon: page.locator('.activitybar').getByRole('tab', { name: 'Muster' }),
  };
}

describe('setting up', () => {
  it('stays off until the folder is trusted, then says how to mend a store that will not open', async () => {
    const machine = await createMachine({
      rigs: [],
      profiles: { '<b>mine</b>': { command: 'mine', args: '--fast' } },
      settings: { 'security.workspace.trust.startupPrompt': 'always' },
    });
    const storage = join(machine.profile, 'User', 'globalStorage', 'muster.muster');
    write(storage, { store: 'A file is in the way.' });
    const [{ url }, browser] = await Promise.all([machine.serve([]), launchChromium()]);
    afterTest(() => browser.close());
    const { page, palette, icon, screenshot } = await openAs(
      browser,
      'linux',
      `${url}/?folder=${machine.repo}`,
    );

    await page.getByRole('button', { name: /No, I don't trust/ }).click();
    // The editor has read its extensions once it can list this one.
    await palette('Show Installed Extensions');
    await shows(page.locator('.extension-list-item .name'), 'Muster');
    const failure = page.locator('.notification-toast', { hasText: 'store cannot be read' });
    assert.deepEqual([await icon.count(), await failure.count(), existsSync(machine.home)], [0, 0, false]);

    await palette('Manage Workspace Trust');
    await page
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await failure.getByRole('button', { name: 'Check Setup' }).click();
    const report = page
      .frameLocator('iframe.webview.ready[src*="extensionId=muster.muster"]')
      .frameLocator('#active-frame');
    const finding = (state, subject) => report.locator(`li.${state}`, { hasText: subject });
    await shows(finding('problem', 'Store'), 'cannot be read or written: EEXIST');
    await shows(finding('good', 'git'), 'needs 2.38');
    await shows(finding('problem', '<b>mine</b>'), 'wrong at args');
    await screenshot('check-setup');

    rmSync(join(storage, 'store'));
    await report.getByRole('link', { name: 'Check Again' }).click();
    await shows(finding('problem', 'Store'), 'so reload the window');
    await finding('problem', '<b>mine</b>').getByRole('link', { name: 'Open the Setting' }).click();
    await shows(page.locator('.settings-editor'), 'How to start each CLI');
  });

  it('binds no key that the editor uses on Linux, Windows or macOS', async () => {
    const machine = await createMachine({ rigs: [] });
    const [{ url }, browser] = await Promise.all([machine.serve(), launchChromium()]);
    afterTest(() => browser.close());
    const { keybindings } = JSON.parse(read(root, 'package.json')).contributes;

    for (const system of Object.keys(SYSTEMS)) {
      const { page, palette, icon } = await openAs(browser, system, `${url}/?ew=true`);
      await icon.waitFor();
      await palette('Open Default Keyboard Shortcuts (JSON)');
      await page.locator('.view-line', { hasText: '"key"' }).first().click();
      await palette('Select All');
      await page.evaluate(() => navigator.clipboard.writeText(''));
      await page.evaluate(() => document.execCommand('copy'));
      const all = parse(await until(() => page.evaluate(() => navigator.clipboard.readText())));
      await page.context().close();

      const isOurs = ({ command }) => /^muster\.\w+$/.test(command);
      const ours = all.filter(isOurs).map(({ key }) => key);
      assert.deepEqual(
        ours.toSorted(),
        keybindings.map(({ key, mac }) => (system === 'mac' ? mac : key)).sort(),
      );
      // A chord also takes its first key away from whatever that did alone.
      const clashes = all.filter(
        (other) => !isOurs(other) && ours.some((key) => `${key} `.startsWith(`${other.key} `)),
      );
      assert.deepEqual(clashes, [], system);
    }
  });
});

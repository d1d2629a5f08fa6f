import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { launchChromium } from '../../../scripts/lib/chromium.mjs';
import { root } from '../../../scripts/lib/tools.mjs';
import { clientOf } from '../../support/client';
import { afterTest, onFailure, PATIENCE_MS, until } from '../../support/scratch';
import { createMachine } from './machine';

const WEBVIEW = 'iframe.webview.ready[src*="extensionId=muster.muster"]';
const IN_EDITOR = '[data-parent-flow-to-element-id^="webview-editor-element"]';

/** Real VS Code with the packaged extension, and one window on a repository. */
export async function startEditor(options = {}) {
  const machine = await createMachine(options);
  const browser = await launchChromium();
  afterTest(() => browser.close());
  let server = await machine.serve();

  async function openWindow({
    folder = machine.repo,
    viewport = { width: 1440, height: 1000 },
    scale = 1,
    permissions = [],
  } = {}) {
    const context = await browser.newContext({ viewport, deviceScaleFactor: scale, permissions });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const address = folder ? `${server.url}/?folder=${encodeURIComponent(folder)}` : `${server.url}/?ew=true`;
    return driveWindow(machine, page, () => page.goto(address));
  }

  return {
    ...machine,
    browser,
    openWindow,
    window: await openWindow(options),
    /** Kills the editor, as a crash would, and starts it again. */
    async crash() {
      await server.stop();
      for (const context of browser.contexts()) await context.close();
      server = await machine.serve();
    },
  };
}

async function driveWindow({ probes, repo }, page, open) {
  let socketPath;

  /** Each load of the page starts another extension host, with a probe of its own. */
  async function load(navigate) {
    const before = readdirSync(probes);
    await navigate();
    socketPath = join(probes, await until(() => readdirSync(probes).find((name) => !before.includes(name))));
  }

  async function probe(...message) {
    const response = await new Promise((resolve, reject) => {
      request({ socketPath, method: 'POST' }, resolve).on('error', reject).end(JSON.stringify(message));
    });
    const { result, error } = await json(response);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  const screenshot = (name) => page.screenshot({ path: join(root, 'test-results', `${name}.png`) });
  onFailure.push((title) => screenshot(`failed-${title.replace(/\W+/g, '-').slice(0, 40)}`));

  await load(open);
  const client = clientOf((name, input) => probe('call', name, input));
  const create = (input = {}) =>
    client.call('agents.create', { name: 'Scout', cwd: repo, profile: 'toy', ...input });
  const frame = (selector) => page.frameLocator(selector).frameLocator('iframe#active-frame');
  const sidebar = frame(`div:not(${IN_EDITOR}) > ${WEBVIEW}`);
  const quickInput = page.locator('.quick-input-widget input[type=text]');
  const quickRow = (text) => page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();

  return {
    ...{ ...client, page, probe, create, sidebar, quickInput, quickRow, screenshot },
    /** The editor page that is in front. */
    view: frame(`${IN_EDITOR} > ${WEBVIEW}:visible`),
    start: async (input = {}) => client.reach(await create(input), { status: 'idle' }),
    load,
    reload: () => load(() => page.reload()),
    card: (name) => sidebar.locator('.card', { has: sidebar.getByRole('button', { name, exact: true }) }),
    archived: (name) => sidebar.locator('.archived', { hasText: name }),
    terminal: page.locator('.terminal-wrapper.active .xterm-rows'),
    toast: (text) => page.locator('.notification-toast', { hasText: text }),

    async showSidebar() {
      await probe('command', 'muster.agents.focus');
      await sidebar.locator('.sidebar').waitFor();
    },

    /** The tabs go before the host hears of it, and until then it would reveal a page that is gone. */
    async closePages() {
      await probe(
        'run',
        "({ vscode }) => vscode.commands.executeCommand('workbench.action.closeAllEditors')",
      );
      await gone(page.locator('.tabs-container .tab'));
    },

    async palette(title) {
      await probe('command', 'workbench.action.showCommands');
      await quickInput.fill(`>${title}`);
      await quickRow(title).click();
    },
  };
}

export const shows = (locator, text) => locator.filter({ hasText: text }).waitFor();
export const gone = (locator) => locator.waitFor({ state: 'detached' });

/** The editor saves its list of terminals a moment after it changes, and brings back only those. */
export const editorSavesTerminals = (window) => window.page.waitForTimeout(2500);

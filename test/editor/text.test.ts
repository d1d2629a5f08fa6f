import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterTest, until } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { fileOf } from '../tasks/support';
import { gone, shows, startEditor } from './support/editor';

/** A server on this machine, which stands for a remote one, and the paths that it was asked for. */
async function startImageServer() {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response
      .writeHead(200, { 'content-type': 'image/svg+xml' })
      .end('<svg xmlns="http://www.w3.org/2000/svg"/>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

const ACTIVE = 'img[src*="127.0.0.1"], b, [href^="command:"], [data-href^="command:"], .codicon-zap';

const TOOLTIP_DELAY_MS = 2000;

/** An element's text, and how many active things it holds, at one moment. */
const lookAt = (element) =>
  element.evaluateAll(
    (all, active) => [
      all
        .map(({ textContent }) => textContent)
        .join()
        .replace(/\u200b/g, '')
        .replace(/\s/g, ' '),
      all.flatMap((each) => [...each.querySelectorAll(active)]).length,
    ],
    ACTIVE,
  );

describe('text in the editor', () => {
  it('stays text in pages, notifications, pickers and a terminal’s title, and loads no image', async () => {
    const { asked, url } = await startImageServer();
    const { window, repo } = await startEditor({ rigs: [] });
    const { page, view, sidebar } = window;
    const name = `![a](${url}/a) [b](command:muster.showLog) <b>c</b> $(zap) $(not an icon)`;
    const text = `${name} <img src="${url}/b"> ![c][d] <command:muster.showLog> **end**\n\n[d]: ${url}/c`;

    /** The element shows every character of the name, and has made nothing else of them. */
    async function showsPlainly(element, look = lookAt) {
      const [shown, active] = await until(
        async () => {
          const seen = await look(element);
          return seen[0].includes(name) && seen;
        },
        () => look(element),
      );
      assert.equal(active, 0, shown);
    }

    const agent = await window.start({ name, isolate: false });
    await window.showSidebar();
    await window.ask(agent, text);
    await showsPlainly(sidebar.locator('.card'));

    await (await toolsOf(agent)).call('notify_user', { text });
    await showsPlainly(window.toast('muster.showLog'));
    await window.probe('command', 'notifications.clearAll');

    await window.probe('command', 'muster.openShell', { agentIds: [agent.id] });
    await page.locator('.terminal-command-decoration').waitFor();
    const tabs = page.locator('.terminal-tabs-entry');
    for (const tab of [tabs.first(), tabs.nth(1)]) {
      await showsPlainly(tab);
      // The editor draws the tabs anew whenever it learns something of a shell, which drops a hover under way.
      await showsPlainly(page.locator('.monaco-hover:visible'), async (tooltip) => {
        await page.mouse.move(0, 0);
        await gone(tooltip);
        await tab.locator('.codicon').first().hover();
        await tooltip.waitFor({ timeout: TOOLTIP_DELAY_MS }).catch(() => {});
        return lookAt(tooltip);
      });
    }

    await page.locator('.statusbar-item[id*="muster.status"]').click();
    await showsPlainly(window.quickRow('muster.showLog'));
    await page.keyboard.press('Escape');

    await window.probe('command', 'muster.openAgent', { agentIds: [agent.id] });
    await shows(view.locator('.markdown strong'), 'end');
    await showsPlainly(view.locator('.page'));
    await showsPlainly(page.locator('.tab.active'));

    // The page's policy holds by itself, should an image ever get past the renderer.
    const load = (_, src) => Object.assign(new Image(), { src }).decode();
    await assert.rejects(view.locator('body').evaluate(load, `${url}/forced`), /cannot be decoded/);

    await window.closePages();
    const file = { ...fileOf('w1>x1>g1', { x1: { text }, g1: { text } }), title: name };
    await window.call('tasks.import', { file, cwd: repo, profile: 'toy' });
    await sidebar.locator('.task-row').click();
    await showsPlainly(view.locator('.tab-body'));
    await view.getByRole('button', { name: 'Delete task' }).click();
    await showsPlainly(view.getByRole('dialog'));

    // The same browser does reach the server from a page that allows it.
    const control = await page.context().newPage();
    await control.goto(`${url}/control`);
    assert.deepEqual(
      asked.filter((path) => path !== '/favicon.ico'),
      ['/control'],
    );
  });
});

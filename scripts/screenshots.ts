// Takes the README's picture, and every screen in two themes and two widths, into test-results/.
// Run it after `npm run package`, with: node --require tsx/cjs scripts/screenshots.ts
import { copyFileSync } from 'node:fs';
import { shows, startEditor } from '../test/editor/support/editor';
import { claudeRig } from '../test/providers/claude/rig';
import { codexRig } from '../test/providers/codex/rig';
import { cleanUp, onFailure, write } from '../test/support/scratch';

const SCRIPT = {
  'Fix the login redirect loop':
    '[[say The cookie was set after the redirect. I moved it before, in **auth.js**, and added a test.]]',
  'Speed up the checkout page': '[[hold checkout]]',
  'Upgrade the payment library': '[[run npm install payments@5]]',
  'Translate the emails': '[[fail]]',
};

async function stage({ window, model }) {
  model.addRule(({ prompt }) => SCRIPT[prompt]);
  for (const name of ['Remove the old banner', 'Document the cart API']) {
    const agent = await window.start({ name, profile: 'toy' });
    write(agent.cwd, { 'notes.md': '' });
    await window.close(agent);
  }

  const agents = [];
  for (const [prompt, name, profile] of [
    ['Fix the login redirect loop', 'Login loop', 'claude'],
    ['Speed up the checkout page', 'Checkout speed', 'codex'],
    ['Translate the emails', 'Emails', 'claude'],
    ['Upgrade the payment library', 'Payments', 'claude'],
  ]) {
    agents.push(await window.create({ name, prompt, profile, soul: 'Keep commits small.' }));
  }
  await window.showSidebar();
  for (const [index, status] of ['Finished', 'Working', 'Failed', 'Waiting'].entries())
    await shows(window.card(agents[index].name), status);

  await window.send(agents[1], 'Then add a benchmark');
  const job = await window.call('jobs.create', {
    agentId: agents[1].id,
    prompt: 'echo Profiled the cart.',
    profile: 'toy',
  });
  await window.jobIn(job, 'review');
  return agents;
}

async function main() {
  const editor = await startEditor({
    rigs: [claudeRig, codexRig],
    settings: { 'muster.notifications': false },
  });
  const { window } = editor;
  const { page, view } = window;
  const [login, checkout] = await stage(editor);
  const run = (command, { id }) => window.probe('command', `muster.${command}`, { agentIds: [id] });
  const shoot = async (name) => {
    // Themes and fonts give no sign when they have settled.
    await page.waitForTimeout(1200);
    await window.screenshot(name);
  };

  for (const [theme, size] of [
    ['Dark', [1440, 1000]],
    ['Light', [390, 844]],
    ['Light', [1440, 1000]],
    ['Dark', [390, 844]],
  ]) {
    const [width, height] = size;
    const name = `${theme.toLowerCase()}-${width}`;
    await page.setViewportSize({ width, height });
    await window.probe('setting', 'workbench.colorTheme', `${theme} Modern`);
    await window.showSidebar();
    if (width < 500) await shoot(`${name}-sidebar`);
    if (width < 500) await window.probe('command', 'workbench.action.closeSidebar');

    await run('openAgent', login);
    await view.locator('.markdown').waitFor();
    await shoot(`${name}-conversation`);
    await run('openAgentSettings', checkout);
    await view.getByRole('textbox', { name: 'Name' }).waitFor();
    await shoot(`${name}-settings`);
    await view.getByRole('tab', { name: 'Work' }).click();
    await view.locator('.job > button').click();
    await shoot(`${name}-work`);
    await run('deleteAgent', checkout);
    await view.locator('.blockers').waitFor();
    await shoot(`${name}-delete`);
    await window.probe('command', 'workbench.action.closeAllEditors');
  }
  copyFileSync('test-results/dark-1440-conversation.png', 'media/screenshot.png');
}

void main()
  .catch((error) =>
    Promise.all([console.error(error), ...onFailure.map((capture) => capture('screenshots'))]),
  )
  .then(cleanUp)
  .then(() => process.exit());

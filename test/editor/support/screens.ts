import { join } from 'node:path';
import { english } from '../../../l10n/en';
import { messagesOf } from '../../../scripts/lib/catalogues.mjs';
import { createTranslator } from '../../../src/locale/translator';
import { gone } from './editor';
import { chooseFile } from './workbench';

export const THEMES = {
  light: 'Light Modern',
  dark: 'Dark Modern',
  'high-contrast': 'Default High Contrast',
  'high-contrast-light': 'Default High Contrast Light',
};

/** The activity bar leaves a page 342 px of a window that is 390 px wide. */
const WIDTHS = { sidebar: { narrow: 200, wide: 299 }, view: { narrow: 342, wide: 900 } };

/**
 * Every screen, as `[name, reach, selector of what shows that it is ready]`, under the webview that shows it.
 * Each begins where the one before it ended, with any dialog closed, and none changes the staged work.
 */
function screensOf(window, staged, t) {
  const { sidebar, view } = window;
  const { login, payments, checkout, archived, fresh, task, newTask, folder } = staged;
  const button = (within, key) => within.getByRole('button', { name: t(key), exact: true }).first();
  const press = (key) => () => button(view, key).click();
  const click = (selector) => () => view.locator(selector).first().click();
  const tab = (key) => () => view.getByRole('tab', { name: t(key), exact: true }).click();
  const command = (...args) => window.probe('command', ...args);
  const inTurn =
    (...steps) =>
    async () => {
      for (const step of steps) await step();
    };

  const open = ({ id }) => inTurn(window.closePages, () => command('muster.openAgent', { agentIds: [id] }));
  const openTask = ({ title }) =>
    inTurn(window.closePages, () => sidebar.locator('.task-row', { hasText: title }).click());
  const select = (agent) => () => window.card(agent.name).locator('.card-name').press('Space');
  const search = (text) => () => sidebar.locator('.archive').getByRole('textbox').fill(text);

  async function deleteOpenAgent() {
    const agent = await window.start({ name: 'Scout', isolate: false });
    await open(agent)();
    await view.locator('.tabs').waitFor();
    await window.call('agents.delete', { id: agent.id, name: agent.name });
  }

  const chooseSales = () => chooseFile(window, join(folder, 'sales.csv'));

  return {
    sidebar: [
      ['roster', () => window.showSidebar(), '.sidebar:has(.need.approval):has(.archived) .worktree-facts'],
      ['queue', select(checkout), '.queue li'],
      ['queue-edit', () => button(sidebar, 'queue.edit').click(), '.editing'],
      ['selection', select(login), '.dock > .line'],
      ['no-match', inTurn(() => button(sidebar, 'selection.clear').click(), search('?')), '.no-match'],
      [
        'delete-archived',
        inTurn(search(''), () => button(sidebar, 'archive.delete').click()),
        'dialog .path',
      ],
    ],
    view: [
      ['conversation', open(checkout), '.page:has(.queue li) .markdown table'],
      ['changes', tab('tab.changes'), '.file-list'],
      ['merge', press('merge.open'), 'dialog'],
      ['push', press('push.open'), 'dialog'],
      ['restore-refused', press('rewind.open'), 'dialog .error-line'],
      ['work', inTurn(tab('tab.work'), click('.job > button')), '.job .file-list'],
      ['routines', tab('tab.routines'), '.pill.review'],
      ['delete-automation', press('automation.delete'), 'dialog'],
      ['automation-form', press('automation.new'), '.box > .muted'],
      [
        'automation-error',
        () => view.getByRole('textbox', { name: t('schedule.pattern') }).fill('often'),
        '.error-line',
      ],
      [
        'dashboard',
        inTurn(tab('tab.dashboard'), click('.rows [aria-expanded]')),
        '.page:has(canvas) .rows .cells',
      ],
      ['delete-dataset', press('dataset.delete'), 'dialog'],
      ['import', inTurn(press('import.button'), chooseSales, press('import.confirm')), 'dialog select'],
      ['settings', inTurn(tab('tab.settings'), click('summary')), '.diff'],
      ['delete-blocked', press('delete.button'), '.blockers'],
      ['failed', open(login), '.error-line'],
      ['retract', press('retract.open'), 'dialog .file-list'],
      ['restore', press('rewind.turn'), 'dialog .file-list'],
      ['approval', open(payments), '.box .code'],
      ['archived', open(archived), '.page-head vscode-button'],
      ['empty-conversation', open(fresh), '.from-bottom .muted'],
      ['empty-changes', tab('tab.changes'), '.column > .muted'],
      ...['work', 'routines', 'dashboard'].map((name) => [
        `empty-${name}`,
        tab(`tab.${name}`),
        'section > .muted',
      ]),
      ['task', openTask(task), '.withdrawn'],
      ['delete-task', press('taskDelete.button'), 'dialog .bullets'],
      ['workers', tab('nodes.intent'), '.worker'],
      ['worker', click('.worker > button'), 'li > .code'],
      ['delete-output', press('output.delete'), 'dialog .marks'],
      ['graph', inTurn(tab('task.graph'), click('.drawn.intent')), '.picture-head .node'],
      ['empty-task', openTask(newTask), 'section > .muted'],
      ['empty-workers', tab('nodes.intent'), '.tab-body > .muted'],
      ['worktrees', inTurn(window.closePages, () => command('muster.showWorktrees')), '.shelf-row'],
      ['discard', press('shelf.discardOpen'), 'dialog'],
      ['not-found', deleteOpenAgent, '.empty'],
    ],
  };
}

/** Sets the theme and the language. A language needs a reload. */
export async function dress(window, { theme, language }) {
  // A spinner's box grows and shrinks as it turns.
  await window.page.emulateMedia({ reducedMotion: 'reduce' });
  await window.probe('setting', 'workbench.colorTheme', THEMES[theme]);
  await window.showSidebar();
  if ((await window.sidebar.locator('html').getAttribute('lang')) !== language) {
    await window.probe('setting', 'muster.language', language);
    await window.reload();
    await window.showSidebar();
  }
  await window.probe('command', 'workbench.action.closePanel');
  await window.sidebar
    .locator(`html[lang="${language}"] [data-vscode-theme-kind="vscode-${theme}"]`)
    .waitFor();
}

/** Gives `visit` a webview, and the way to make it narrow or wide in place. */
async function look(window, place, name, visit) {
  const frame = window[place];
  const resize = (size) =>
    frame.locator('body').evaluate(async (_, width) => {
      frameElement.style.width = width ? `${width}px` : '100%';
      // One frame lays the page out, and the next has what its observers drew.
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    }, WIDTHS[place][size]);
  await visit({ name, frame, resize });
  await resize();
}

/** The one screen that is there only before the first agent. */
export async function lookAtWelcome(window, visit) {
  await window.sidebar.locator('.welcome').waitFor();
  await look(window, 'sidebar', 'welcome', visit);
}

/** Check Setup's page allows no script, so its timers never fire, and axe and `look` would wait for ever. */
async function lookAtSetup(window, visit) {
  await window.closePages();
  await window.probe('command', 'muster.checkSetup');
  // An icon has a size only once the style sheet has loaded.
  await window.view.locator('.checkup .codicon').first().waitFor();
  await window.view.locator('body').evaluate(() => {
    window.setTimeout = (run, delay) => void (delay || Promise.resolve().then(run));
    window.requestAnimationFrame = (run) => void Promise.resolve().then(run);
  });
  await look(window, 'view', 'check-setup', visit);
  await window.closePages();
}

/** Looks at each screen in turn. */
export async function walk(window, staged, language, visit) {
  const t = createTranslator(language, { ...english, ...Object.fromEntries(messagesOf(language)) });
  for (const [place, screens] of Object.entries(screensOf(window, staged, t))) {
    for (const [name, reach, ready] of screens) {
      await reach();
      await window[place].locator(ready).first().waitFor();
      await look(window, place, name, visit);
      if (await window[place].locator('dialog').count()) {
        await window[place].locator('.dialog-body').press('Escape');
        await gone(window[place].locator('dialog'));
      }
    }
  }
  await lookAtSetup(window, visit);
}

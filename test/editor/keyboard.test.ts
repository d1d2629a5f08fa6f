import assert from 'node:assert/strict';
import { read, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { fileOf } from '../tasks/support';
import { gone, shows, startEditor } from './support/editor';

const MOST_STOPS = 40;
const button = (within, name) => within.getByRole('button', { name, exact: true });
const hasFocus = (locator) => locator.evaluate((element) => element.matches(':focus'));
const getsFocus = (locator) => until(() => hasFocus(locator));

function keysOf({ page: { keyboard } }) {
  async function press(...keys) {
    for (const key of keys) await keyboard.press(key);
  }

  async function tabTo(locator, key = 'Tab') {
    for (let stops = 0; !(await hasFocus(locator)); stops++) {
      assert.ok(stops < MOST_STOPS, `${key} does not reach ${locator}`);
      await press(key);
    }
  }

  const use = (locator, key = 'Tab') => tabTo(locator, key).then(() => press('Enter'));
  return { press, tabTo, use, type: (text) => keyboard.insertText(text) };
}

describe('by keyboard alone', () => {
  it('runs an agent from its card to its deletion, and walks a task’s graph from right to left', async () => {
    const { window, repo } = await startEditor({ rigs: [], settings: { 'muster.notifications': false } });
    const { sidebar, view, page, call } = window;
    const { press, tabTo, use, type } = keysOf(window);
    const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
    const proposal = { prompt: 'Look for slow queries', schedule: { everySeconds: 86_400 } };
    await (await toolsOf(bo)).call('propose_automation', proposal);
    await call('tasks.import', { file: fileOf('w1>f1>w2'), cwd: repo, profile: 'toy' });
    const automation = async () => (await call('automations.list', { agentId: bo.id })).items[0];
    write(bo.cwd, { 'price.js': 'const tax = 7;\n' });

    // The roster, the composer and the queue.
    await window.showSidebar();
    await window.send(bo, 'hang');
    await shows(window.card('Bo'), 'Working');
    await tabTo(button(sidebar, 'Ada'));
    await press('ArrowDown', 'Space');
    await tabTo(sidebar.getByRole('textbox', { name: 'Prompt “Bo”' }));
    await type('Add');
    await press('Enter');
    await use(button(sidebar, 'Edit this prompt'), 'Shift+Tab');
    await getsFocus(sidebar.getByRole('textbox', { name: 'Edit this prompt' }));
    await press('End');
    await type(' a test');
    await press('Enter');
    await shows(sidebar.locator('.queue li'), 'Add a test');
    await window.card('Bo').locator(':focus-visible').waitFor();

    await window.probe('type', bo.pid, '\x1b');
    await shows(sidebar.locator('[aria-live]'), 'Bo has finished');
    await use(button(sidebar, 'Mark as read'));
    await sidebar.locator('.need:focus-visible').waitFor();

    // A card's menu.
    await tabTo(button(sidebar, 'Bo'), 'Shift+Tab');
    await use(button(window.card('Bo'), 'More actions'));
    const item = page.getByRole('menuitem', { name: "Open Agent's Page" });
    await item.waitFor();
    await use(item, 'ArrowDown');

    // A merge, whose dialog keeps the focus and gives it back.
    await tabTo(view.getByRole('tab', { name: 'Conversation' }));
    await press('ArrowRight');
    await use(button(view, 'Merge…'));
    const dialog = view.getByRole('dialog');
    await getsFocus(button(dialog, 'Cancel'));
    await press('Tab', 'Tab');
    assert.ok(await hasFocus(dialog.locator('.dialog-body')));
    await press('Shift+Tab');
    assert.ok(await hasFocus(button(dialog, 'Merge')));
    await press('Escape');
    await getsFocus(button(view, 'Merge…'));
    await press('Enter');
    await getsFocus(button(dialog, 'Cancel'));
    await view.getByRole('tab', { name: 'Work' }).focus();
    assert.ok(await hasFocus(dialog));
    await dialog.blur();
    await press('Escape');
    await gone(dialog);
    await use(button(view, 'Merge…'));
    await getsFocus(button(dialog, 'Cancel'));
    await use(button(dialog, 'Merge'));
    await shows(view.locator('[aria-live]'), 'Merged into main.');
    assert.equal(read(repo, 'price.js'), 'const tax = 7;\n');

    // An automation is edited, accepted and paused.
    await tabTo(view.getByRole('tab', { name: 'Changes' }), 'Shift+Tab');
    await press('End', 'ArrowLeft', 'ArrowLeft');
    await use(button(view, 'Edit automation'));
    await getsFocus(view.getByRole('textbox', { name: 'Prompt' }));
    await press('End');
    await type(' in orders');
    await shows(view.locator('.box'), 'Next:');
    await use(button(view, 'Save'));
    await use(button(view, 'Accept'));
    await use(button(view, 'Pause'), 'Shift+Tab');
    await getsFocus(button(view, 'Resume'));
    const { prompt, state } = await automation();
    assert.deepEqual([prompt, state], ['Look for slow queries in orders', 'paused']);

    // The archive.
    await window.close(bo);
    await window.close(ada);
    await window.showSidebar();
    await window.archived('Ada').waitFor();
    await tabTo(sidebar.locator('.archived button').first());
    await press('ArrowDown');
    await use(button(sidebar.locator('.archived').last(), 'Delete permanently'));
    await shows(sidebar.getByRole('dialog'), 'Removed');
    await use(button(sidebar, 'Delete agent'));
    await gone(sidebar.locator('.archived').nth(1));
    await sidebar.locator('.sidebar :focus-visible').waitFor();

    // In Arabic, the next tab and the next node are to the left.
    await window.probe('setting', 'muster.language', 'ar');
    await window.closePages();
    await window.reload();
    await window.showSidebar();
    await use(sidebar.locator('.task-row'));
    await tabTo(view.getByRole('tab').first());
    await press('ArrowLeft', 'ArrowLeft');
    await tabTo(view.locator('.drawn', { hasText: 'text of w1' }));
    await press('ArrowLeft', 'Enter');
    await shows(view.locator('.picture-head .node'), 'text of f1');
  });
});

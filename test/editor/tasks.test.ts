import assert from 'node:assert/strict';
import { claudeRig } from '../providers/claude/rig';
import { opencodeRig } from '../providers/opencode/rig';
import { read, until } from '../support/scratch';
import { fileOf, overviewIn } from '../tasks/support';
import { gone, shows, startEditor } from './support/editor';

const REASON = 'The shop has no Redis';
const call = (tool, input) => `[[call ${tool} ${JSON.stringify(input)}]]`;

function script({ prompt }) {
  if (prompt.includes('This is round 1;'))
    return (
      call('add_intent', { text: 'Inspect the cache' }) +
      call('add_intent', { text: 'Inspect the queries', profile: 'opencode' })
    );
  if (prompt.startsWith('You are the planner')) return '[[say Waiting.]]';
  if (prompt.includes('Inspect the cache'))
    return call('record_finding', { text: 'Redis evicts every cart' });
  return call('record_finding', { text: 'Orders have no index' });
}

describe('a task, by clicks', () => {
  it('has a false finding retracted, and the next two rounds hold the mark and the reason', async () => {
    const { window, model, repo } = await startEditor({ rigs: [claudeRig, opencodeRig] });
    const { view, sidebar, page } = window;
    model.addRule(script);
    const { id } = await window.call('tasks.create', {
      ...{ title: 'Slow checkout', goal: 'Find why checkout is slow', cwd: repo },
      ...{ profile: 'claude', workerProfiles: ['opencode'] },
    });
    const get = () => window.call('tasks.get', { id });
    const rests = () => until(() => get().then((task) => task.state === 'stalled' && task), get);

    await window.showSidebar();
    await sidebar.getByRole('button', { name: 'Slow checkout' }).click();
    await shows(view.locator('.node'), 'Redis evicts every cart');
    await shows(view.locator('.node'), 'Orders have no index');
    const { rounds } = await rests();

    await view.getByRole('tab', { name: 'Workers' }).click();
    await view
      .locator('.worker', { hasText: 'the cache' })
      .getByRole('button', { name: 'Delete output' })
      .click();
    const dialog = view.getByRole('dialog');
    await shows(dialog, 'Its output is withdrawn.');
    await shows(dialog.locator('.marks'), 'Redis evicts every cart');
    await dialog.getByRole('textbox', { name: 'Reason' }).fill(REASON);
    await dialog.getByRole('button', { name: 'Retract' }).click();
    await gone(dialog);

    await shows(view.locator('.page-head'), 'starts only when you ask');
    await view.getByRole('button', { name: 'Resume' }).click();
    await until(() => model.asked(`This is round ${rounds + 1};`)[0], get);
    await rests();
    await view.getByRole('tab', { name: 'Summary' }).click();
    await shows(view.locator('.node'), `Withdrawn: ${REASON}`);
    await view.getByRole('textbox', { name: 'Give the planner a hint' }).fill('Look at the database');
    await page.keyboard.press('Enter');
    await shows(view.locator('.node'), 'Look at the database');
    await view.getByRole('button', { name: 'Resume' }).click();

    for (const round of [rounds + 1, rounds + 2]) {
      const { findings } = overviewIn(await until(() => model.asked(`This is round ${round};`)[0], get));
      const marks = findings.items.map(({ text, withdrawn, warning }) => [text, withdrawn?.reason, warning]);
      assert.deepEqual(marks.sort(), [
        ['Orders have no index', undefined, undefined],
        ['Redis evicts every cart', REASON, 'The user withdrew this. Do not rely on it.'],
      ]);
    }
  });

  it('keeps a refusal in the dialog with the reason, draws the graph, and starts a task from the sidebar', async () => {
    const hanging = { provider: 'custom', command: '/bin/sleep', jobArgs: ['600'] };
    const { window, repo } = await startEditor({ rigs: [], profiles: { hanging } });
    const { view, sidebar, page } = window;
    await window.showSidebar();
    await sidebar.getByRole('button', { name: 'New Task' }).click();
    await window.quickInput.fill('Find the leak');
    await page.keyboard.press('Enter');
    await window.quickRow('hanging').click();
    await shows(view.locator('.page-head', { hasText: 'Find the leak' }), 'Planning');

    const file = fileOf('w1>f1>w2', { w2: { state: 'stopped' } });
    const { id: taskId } = await window.call('tasks.import', { file, cwd: repo, profile: 'hanging' });
    await window.call('workers.rerun', { taskId, id: 'w2' });
    await window.closePages();
    await sidebar.getByRole('button', { name: 'Checkout' }).click();
    await view.getByRole('tab', { name: 'Graph' }).click();
    await view.locator('.drawn', { hasText: 'text of w1' }).click();
    await view.getByRole('button', { name: 'Open worker' }).click();
    await shows(view.locator('.code'), 'step of w1');

    await view.getByRole('button', { name: 'Delete output' }).click();
    const dialog = view.getByRole('dialog');
    const reason = dialog.getByRole('textbox', { name: 'Reason' });
    await dialog.getByRole('radio', { name: 'Delete permanently' }).check();
    await reason.fill(REASON);
    await dialog.getByRole('button', { name: 'Delete permanently' }).click();
    await shows(dialog.getByRole('alert'), 'running: w2');
    assert.equal(await reason.inputValue(), REASON);

    await window.call('workers.stop', { taskId, id: 'w2' });
    await dialog.getByRole('button', { name: 'Delete permanently' }).click();
    await shows(view.locator('.tab-body'), 'has not added any workers');
  });

  it('exports a task file, and imports it again', async () => {
    const { window, repo } = await startEditor({ rigs: [] });
    const file = fileOf('w1>x1>g1');
    await window.call('tasks.import', { file, cwd: repo, profile: 'toy' });
    await window.showSidebar();
    await window.sidebar.getByRole('button', { name: 'Checkout' }).click();
    const confirm = () =>
      window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();

    await window.view.getByRole('button', { name: 'Export task' }).click();
    await window.quickRow('Task file').click();
    await window.quickRow('README.md').waitFor();
    await confirm();
    await shows(window.page.locator('.tab.active'), 'checkout.json');
    assert.deepEqual(JSON.parse(read(repo, 'checkout.json')), file);

    await window.palette('Muster: Import Task');
    await window.quickRow('checkout.json').click();
    await shows(window.page.locator('.quick-input-title'), 'Build on earlier tasks');
    await confirm();
    await shows(window.view.locator('.node'), 'text of x1');
    assert.equal((await window.call('tasks.list', {})).items.length, 2);
  });
});

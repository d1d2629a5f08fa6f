import assert from 'node:assert/strict';
import { fileOf } from '../tasks/support';
import { gone, shows, startEditor } from './support/editor';

describe('deleting a task, by clicks', () => {
  it('names the task that is in the way, and then clears the page and the sidebar', async () => {
    const { window, repo } = await startEditor({ rigs: [] });
    const { view, sidebar, page } = window;
    const load = (file, more) => window.call('tasks.import', { file, cwd: repo, profile: 'toy', ...more });
    const source = await load(fileOf('w1>x1>g1'));
    const heir = await load({ ...fileOf('g2'), title: 'Follow-up' }, { inherits: [source.id] });

    await window.showSidebar();
    await sidebar.getByRole('button', { name: 'Checkout' }).click();
    await view.getByRole('button', { name: 'Delete task' }).click();
    const dialog = view.getByRole('dialog');
    const confirm = dialog.getByRole('button', { name: 'Delete task' });
    await shows(dialog, 'its graph of 3 nodes');
    await shows(dialog.locator('.blockers'), 'Follow-up');
    assert.ok(await confirm.isDisabled());

    await window.call('tasks.delete', { id: heir.id });
    await gone(dialog.locator('.blockers'));
    await confirm.click();
    await gone(page.locator('.tab', { hasText: 'Checkout' }));
    await gone(sidebar.locator('.task-row').first());
    assert.deepEqual((await window.call('tasks.list', {})).items, []);
  });
});

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commit, git, read, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { editorSavesTerminals, gone, shows, startEditor } from './support/editor';

async function edit(window, agent, files) {
  const sent = await window.send(agent, 'ask');
  await window.reach(agent, { status: 'waiting' });
  write(agent.cwd, files);
  await window.probe('type', agent.pid, 'y');
  await window.settled(sent);
}

const button = (within, name) => within.getByRole('button', { name, exact: true });

describe('worktrees', () => {
  it('goes from two colliding agents through a review to a merge', async () => {
    const { window, repo } = await startEditor({ rigs: [] });
    const { view, page } = window;
    commit(repo, { 'price.js': 'const tax = 1;\n' });
    const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
    await window.showSidebar();
    await edit(window, ada, { 'price.js': 'const tax = 20;\n', 'notes.md': 'Tax\n' });
    await edit(window, bo, { 'price.js': 'const tax = 7;\n' });
    await shows(window.card('Ada'), 'Collides with Bo in price.js');
    await shows(window.card('Bo'), 'Collides with Ada in price.js');
    await shows(window.card('Ada'), '2 files +2 −1');

    await button(window.card('Ada'), 'Review').click();
    const changed = page.locator('.multiDiffEntry', { hasText: 'price.js' }).locator('.editor.modified');
    await changed.locator('.view-line').first().hover();
    await changed.locator('.comment-range-glyph').first().click();
    await page.locator('.review-widget .comment-form .monaco-editor').click();
    await page.keyboard.type('Name this rate');
    await page.locator('.review-widget .monaco-button', { hasText: 'Add Comment' }).click();
    await page.locator('.statusbar-item', { hasText: 'Send 1 review comment' }).waitFor();

    // The same without the mouse, on the line that has the cursor.
    const notes = page.locator('.multiDiffEntry', { hasText: 'notes.md' }).locator('.editor.modified');
    await notes.locator('.view-line').first().click();
    await page.keyboard.press('F1');
    await window.quickInput.fill('>Muster: Add Comment');
    await window.quickRow('Add Comment').waitFor();
    await page.keyboard.press('Enter');
    await shows(page.locator('.quick-input-title'), 'Comment for the agent');
    await page.keyboard.insertText('Say which tax');
    await page.keyboard.press('Enter');
    const send = page.locator('.statusbar-item', { hasText: 'Send 2 review comments' });
    await send.waitFor();
    await editorSavesTerminals(window);
    await window.reload();
    await window.showSidebar();
    await send.dblclick();
    await until(() => toySaw(ada, 'prompt').at(-1).includes('price.js:1\n> const tax = 20;\nName this rate'));
    assert.match(toySaw(ada, 'prompt').at(-1), /notes.md:1\n> Tax\nSay which tax/);
    await window.reach(ada, { status: 'idle' });
    assert.equal((await window.turns(ada)).length, 2);

    await button(window.card('Ada'), 'Merge').click();
    const dialog = view.locator('dialog');
    await dialog.getByRole('textbox').fill('Raise the tax');
    await dialog.getByText('Squash into one commit').click();
    await button(dialog, 'Merge').click();
    await shows(view.locator('.notice'), 'Merged into main.');
    assert.deepEqual(
      [git(repo, 'log', '-1', '--format=%s'), read(repo, 'price.js')],
      ['Raise the tax', 'const tax = 20;\n'],
    );

    await shows(window.card('Bo'), 'Conflicts with main in price.js');
    await window.closePages();
    await button(window.card('Bo'), 'Merge').click();
    await button(view, 'Hand the conflict to the agent').click();
    await until(() => toySaw(bo, 'prompt').at(-1).includes('conflicts with main'));
  });

  it('gives several collisions one line on a card, and lists them on its page', async () => {
    const { window } = await startEditor({ rigs: [] });
    await window.showSidebar();
    for (const name of ['Ada', 'Bo', 'Cy'])
      await edit(window, await window.start({ name }), { 'team.md': name });
    await shows(window.card('Ada'), 'Collides with 2 agents in team.md');

    await button(window.card('Ada'), '2 agents').click();
    for (const name of ['Bo', 'Cy'])
      await shows(window.view.locator('.notice'), `Collides with ${name} in team.md`);
    await window.screenshot('collisions');
  });

  it('sets a worktree up, runs it, retracts a turn, and removes and restores it', async () => {
    const settings = {
      'muster.worktrees.setup': 'echo KEY=1 > .env',
      'muster.worktrees.run': 'echo $PORT > port',
    };
    const { window } = await startEditor({ rigs: [], settings });
    const { view } = window;
    const agent = await window.start();
    await window.showSidebar();
    await shows(window.card('Scout'), 'echo KEY=1 > .env');
    await button(window.card('Scout'), 'Allow and run').click();
    await edit(window, agent, { 'bad.txt': 'bad' });

    await window.probe('command', 'muster.openAgent', { agentIds: [agent.id] });
    await button(view, '1 file changed').waitFor();
    await button(view, 'Retract…').click();
    await shows(view.locator('dialog'), 'bad.txt');
    await view.locator('dialog').getByRole('textbox').fill('Wrong approach');
    await button(view.locator('dialog'), 'Retract').click();
    await shows(view.locator('.withdrawn'), 'Wrong approach');
    assert.ok(!existsSync(join(agent.cwd, 'bad.txt')));

    const { ports } = await window.call('worktrees.get', { agentId: agent.id });
    await button(window.card('Scout'), 'Run').click();
    await window.page.getByRole('dialog').getByRole('button', { name: 'Allow and run' }).click();
    await until(() => existsSync(join(agent.cwd, 'port')) && read(agent.cwd, 'port') === `${ports.first}\n`);

    await window.close(agent);
    await until(async () => (await window.probe('terminals')).length === 0);
    await window.closePages();
    await window.palette('Muster: Show Worktrees');
    await button(view, 'Remove').click();
    await button(view, 'Restore').waitFor();
    assert.ok(!existsSync(agent.cwd));
    await button(view, 'Restore').click();
    await gone(button(view, 'Restore'));
    assert.equal(read(agent.cwd, '.env'), 'KEY=1\n');
  });
});

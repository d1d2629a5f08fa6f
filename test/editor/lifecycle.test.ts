import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, read, until, write } from '../support/scratch';
import { gone, shows, startEditor } from './support/editor';

describe('an agent’s life, by clicks', () => {
  it('is created, prompted, closed and reopened with its conversation and its file', async () => {
    const { window, model, repo } = await startEditor();
    const { page, sidebar } = window;
    await window.showSidebar();

    await sidebar.getByRole('button', { name: 'New Agent' }).click();
    await window.quickInput.fill(
      'Write down the secret word: marmalade [[run echo marmalade > word.txt]] [[say Written.]]',
    );
    await shows(window.quickRow('Branch'), 'muster/write-down-the-secret-word');
    await page.keyboard.press('Enter');

    const card = window.card('Write down the secret word');
    await shows(card, 'Waiting');
    await shows(page.locator('.statusbar'), '0 working, 1 waiting');
    await shows(window.terminal, 'Do you want to proceed');
    await page.keyboard.press('1');
    await shows(card.locator('.last-turn'), /^Written\.$/);

    const [agent] = (await window.call('agents.list', {})).items;
    assert.equal(read(agent.cwd, 'word.txt'), 'marmalade\n');
    assert.equal(git(repo, 'status', '--porcelain'), '');

    await window.reach(agent, { status: 'idle' });
    await card.hover();
    await card.getByRole('button', { name: 'Close agent' }).click();
    const row = window.archived(agent.name);
    await row.getByRole('button', { name: 'Reopen' }).click();
    await gone(row);

    await card.click();
    await sidebar
      .getByRole('textbox', { name: `Prompt “${agent.name}”` })
      .fill('What was the word? [[say You said marmalade.]]');
    await page.keyboard.press('Enter');
    await shows(card.locator('.last-turn'), /^You said marmalade\.$/);

    assert.match(model.requests.at(-1).text, /Write down the secret word: marmalade[\s\S]*Written\./);
    const reopened = await window.get(agent);
    assert.deepEqual([reopened.cwd, reopened.sessionId], [agent.cwd, agent.sessionId]);
    assert.equal(read(agent.cwd, 'word.txt'), 'marmalade\n');
  });

  it('asks before closing a working agent, and archives one whose terminal is trashed', async () => {
    const { window } = await startEditor();
    const [busy, idle] = [await window.start({ name: 'Busy' }), await window.start({ name: 'Calm' })];
    await window.showSidebar();
    await window.send(busy, 'hang');
    await shows(window.card('Busy'), 'Working');

    const dialog = window.page.locator('.monaco-dialog-box');
    for (const answer of ['Cancel', 'Close']) {
      assert.equal((await window.get(busy)).status, 'working');
      await window.card('Busy').hover();
      await window.card('Busy').getByRole('button', { name: 'Close agent' }).click();
      await shows(dialog, '“Busy” is still working');
      await dialog.getByRole('button', { name: answer, exact: true }).click();
    }
    await window.archived('Busy').waitFor();

    await window.card('Calm').click();
    await window.probe('command', 'workbench.action.terminal.kill');
    await window.archived('Calm').waitFor();
    assert.equal((await window.get(idle)).state, 'archived');
    assert.equal(await window.sidebar.getByRole('button', { name: 'Restore team' }).count(), 0);
  });

  it('offers to restore a killed agent, and says so when its worktree was pruned', async () => {
    const { window, model, repo } = await startEditor();
    const agent = await window.start({ profile: 'claude' });
    await window.ask(agent, 'About apples');
    await until(() => existsSync(join(agent.home, 'transcripts', `${agent.sessionId}.jsonl`)));
    await window.showSidebar();

    process.kill(agent.pid, 'SIGKILL');
    await shows(window.card('Scout'), 'Stopped');
    await window.send(agent, 'Queued meanwhile');
    rmSync(agent.worktree.path, { recursive: true });
    git(repo, 'worktree', 'prune');

    await window.sidebar.getByRole('button', { name: 'Restore team' }).click();
    await window.toast('1 restored, 0 already live, 0 failed').waitFor();
    await shows(window.card('Scout'), 'worktree gone — using base repo');
    await window.reach(agent, { status: 'idle', cwd: repo, queueHeld: true, queued: 1 });

    await window.card('Scout').getByRole('button', { name: 'New worktree' }).click();
    await window.turnWhere(agent, ({ text, state }) => text === 'Queued meanwhile' && state === 'completed');
    assert.notEqual((await window.get(agent)).cwd, repo);
    assert.match(model.requests.at(-1).text, /About apples/);
    await gone(window.card('Scout').getByText('worktree gone'));
  });

  it('disables every row while one reopens, and shows a failure under its row', async () => {
    const { window } = await startEditor();
    const [slow, broken] = [await window.start({ name: 'Slow' }), await window.start({ name: 'Broken' })];
    for (const agent of [slow, broken]) {
      await window.ask(agent, 'hello');
      await window.close(agent);
    }
    write(slow.home, { 'toy-slow': '' });
    write(broken.home, { 'toy-other': 'another' });
    await window.showSidebar();

    await window.archived('Slow').getByRole('button', { name: 'Reopen' }).click();
    await shows(window.archived('Slow'), 'reopening…');
    assert.equal(
      await window.sidebar.locator('.archived vscode-button:not([aria-disabled=true])').count(),
      0,
    );
    rmSync(join(slow.home, 'toy-slow'));
    await window.card('Slow').waitFor();

    await window.archived('Broken').getByRole('button', { name: 'Reopen' }).click();
    await shows(
      window.archived('Broken').getByRole('alert'),
      "Couldn't reopen: The CLI opened another conversation",
    );
    assert.equal((await window.get(broken)).state, 'archived');

    const search = window.sidebar.getByRole('textbox', { name: 'Search archived agents' });
    await search.fill('nobody');
    await gone(window.archived('Broken'));
    await search.fill('BROK');
    await window.archived('Broken').getByRole('button', { name: 'Start a new conversation' }).click();
    await window.card('Broken').waitFor();
  });

  it('prompts several selected agents, edits a queued prompt, and tells of one out of sight', async () => {
    const { window } = await startEditor();
    const { sidebar, page } = window;
    const agents = [await window.start({ name: '<b>Ada</b>' }), await window.start({ name: 'Bo' })];
    await window.showSidebar();

    await window.card('Bo').click();
    await window.card('<b>Ada</b>').click({ modifiers: ['Control'] });
    await sidebar.getByRole('textbox', { name: 'Prompt 2 agents' }).fill('ask');
    await page.keyboard.press('Enter');
    await shows(page.locator('.statusbar'), '2 waiting');
    await window.toast(/waits? for you/).waitFor();

    await window.send(agents[1], 'typo');
    await window.card('Bo').getByRole('button', { name: 'Edit this prompt' }).click();
    await window.card('Bo').getByRole('textbox').fill('mended');
    await page.keyboard.press('Enter');
    await gone(window.card('Bo').getByRole('textbox'));

    await page.locator('.statusbar-item', { hasText: 'waiting' }).click();
    await shows(
      page.locator('.quick-input-list .monaco-list-row').first(),
      'Go to the next agent that needs me',
    );
    await page.keyboard.press('Enter');
    await page.locator('.terminal-wrapper.active .xterm.focus').waitFor();
    await page.keyboard.press('y');
    await shows(window.card('<b>Ada</b>'), 'echo: ask');

    await window.probe('type', agents[1].pid, 'y');
    await shows(window.card('Bo'), 'echo: mended');
  });
});

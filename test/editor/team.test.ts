import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudeRig } from '../providers/claude/rig';
import { codexRig } from '../providers/codex/rig';
import { until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { editorSavesTerminals, gone, shows, startEditor } from './support/editor';

describe('a team, by clicks', () => {
  it('has Claude Code delegate to Codex through its tool, and get the answer across a reload', async () => {
    const { window, model } = await startEditor({ rigs: [claudeRig, codexRig] });
    const [ada, bo] = [
      await window.start({ name: 'Ada', profile: 'claude' }),
      await window.start({ name: 'Bo', profile: 'codex' }),
    ];
    await window.showSidebar();

    const input = JSON.stringify({
      to: 'Bo',
      text: 'Count the jars [[hold counting]] [[say Forty-two jars.]]',
    });
    await window.ask(ada, `Hand it over ⟦call delegate ${input}⟧`);
    const consent = window.sidebar.locator('.need', { hasText: 'asks to reach Bo' });
    await consent.getByRole('button', { name: 'Allow' }).click();
    await until(() => model.holds('counting'));
    await editorSavesTerminals(window);

    const reloading = window.reload();
    model.release('counting');
    await reloading;

    await window.turnWhere(ada, ({ source, state }) => source === 'answer' && state === 'completed');
    assert.deepEqual(
      model.asked('About the work that you delegated').map(({ prompt }) => prompt.split('\n').at(-1)),
      ['Forty-two jars.'],
    );
    assert.equal(
      model.asked('Count the jars').filter(({ prompt }) => prompt.includes('delegates this')).length,
      1,
    );
    assert.deepEqual(
      (await window.call('delegations.list', { agentId: bo.id })).items.map(({ state }) => state),
      ['answered'],
    );
    assert.equal((await window.get(bo)).pid, bo.pid);
  });

  it('answers an approval and continues after a failure, from “Needs you”', async () => {
    const { window, model } = await startEditor();
    const agent = await window.start({ profile: 'claude' });
    await window.showSidebar();

    const turn = await window.send(agent, 'Make it [[run touch made.txt]] [[fail]]');
    const approval = window.sidebar.locator('.need.approval');
    await shows(approval.locator('pre'), /^touch made\.txt$/);
    await shows(window.page.locator('.activitybar .badge-content'), '1');
    await approval.getByRole('button', { name: 'Allow' }).click();
    await window.settled(turn);
    assert.ok(existsSync(join(agent.cwd, 'made.txt')));

    await shows(window.sidebar.locator('.need.failure'), 'Usage limit reached');
    await window.sidebar.getByRole('button', { name: 'Continue all' }).click();
    await window.sidebar.locator('.need.answer').getByRole('button', { name: 'Mark as read' }).click();
    await gone(window.sidebar.locator('.needs'));
    assert.match(model.requests.at(-1).prompt, /Continue where you left off\.$/);
  });

  it('shows replies as safe Markdown, and runs a job from the agent’s page', async () => {
    const { window } = await startEditor();
    const { view, page } = window;
    const agent = await window.start();
    await window.palette("Muster: Open Agent's Page");
    await window.quickRow('Scout').click();

    const text = '**bold** <img src=x> ![pixel](https://example.com/p.png) [run](command:muster.deleteAgent)';
    await view.getByRole('textbox', { name: 'Prompt “Scout”' }).fill(text);
    await page.keyboard.press('Enter');
    await shows(view.locator('.markdown strong'), 'bold');
    assert.equal(await view.locator('.exchange :is(img, a[href^="command"])').count(), 0);

    await view.getByRole('tab', { name: 'Work' }).click();
    await view
      .getByRole('textbox', { name: /Describe a job/ })
      .fill(
        `echo first; echo new > made.txt; until [ -e ${agent.home}/go ]; do sleep 0.05; done; echo second`,
      );
    await view.getByRole('button', { name: 'Start job' }).click();
    await view.getByRole('button', { name: 'Log', exact: true }).click();
    const line = (words) => page.locator('.view-line').filter({ hasText: new RegExp(`^${words}$`) });
    await line('first').waitFor();
    write(agent.home, { go: '' });
    await line('second').waitFor();

    await window.probe('command', 'workbench.action.closeActiveEditor');
    await view.getByRole('button', { name: 'Changes' }).click();
    await shows(page.locator('.multiDiffEditor'), 'made.txt');
    await window.probe('command', 'workbench.action.closeActiveEditor');
    await view.getByRole('button', { name: 'Complete', exact: true }).click();
    await shows(view.locator('.pill'), 'Completed');
  });

  it('sends a selection and a problem with the agent’s own path, and finds them after it is closed', async () => {
    const { window, repo } = await startEditor();
    const { page, view } = window;
    const agent = await window.start();
    const [mine, its] = [repo, agent.cwd].map((folder) => join(folder, 'README.md'));

    await window.probe('select', mine, [0, 2], [0, 6]);
    await page.locator('.view-line', { hasText: 'Shop' }).waitFor();
    await page.keyboard.press('Shift+F10');
    await page.getByRole('menuitem', { name: 'Send Selection to Agent' }).hover();
    await page.keyboard.press('Enter');
    await window.quickRow('Scout').click();
    await shows(page.locator('.quick-input-title'), 'Prompt “Scout”');
    await window.quickInput.fill('改成商店');
    await page.keyboard.press('Enter');

    await until(() => toySaw(agent, 'prompt').length === 1);
    await window.probe('diagnose', mine, 0, 'Heading is too short');
    await window.palette('Muster: Send Problem to Agent');
    await window.quickRow('Scout').click();
    await shows(page.locator('.quick-input-title'), 'Prompt “Scout”');
    await page.keyboard.press('Enter');
    await until(() => toySaw(agent, 'prompt').length === 2);
    assert.deepEqual(toySaw(agent, 'prompt'), [
      `改成商店\n\n${its}:1\n\n\`\`\`\nShop\n\`\`\``,
      `Fix this problem.\n\n${its}:1\n\nHeading is too short\n\n\`\`\`\n# Shop\n\`\`\``,
    ]);

    await window.reach(agent, { status: 'idle' });
    await window.close(agent);
    await window.palette('Muster: Search Conversations');
    await page.getByPlaceholder('Search every agent').fill('商店');
    await window.quickRow('改成商店').click();
    await shows(view.locator('.prompt').last(), '改成商店');
    await view.getByRole('button', { name: 'Reopen' }).click();
    await window.reach(agent, { state: 'active' });
  });
});

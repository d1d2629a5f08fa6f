import assert from 'node:assert/strict';
import { join } from 'node:path';
import { holdHook } from '../support/hold-hook';
import { git, scratchFolder, until } from '../support/scratch';
import { toyProfile } from '../support/toy';
import { shows, startEditor } from './support/editor';
import { menuOf, offered, openLink } from './support/workbench';

describe('a first run', () => {
  it('leads from no CLI to a reopened agent, ticks each step as it happens, and links to the agent', async () => {
    const bin = scratchFolder();
    const { window, repo } = await startEditor({
      rigs: [],
      loginPath: [bin],
      profiles: { toy: { ...toyProfile, command: 'toy-cli' } },
      settings: { 'extensions.confirmedUriHandlerExtensionIds': ['muster.muster'] },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const { page, sidebar, view, quickInput, quickRow, toast } = window;
    const step = (id) => page.locator(`.getting-started-step[data-step-id="muster.muster#start#${id}"]`);
    const ticked = async () =>
      page
        .locator('.getting-started-step .codicon.complete')
        .evaluateAll((marks) => marks.map((mark) => mark.dataset.doneStepId.split('#').at(-1)).join());
    const reached = (steps) => until(async () => (await ticked()) === steps, ticked);
    // The tour focuses a step a moment after it opens it, which would close any picker.
    const settles = (within) => within.and(page.locator(':focus')).waitFor();
    async function press(id, name) {
      // A real click would focus the step at once, and hide that moment.
      await step(id).dispatchEvent('click');
      await settles(step(id));
      await step(id).getByRole('button', { name }).click();
    }

    assert.ok(!(await offered(window, 'Close Agent')).includes('Close Agent'));
    await window.showSidebar();
    await sidebar.getByRole('button', { name: 'tour' }).click();
    await reached('folder');
    await settles(page.locator('.getting-started-step'));

    await sidebar.getByRole('button', { name: 'New Agent' }).click();
    await toast('No agent CLI was found').getByRole('button', { name: 'Install a CLI' }).click();
    await quickRow('codex').click();
    await shows(window.terminal, /[$#]\snpm\sinstall\s-g\s@openai\/codex/);
    await window.terminal.click({ force: true });
    await page.keyboard.press('Control+u');
    await until(async () => !/[$#]\snpm/.test(await window.terminal.innerText()));
    await page.keyboard.type(`ln -s ${process.execPath} ${join(bin, 'toy-cli')}\n`);
    await reached('cli,folder');

    // The keys work from a terminal. Cancel takes all back, and keeps what was typed.
    const hook = holdHook(repo, 'post-checkout');
    await page.keyboard.press('Control+k');
    await page.keyboard.press('l');
    await quickInput.fill('Tidy up');
    await quickRow('Start “Tidy up”').click();
    await hook.reached();
    await toast('Starting the agent').waitFor();
    await window.screenshot('first-run-progress');
    await toast('Starting the agent').getByRole('button', { name: 'Cancel' }).click();
    await toast('Cancelling').waitFor();
    await hook.release();
    await quickRow('Start “Tidy up”').waitFor();
    assert.equal(git(repo, 'branch', '--format=%(refname:short)'), 'main');
    assert.equal(await ticked(), 'cli,folder');

    await quickRow('Start “Tidy up”').click();
    await reached('cli,folder,agent,answer');
    await window.screenshot('first-run');
    assert.ok((await offered(window, 'Close Agent')).includes('Close Agent'));
    const onCard = await menuOf(window, window.card('Tidy up'), 'Copy Link');
    assert.ok(onCard.includes("Review Agent's Changes") && !onCard.includes('Reopen Agent'), String(onCard));

    await press('close', 'Close Agent');
    await quickRow('Tidy up').click();
    await reached('cli,folder,agent,answer,close');
    const inArchive = await menuOf(window, window.archived('Tidy up'));
    assert.ok(inArchive.includes('Reopen Agent') && !inArchive.includes('Close Agent'), String(inArchive));
    await press('reopen', 'Reopen Agent');
    await quickRow('Tidy up').click();
    await reached('cli,folder,agent,answer,close,reopen');

    // A link opens a page and no more, whatever it asks for.
    const [agent] = await window.call('agents.roster', {});
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(link, `code-oss://muster.muster/agent/${agent.id}`);
    await window.close(agent);
    await openLink(window, `${link}?deleting=true&tab=settings&prompt=hello`);
    await shows(view.locator('body'), 'echo: Tidy up');
    assert.equal(await view.locator('dialog').count(), 0);
    assert.deepEqual([(await window.get(agent)).state, (await window.turns(agent)).length], ['archived', 1]);

    await window.call('agents.delete', { id: agent.id, name: agent.name });
    await openLink(window, link);
    await toast('This link’s agent was deleted').waitFor();
    await openLink(window, `${link}/delete`);
    await toast('names no agent or task').waitFor();

    const file = {
      format: 'muster-task',
      version: 1,
      title: 'Audit',
      nodes: [{ id: 'g', kind: 'goal', text: 'Audit' }],
      edges: [],
    };
    const task = await window.call('tasks.import', { file, cwd: repo, profile: 'toy' });
    await menuOf(window, sidebar.locator('.task-row'), 'Copy Link');
    await until(async () =>
      (await page.evaluate(() => navigator.clipboard.readText())).endsWith(`/task/${task.id}`),
    );
    await openLink(window, await page.evaluate(() => navigator.clipboard.readText()));
    await shows(page.locator('.tab.active'), 'Audit');
  });
});

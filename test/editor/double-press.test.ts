import assert from 'node:assert/strict';
import { toySaw } from '../support/toy';
import { fileOf } from '../tasks/support';
import { gone, shows, startEditor } from './support/editor';

/** The page redraws between the presses, but no answer can reach it, as with a host that is busy. */
async function enterTwice(field, text) {
  await field.fill(text);
  await field.evaluate(async (element) => {
    for (let presses = 0; presses < 2; presses++) {
      element.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, composed: true }));
      for (let ticks = 0; ticks < 10; ticks++) await Promise.resolve();
    }
  });
}

describe('Enter, pressed again before the answer', () => {
  it('sends a job, its input, a prompt that left the queue and a hint only once', async () => {
    const { window, repo } = await startEditor({ rigs: [] });
    const { view, call } = window;
    const field = (name) => view.getByRole('textbox', { name });
    const agent = await window.start({ isolate: false });
    await window.probe('command', 'muster.openAgent', { agentIds: [agent.id] });

    await window.send(agent, 'hang');
    await window.reach(agent, { status: 'working' });
    const queued = await window.send(agent, 'typo');
    await view.getByRole('button', { name: 'Edit this prompt' }).click();
    await call('turns.stop', { id: queued.id });
    await shows(view.getByRole('alert'), 'left the queue');
    await enterTwice(field('Edit this prompt'), 'mended');
    await gone(field('Edit this prompt'));
    assert.equal((await window.turns(agent)).filter(({ text }) => text === 'mended').length, 1);

    await view.getByRole('tab', { name: 'Work' }).click();
    await enterTwice(field(/Describe a job/), 'echo first');
    await shows(view.locator('.markdown'), 'first');
    const { items: jobs } = await call('jobs.list', { agentId: agent.id });
    assert.equal(jobs.length, 1);

    await enterTwice(field(/further input/), 'echo second');
    await shows(view.locator('.markdown'), 'second');
    await window.jobIn(jobs[0], 'review');
    assert.deepEqual(toySaw(agent, 'job').slice(1), ['echo second']);

    await call('tasks.import', { file: fileOf('g1'), cwd: repo, profile: 'toy' });
    await window.closePages();
    await window.showSidebar();
    await window.sidebar.locator('.task-row').click();
    await enterTwice(field('Give the planner a hint'), 'Look at the cart');
    await shows(view.locator('.node'), 'Look at the cart');
    await field('Give the planner a hint').fill('Then at the orders');
    await window.page.keyboard.press('Enter');
    await shows(view.locator('.node'), 'Then at the orders');
    assert.equal(await view.locator('.node', { hasText: 'Look at the cart' }).count(), 1);
  });
});

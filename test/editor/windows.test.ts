import assert from 'node:assert/strict';
import { join } from 'node:path';
import { identify } from '../../src/processes/table';
import { makeRepository, until } from '../support/scratch';
import { toySaw } from '../support/toy';
import { editorSavesTerminals, gone, shows, startEditor } from './support/editor';

describe('windows', () => {
  it('adopts its terminals after a reload, and hears of a turn that ended meanwhile', async () => {
    const { window, model } = await startEditor();
    const [claude, toy] = [
      await window.start({ name: 'Ada', profile: 'claude' }),
      await window.start({ name: 'Bo' }),
    ];
    const turn = await window.send(claude, 'Think [[hold long]] [[say Marmalade]]');
    await until(() => model.holds('long'));
    await editorSavesTerminals(window);

    const reloading = window.reload();
    model.release('long');
    await reloading;

    assert.equal((await window.settled(turn)).reply, 'Marmalade');
    assert.equal((await window.ask(toy, 'again')).reply, 'echo: again');
    assert.deepEqual(toySaw(toy, 'prompt'), ['again']);
    assert.deepEqual(
      (await window.probe('terminals')).map(({ pid }) => pid).sort(),
      [claude.pid, toy.pid].sort(),
    );
    assert.equal((await window.get(claude)).pid, claude.pid);
  });

  it('shows the same roster in a second window, which restarts nobody and can prompt and close', async () => {
    const { window, openWindow, folder } = await startEditor();
    const agent = await window.start();
    const second = await openWindow({ folder: makeRepository(join(folder, 'blog')) });
    await Promise.all([window.showSidebar(), second.showSidebar()]);

    await second.sidebar.getByRole('button', { name: 'New Agent' }).waitFor();
    await second.sidebar.getByRole('button', { name: 'This project' }).click();
    await shows(second.card('Scout'), 'Idle');
    assert.equal((await second.reopen(agent)).outcome, 'already-live');

    await second.send(agent, 'from afar');
    await Promise.all([window, second].map((each) => shows(each.card('Scout'), 'echo: from afar')));
    assert.equal(toySaw(agent, 'start').length, 1);

    await second.close(agent);
    await gone(window.card('Scout'));
    assert.equal(await identify(agent.pid), undefined);
  });

  it('restores the team in roster order after the editor was killed, without those that were closed', async () => {
    const editor = await startEditor();
    const agents = [];
    for (const name of ['Ada', 'Bo', 'Cy']) agents.push(await editor.window.start({ name }));
    await editor.window.close(agents[1]);

    await editor.crash();
    const window = await editor.openWindow();
    await window.showSidebar();
    await shows(window.sidebar.getByRole('status'), '2 agents stopped');

    await window.palette('Muster: Restore Team');
    await window.toast('2 restored').waitFor();
    const states = await Promise.all(agents.map(async (agent) => (await window.get(agent)).state));
    assert.deepEqual(states, ['active', 'archived', 'active']);
  });
});

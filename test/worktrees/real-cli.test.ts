import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudeRig } from '../providers/claude/rig';
import { setUp } from '../providers/conformance/setup';
import { until, write } from '../support/scratch';

describe('a real CLI', () => {
  it('has a typed turn retracted, and still knows why in a new conversation', async () => {
    const { window, model, start, typeLine } = await setUp(claudeRig);
    const agent = await start();
    await typeLine(agent, 'Go [[hold edit]]');
    await until(() => model.holds('edit'));
    const { id } = await window.turnWhere(agent, ({ source }) => source === 'terminal');
    const checkpoints = async () => (await window.call('checkpoints.list', { agentId: agent.id })).items;
    await until(async () => (await checkpoints()).some(({ turnId }) => turnId === id));
    write(agent.cwd, { 'bad.txt': '' });
    model.release('edit');
    await window.settled({ id, agentId: agent.id });

    await window.call('turns.retract', { id, reason: 'Wrong API' });
    assert.ok(!existsSync(join(agent.cwd, 'bad.txt')));
    await window.turnWhere(agent, ({ source, state }) => source === 'muster' && state === 'completed');
    assert.equal(model.asked('Reason: Wrong API').length, 1);

    write(agent.cwd, { 'keep.txt': '' });
    await window.close(agent);
    await window.reopen(agent, { fresh: true });
    await window.ask(agent, 'Hello again');
    assert.match(model.asked('Hello again')[0].text, /Wrong API/);
  });
});

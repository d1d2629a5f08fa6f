import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { PROMPT_LIMIT } from '../../src/protocol/turns';
import { until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start({ isolate: false });

  async function busyWith(prompt, status = 'working') {
    const turn = await window.send(agent, prompt);
    await window.reach(agent, { status });
    return turn;
  }
  return { ...world, window, agent, busyWith };
}

describe('turns', () => {
  it('are delivered once and in order, from two windows, after the agent comes back', async () => {
    const { window, agent, openWindow } = await setUp();
    const windows = [window, await openWindow()];
    await window.close(agent);

    const texts = Array.from({ length: 12 }, (_, index) => `prompt ${index}`);
    let last;
    for (const [index, text] of texts.entries()) last = await windows[index % 2].send(agent, text);
    await windows[1].reopen(agent);

    assert.equal((await window.settled(last)).reply, 'echo: prompt 11');
    assert.deepEqual(toySaw(agent, 'prompt'), texts);
  });

  it('cannot end the paste or drive the terminal', async () => {
    const { window, agent } = await setUp();
    await window.ask(agent, 'a\x1b[201~\rbye\r\x03\x9b');
    assert.deepEqual(toySaw(agent, 'prompt'), ['a␛[201~\nbye\n␃\ufffd']);
  });

  it('wait while a dialog is open, steering ones too', async () => {
    const { window, agent, pty, busyWith } = await setUp();
    await busyWith('ask', 'waiting');
    const steering = await window.send(agent, 'steer', { steer: true });
    await window.call('agents.update', { id: agent.id, name: 'Another commit' });
    assert.equal((await window.get(agent)).queued, 1);

    pty.type(agent.pid, 'y');
    assert.equal((await window.settled(steering)).reply, 'echo: steer');
  });

  it('can be edited or cancelled only while queued', async () => {
    const { window, agent, pty, busyWith } = await setUp();
    const running = await busyWith('ask', 'waiting');
    const [dropped, edited] = [await window.send(agent, 'dropped'), await window.send(agent, 'typo')];

    assert.equal((await window.call('turns.stop', { id: dropped.id })).state, 'cancelled');
    await window.call('turns.update', { id: edited.id, text: 'mended' });
    await assert.rejects(window.call('turns.update', { id: running.id, text: 'late' }), { code: 'conflict' });

    pty.type(agent.pid, 'y');
    await window.settled(edited);
    assert.deepEqual(toySaw(agent, 'prompt'), ['ask', 'mended']);
  });

  it('stay running after a stop was asked for, until the CLI has stopped, and then hold the queue', async () => {
    const { window, agent, busyWith } = await setUp();
    write(agent.home, { 'toy-deaf': '' });
    const turn = await busyWith('hang');
    const steering = await window.send(agent, 'also this', { steer: true });
    await until(() => toySaw(agent, 'steer').length === 1);
    const queued = await window.send(agent, 'later');

    await window.call('turns.stop', { id: turn.id });
    assert.deepEqual(
      (await window.turns(agent)).map(({ state }) => state),
      ['running', 'steering', 'queued'],
    );

    rmSync(join(agent.home, 'toy-deaf'));
    for (const each of [turn, steering]) assert.equal((await window.settled(each)).state, 'cancelled');
    await window.reach(agent, { status: 'idle', queueHeld: true, queued: 1 });

    await window.call('agents.update', { id: agent.id, queueHeld: false });
    assert.equal((await window.settled(queued)).state, 'completed');
  });

  it('put a correction first, though it was sent before the stop took effect', async () => {
    const { window, agent, busyWith } = await setUp();
    write(agent.home, { 'toy-deaf': '' });
    const turn = await busyWith('hang');
    const older = await window.send(agent, 'older');
    await window.call('turns.stop', { id: turn.id });
    await window.send(agent, 'correction');
    rmSync(join(agent.home, 'toy-deaf'));

    await window.settled(older);
    assert.deepEqual(toySaw(agent, 'prompt'), ['hang', 'correction', 'older']);
  });

  it('can be stopped when the CLI never got them', async () => {
    const { window, agent } = await setUp();
    const lost = mock.method(window.terminals, 'write', () => {});
    const turn = await window.send(agent, 'lost');
    await until(() => lost.mock.callCount() === 1);

    await window.call('turns.stop', { id: turn.id });
    assert.equal((await window.settled(turn)).state, 'cancelled');
  });

  it('return the same turn for a repeated id, and refuse it with other text', async () => {
    const { window, agent } = await setUp();
    const id = randomUUID();
    await window.settled(await window.send(agent, 'once', { id }));

    assert.equal((await window.send(agent, 'once', { id })).state, 'completed');
    await assert.rejects(window.send(agent, 'twice', { id }), { code: 'conflict' });
    assert.deepEqual(toySaw(agent, 'prompt'), ['once']);
  });

  it('are refused when blank, too long, or for a CLI that reports nothing', async () => {
    const { window, agent, profiles } = await setUp();
    for (const text of [' \n', 'x'.repeat(PROMPT_LIMIT + 1), 'a\0b']) {
      await assert.rejects(window.send(agent, text), { code: 'invalid', details: { field: 'text' } });
    }

    profiles.mute = { command: 'cat' };
    const mute = await window.create({ profile: 'mute' });
    assert.equal(mute.status, 'unknown');
    await assert.rejects(window.send(mute, 'hello'), { code: 'invalid' });
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { migrations } from '../../src/storage/schema';
import { openStore } from '../storage/open';
import { afterTest, read, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';
import { createClock } from './clock';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

async function setUp(start = '2027-01-04T08:00:00Z') {
  const [world, clock] = [createWorld(), createClock(start)];
  const window = await world.openWindow({ clock });
  const agent = await window.start({ isolate: false });
  const agentId = agent.id;

  return {
    ...{ world, clock, window, agent, agentId },
    create: (schedule, prompt = 'check') => window.call('automations.create', { agentId, prompt, schedule }),
    first: async () => (await window.call('automations.list', { agentId })).items[0],
    /** Lets time pass, and returns the turns that routines have queued. A call waits for the writes before it. */
    async pass(ms, through = window) {
      clock.advance(ms);
      await through.get(agent);
      return (await through.turns(agent)).filter(({ source }) => source !== 'user');
    },
  };
}

describe('an automation', () => {
  it('fires on time, keeps its beat, and leaves no timer when nothing is scheduled', async () => {
    const { clock, window, agent, create, first, pass } = await setUp();
    assert.equal(clock.timers.size, 0);
    const { id, nextTimes } = await create({ everySeconds: 3600 });
    assert.deepEqual(
      nextTimes,
      ['09', '10', '11'].map((hour) => `2027-01-04T${hour}:00:00.000Z`),
    );

    assert.deepEqual(await pass(HOUR - 1), []);
    const [turn] = await pass(MINUTE);
    assert.equal((await window.settled(turn)).state, 'completed');
    assert.match(toySaw(agent, 'prompt')[0], /scheduled prompt.*\n\ncheck$/);
    assert.equal((await first()).nextTimes[0], '2027-01-04T10:00:00.000Z');

    await window.call('automations.update', { id, paused: true });
    assert.equal(clock.timers.size, 0);
    assert.equal((await pass(DAY)).length, 1);
    assert.equal((await window.call('automations.update', { id, paused: false })).state, 'active');
    assert.equal((await pass(0)).length, 1);
  });

  for (const [change, cron, start, expected] of [
    ['a skipped hour', '30 2 * * *', '2027-03-13T00:00Z', ['03-13T07:30', '03-14T07:00', '03-15T06:30']],
    ['a repeated hour', '30 1 * * *', '2027-11-06T00:00Z', ['11-06T05:30', '11-07T05:30', '11-08T06:30']],
  ]) {
    it(`fires once a day across ${change}`, async () => {
      const { window, create, first, pass } = await setUp(start);
      await create({ cron, timezone: 'America/New_York' });

      const fired = [];
      for (let step = 0; step < 3 * 48; step += 1) {
        const turn = (await pass(HOUR / 2))[fired.length];
        if (turn)
          fired.push(
            await window
              .settled(turn)
              .then(first)
              .then(({ lastFiredAt }) => lastFiredAt.slice(5, 16)),
          );
      }
      assert.deepEqual(fired, expected);
    });
  }

  it('catches up once, within a minute of a sleep', async () => {
    const { clock, window, create, pass } = await setUp();
    await create({ cron: '0 9 * * *', timezone: 'UTC' });
    clock.sleep(5 * DAY);

    const [turn] = await pass(MINUTE);
    await window.settled(turn);
    assert.equal((await pass(MINUTE)).length, 1);
  });

  it('fires once with two windows, and once after all were closed', async () => {
    const { world, clock, window, agent, create, pass } = await setUp();
    await create({ everySeconds: 60 });
    await create({ at: '2030-01-01T00:00:00Z' }, 'not yet due');
    const second = await world.openWindow({ clock });
    assert.equal(clock.timers.size, 2);

    await window.settled((await pass(MINUTE))[0]);
    assert.equal((await pass(0, second)).length, 1);

    await second.quit();
    await window.quit();
    clock.sleep(DAY);
    const next = await world.openWindow({ clock });
    next.terminals.show(agent.pid);
    await next.settled((await pass(0, next))[1]);
    assert.equal((await pass(0, next)).length, 2);
  });

  it('neither passes nor releases a held queue, and never piles up in it', async () => {
    const { window, agent, agentId, create, pass } = await setUp();
    const hanging = await window.send(agent, 'hang');
    await window.reach(agent, { status: 'working' });
    await window.send(agent, 'earlier');
    await window.call('turns.stop', { id: hanging.id });
    await window.reach(agent, { status: 'idle', queueHeld: true });

    const { id } = await create({ everySeconds: 60 });
    for (let round = 0; round < 5; round += 1) await pass(MINUTE);
    const queue = async () =>
      (await window.call('turns.list', { agentId, state: 'queued' })).items.map(({ text }) => text);
    assert.deepEqual(await queue(), ['earlier', 'check']);
    assert.equal((await window.get(agent)).queueHeld, true);

    await window.call('automations.delete', { id });
    assert.deepEqual(await queue(), ['earlier']);
  });

  it('waits while its agent is archived', async () => {
    const { window, agent, create, first, pass } = await setUp();
    await create({ at: '2027-01-04T10:00:00+01:00' });
    await window.close(agent);
    assert.deepEqual(await pass(DAY), []);

    await window.reopen(agent);
    assert.equal((await window.settled((await pass(0))[0])).state, 'completed');
    assert.equal((await first()).state, 'done');
  });

  it('does not fire behind a deletion’s fence, but does if the fence is lifted', async () => {
    const { world, window, agent, agentId, create, pass } = await setUp();
    await create({ everySeconds: 3600 });
    await window.call('reflections.setPlan', { agentId, cadence: 'hourly' });
    await window.ask(agent, 'work');
    const store = await openStore(world.storage, { migrations });
    afterTest(() => store.close());
    const fence = (fenced) =>
      store.write((tx) => tx.update('agents', agentId, { fenced })).then(() => window.get(agent));

    await fence(true);
    assert.deepEqual(await pass(HOUR), []);
    await assert.rejects(create({ everySeconds: 5 }), { key: 'agent.beingDeleted' });
    await fence(false);
    assert.equal((await pass(0))[0].source, 'automation');
  });

  it('blocks a deletion once it runs', async () => {
    const { window, agent, create, pass } = await setUp();
    write(agent.home, { 'toy-deaf': '' });
    await create({ everySeconds: 60 });
    await pass(MINUTE);
    await window.reach(agent, { status: 'working' });
    await assert.rejects(window.call('agents.delete', { id: agent.id, name: agent.name }), {
      code: 'blocked',
    });
  });

  it('never fires when it comes due during a deletion, which counts it and refuses late writes', async () => {
    const { clock, window, agent, agentId, create } = await setUp();
    await create({ everySeconds: 60 });
    await window.call('reflections.setPlan', { agentId, cadence: 'daily' });
    const { removes } = await window.call('agents.previewDelete', { id: agentId });
    assert.deepEqual([removes.automations, removes.reflection_plans], [1, 1]);

    // The first commit of the deletion is its fence.
    const seen = [];
    const stopWatching = window.engine.watch(
      'turns.list',
      { agentId },
      ({ items }) => seen.push(...items),
      () => {},
    );
    const stop = window.engine.onChange(() => {
      stop();
      clock.advance(MINUTE);
    });
    await window.call('agents.delete', { id: agentId, name: agent.name });
    stopWatching();

    assert.deepEqual(seen, []);
    await assert.rejects(create({ everySeconds: 60 }), { code: 'deleted' });
    await assert.rejects(window.call('reflections.setPlan', { agentId, cadence: 'daily' }), {
      code: 'deleted',
    });
  });

  it('starts only when the user accepts an agent’s proposal', async () => {
    const { window, agent, create, pass } = await setUp();
    const tools = await toolsOf(agent);
    const { id } = await tools.call('propose_automation', {
      prompt: 'watch',
      schedule: { everySeconds: 60 },
    });
    assert.match((await window.needs('notification'))[0].text, /propose an automation.*watch/);
    assert.equal(
      (await window.call('automations.update', { id, paused: false, schedule: { everySeconds: 30 } })).state,
      'proposed',
    );
    assert.deepEqual(await pass(HOUR), []);

    await window.call('automations.accept', { id });
    assert.deepEqual(await window.needs('notification'), []);
    assert.equal((await pass(MINUTE)).length, 1);

    const users = await create({ everySeconds: 600 });
    await assert.rejects(tools.call('cancel_automation', { id: users.id }), /Only the user/);
    const colleague = await toolsOf(await window.start({ name: 'Bo' }));
    await assert.rejects(colleague.call('cancel_automation', { id }), /Only the user/);
    await tools.call('cancel_automation', { id });
    assert.deepEqual(
      (await tools.call('list_routines')).automations.map((each) => each.id),
      [users.id],
    );
  });

  it('refuses a schedule that cannot fire, and is made once for one id', async () => {
    const { window, agentId, create } = await setUp();
    for (const [schedule, key] of [
      [{ cron: 'every morning' }, 'schedule.cron'],
      [{ cron: '0 0 30 2 *' }, 'schedule.never'],
      [{ cron: '0 9 * * *', timezone: 'Mars/Olympus' }, 'schedule.timezone'],
      [{ at: '2020-01-01T00:00:00Z' }, 'schedule.past'],
      [{ everySeconds: 0 }, 'error.field'],
      [{ everySeconds: 5, cron: '* * * * *' }, 'error.field'],
    ])
      await assert.rejects(create(schedule), { code: 'invalid', key });

    const input = { agentId, id: randomUUID(), prompt: 'a', schedule: { everySeconds: 60 } };
    assert.deepEqual(
      await window.call('automations.create', input),
      await window.call('automations.create', input),
    );
    await assert.rejects(window.call('automations.create', { ...input, prompt: 'b' }), { code: 'conflict' });
  });
});

describe('reflection', () => {
  it('is off by default, and follows only new activity, at rest', async () => {
    const { window, agent, agentId, pass } = await setUp();
    await window.ask(agent, 'old work');
    assert.deepEqual(await pass(2 * DAY), []);

    await window.call('reflections.setPlan', { agentId, cadence: 'sixHourly' });
    assert.deepEqual(await pass(DAY), []);

    const hanging = await window.send(agent, 'hang');
    await window.reach(agent, { status: 'working' });
    assert.deepEqual(await pass(0), []);
    await window.call('turns.stop', { id: hanging.id });
    await window.reach(agent, { status: 'idle', queueHeld: true });
    assert.deepEqual(await pass(0), []);

    await window.call('agents.update', { id: agentId, queueHeld: false });
    await window.settled((await pass(0))[0]);
    await window.ask(agent, 'more work');
    assert.equal((await pass(6 * HOUR - 1)).length, 1);
    await window.settled((await pass(1))[1]);
    assert.equal((await pass(DAY)).length, 2, 'a reflection is no activity');
  });

  for (const [size, lines] of [
    ['a small', 1],
    ['a very large', 600],
  ]) {
    it(`records ${size} change to the memory, which can be undone`, async () => {
      const { window, agent, agentId, pass } = await setUp();
      const tools = await toolsOf(agent);
      await tools.call('remember', { note: 'Tests run with npm.' });
      await window.call('reflections.setPlan', { agentId, cadence: 'hourly' });
      await window.ask(agent, 'work');

      write(agent.home, { 'toy-deaf': '' });
      const [turn] = await pass(HOUR);
      const { revision } = await tools.call('read_memory');
      await tools.call('rewrite_memory', { revision, text: 'Tests run with pnpm.\n'.repeat(lines) });
      await tools.call('update_soul', {
        revision: (await tools.call('read_soul')).revision,
        text: 'Be brief.',
        reason: 'Asked twice',
      });
      rmSync(join(agent.home, 'toy-deaf'));

      const record = await until(async () =>
        (await window.call('reflections.list', { agentId })).items.find(({ state }) => state === 'done'),
      );
      assert.match(record.memoryPatch, /^-Tests run with npm\.\n\+Tests run with pnpm\./m);
      assert.deepEqual([record.id, record.soulChanged], [turn.id, true]);

      await tools.call('remember', { note: 'Later.' });
      await window.call('reflections.undo', { id: record.id });
      assert.equal(read(agent.home, 'memory.md'), 'Tests run with npm.\n\nLater.\n');
    });
  }
});

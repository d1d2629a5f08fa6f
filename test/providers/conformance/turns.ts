import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/scratch';
import { setUp } from './setup';

export function turnConformance(rig) {
  it('starts with its soul and memory, answers its first prompt, and counts tokens', async () => {
    const { window, model, provider } = await setUp(rig);
    const agent = await window.create({
      profile: rig.provider,
      soul: 'Speak like a pirate.',
      prompt: 'Hi [[say Ahoy]]',
    });

    const turn = await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.equal(turn.reply, 'Ahoy');
    assert.equal(model.asked('Hi').length, 1);
    assert.match(model.requests[0].text, /Speak like a pirate\./);
    assert.ok(model.requests[0].text.includes(join(agent.home, 'memory.md')));

    await window.until(agent, async () => (await window.get(agent)).usage.output > 0);
    const idle = await window.reach(agent, { status: 'idle', unread: true });
    assert.equal(idle.usage.cost !== null, provider.abilities.cost);
    assert.equal((await window.turns(agent)).length, 1);
  });

  it('delivers awkward prompts whole and in order, as text, and keeps a half-typed draft out of them', async () => {
    const { window, model, world, start, onScreen } = await setUp(rig);
    const agent = await start();
    world.pty.type(agent.pid, 'half typed');
    await onScreen(agent, 'half typed');

    const long = Array.from({ length: 300 }, (_, line) => `line ${line} 修复 "q" $HOME`).join('\n');
    const prompts = ['/clear everything', '!touch pwned', 'exit', 'ends with \\', long];
    const turns = [];
    for (const text of prompts) turns.push(await window.send(agent, text));
    for (const turn of turns) assert.equal((await window.settled(turn)).state, 'completed');

    assert.equal(model.requests.length, prompts.length);
    for (const [index, text] of prompts.entries())
      assert.ok(model.requests[index].prompt.includes(text), text);
    assert.doesNotMatch(model.requests.at(-1).text, /half typed/);
    assert.ok(!existsSync(join(agent.cwd, 'pwned')));
    assert.equal((await window.turns(agent)).length, prompts.length);
  });

  it('calls Muster’s tools without asking', async () => {
    const { window, model, start } = await setUp(rig);
    await window.start({ name: 'Navigator' });
    const agent = await start();

    assert.equal((await window.ask(agent, 'Who is here? [[call list_colleagues]]')).state, 'completed');
    assert.match(model.requests.at(-1).results[0], /Navigator/);
  });

  it('records a prompt that is typed in the terminal', async () => {
    const { window, start, typeLine } = await setUp(rig);
    const agent = await start();
    await typeLine(agent, 'typed here');

    const turn = await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.deepEqual([turn.text, turn.source, turn.reply], ['typed here', 'terminal', 'Done.']);
  });

  it('waits at an approval, delivers nothing into it, and clears it when the terminal answers', async () => {
    const { window, world, model, start, onScreen } = await setUp(rig);
    const agent = await start();
    await rig.beforeDialog?.({ pty: world.pty, pid: agent.pid });
    const turn = await window.send(agent, rig.needsApproval ?? 'Make it [[run touch made.txt]]');
    await window.reach(agent, { status: 'waiting' });
    const next = await window.send(agent, 'Next one');
    const steering = await window.send(agent, 'Steering', { steer: true });

    const [approval] = await approvalsOf(window, agent);
    assert.match(approval.detail, /touch made\.txt/);
    await onScreen(agent, rig.approvalOnScreen ?? 'Do you want to proceed');
    assert.deepEqual(
      (await window.turns(agent)).map(({ state }) => state),
      ['running', 'queued', 'queued'],
    );
    assert.ok(!existsSync(join(agent.cwd, 'made.txt')));
    await window.call('turns.stop', { id: steering.id });

    world.pty.type(agent.pid, rig.keys.approve);
    assert.equal((await window.settled(turn)).state, 'completed');
    assert.ok(existsSync(join(agent.cwd, 'made.txt')));
    assert.deepEqual((await window.call('approvals.list', {})).items, []);
    assert.equal((await window.settled(next)).state, 'completed');
    assert.equal(model.asked('Next one').length, 1);
  });

  it('takes an answer to an approval from Muster, or says that it cannot', async () => {
    const { window, start, provider } = await setUp(rig);
    const agent = await start();

    for (const allow of [false, true]) {
      const turn = await window.send(agent, rig.needsApproval ?? 'Make it [[run touch made.txt]]');
      const [approval] = await approvalsOf(window, agent);
      assert.equal(approval.answerable, provider.abilities.approvals);
      const answer = window.call('approvals.answer', { id: approval.id, allow });
      if (!approval.answerable) return assert.rejects(answer, { code: 'invalid' });

      await answer;
      await window.settled(turn);
      await window.reach(agent, { status: 'idle' });
      assert.equal(existsSync(join(agent.cwd, 'made.txt')), allow);
    }
  });

  it('is idle after Escape, and holds its queue until the user prompts', async () => {
    const { window, world, model, start } = await setUp(rig);
    const agent = await start();
    const turn = await window.send(agent, 'Think [[hold long]]');
    const queued = await window.send(agent, 'Later');
    await window.until(agent, () => model.holds('long'));
    await window.reach(agent, { status: 'working' });

    await (rig.interrupt?.(world.pty, agent.pid) ?? world.pty.type(agent.pid, rig.keys.interrupt));
    assert.equal((await window.settled(turn)).state, 'interrupted');
    await window.reach(agent, { status: 'idle', queueHeld: true, queued: 1 });

    assert.equal((await window.settled(await window.send(agent, '/Instead this'))).state, 'completed');
    assert.equal((await window.settled(queued)).state, 'completed');
    assert.deepEqual(
      model.requests.slice(1).map(({ prompt }) => /(Instead this|Later)$/.exec(prompt)?.[0]),
      ['Instead this', 'Later'],
    );
  });

  it('stops a turn when asked to', async () => {
    const { window, model, start } = await setUp(rig);
    const agent = await start();
    const turn = await window.send(agent, 'Think [[hold long]]');
    await window.until(agent, () => model.holds('long'));

    const asked = await window.call('turns.stop', { id: turn.id });
    assert.deepEqual([asked.state, asked.stopRequested], ['running', true]);
    assert.equal((await window.settled(turn)).state, 'cancelled');
    await window.reach(agent, { status: 'idle', queueHeld: true });
    assert.equal((await window.ask(agent, 'Go on')).state, 'completed');
  });

  it('takes a steering message while it works, or right after if it cannot steer', async () => {
    const { window, model, start, provider } = await setUp(rig);
    const agent = await start();
    const turn = await window.send(agent, 'Think [[hold long]]');
    await window.until(agent, () => model.holds('long'));
    await window.reach(agent, { status: 'working' });

    const steering = await window.send(agent, 'Use tabs', { steer: true });
    const state = provider.abilities.steer ? 'steering' : 'queued';
    await window.turnWhere(agent, (each) => each.id === steering.id && each.state === state);
    model.release('long');

    for (const each of [turn, steering]) assert.equal((await window.settled(each)).state, 'completed');
    await window.until(agent, () => model.requests.at(-1).text.includes('Use tabs'));
    assert.equal(model.requests.at(-1).text.split('Use tabs').length, 2);
  });

  it('fails a turn on an API error, with the reason, and holds its queue', async () => {
    const { window, start } = await setUp(rig);
    const agent = await start();
    const turn = await window.send(agent, 'Try [[fail]]');
    await window.send(agent, 'Later');

    const failed = await window.settled(turn);
    assert.equal(failed.state, 'failed');
    assert.match(failed.error, /Usage limit reached/);
    await window.reach(agent, { status: 'idle', queueHeld: true, queued: 1 });
  });

  it('loses no event when its turn ends while the window reloads', async () => {
    const { window, world, model, start } = await setUp(rig);
    const agent = await start();
    const turn = await window.send(agent, 'Think [[hold long]] [[say Marmalade]]');
    await window.until(agent, () => model.holds('long'));

    const next = await world.reload(window, async () => {
      model.release('long');
      await until(() => /Marmalade(?!\])/.test(world.pty.screen(agent.pid)));
    });
    const ended = await next.settled(turn);
    assert.deepEqual([ended.state, ended.reply], ['completed', 'Marmalade']);
    assert.equal((await next.ask(agent, 'Again')).state, 'completed');
    assert.equal((await next.get(agent)).pid, agent.pid);
    assert.equal((await next.turns(agent)).length, 2);
  });
}

const approvalsOf = (window, agent) =>
  window.until(agent, async () => {
    const { items } = await window.call('approvals.list', { agentId: agent.id });
    return items.length > 0 && items;
  });

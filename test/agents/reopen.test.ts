import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../../src/processes/table';
import { commit, git, makeRepository, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

/** An agent that has spoken, with an uncommitted file. */
async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start();
  await window.ask(agent, 'hello');
  write(agent.cwd, { 'draft.txt': '' });
  return { ...world, window, agent };
}

describe('closing', () => {
  it('ends a detached child that ignores polite signals, and no other agent’s', async () => {
    const { window, agent } = await setUp();
    const other = await window.start({ name: 'Other' });
    for (const each of [agent, other]) await window.ask(each, 'serve');

    const closed = await window.close(agent);
    assert.deepEqual([closed.state, closed.status, closed.pid], ['archived', 'stopped', null]);
    for (const pid of [agent.pid, ...toySaw(agent, 'server')]) assert.equal(await identify(pid), undefined);
    assert.ok(await identify(toySaw(other, 'server')[0]));
  });

  it('happens at the trash can and at the CLI’s goodbye, but not at a kill', async () => {
    const { window, agent, pty } = await setUp();
    const [leaver, victim] = [await window.start(), await window.start()];
    window.terminals.trash(agent.pid);
    pty.type(leaver.pid, 'bye\r');
    process.kill(victim.pid, 'SIGTERM');

    for (const each of [agent, leaver]) await window.reach(each, { state: 'archived' });
    assert.ok(existsSync((await window.reach(victim, { state: 'restorable' })).worktree.path));
  });

  for (const where of ['the same', 'another']) {
    it(`happens at the trash can although ${where} window sees the process go first`, async () => {
      const { window, agent, openWindow } = await setUp();
      const witness = where === 'another' ? await openWindow() : window;
      const report = window.terminals.trashUnheard(agent.pid);
      await until(async () => !(await identify(agent.pid)));

      const restoring = witness.call('agents.restoreTeam', {});
      // Calls are taken in order, so by this answer the restore has seen that the process is gone.
      await witness.call('agents.get', { id: agent.id });
      report();
      assert.deepEqual((await restoring).restored, []);
      await window.reach(agent, { state: 'archived' });
      assert.equal(toySaw(agent, 'start').length, 1);
    });
  }

  it('leaves alone an agent that is being deleted as its terminal is trashed', async () => {
    const { window, errors } = await setUp();
    const agent = await window.start({ name: 'Doomed' });
    // The deletion closes the terminal while it holds the agent's lock.
    window.terminals.close = window.terminals.trash;
    await window.call('agents.delete', { id: agent.id, name: agent.name });
    await window.quit();
    assert.deepEqual(errors, []);
  });

  it('lists the archive most recently closed first, in pages', async () => {
    const { window, agent } = await setUp();
    const others = [await window.start({ name: 'B' }), await window.start({ name: 'C' })];
    for (const each of [others[0], agent, others[1], agent]) await window.close(each);

    const first = await window.call('agents.list', { state: 'archived', limit: 2 });
    const rest = await window.call('agents.list', { state: 'archived', limit: 2, cursor: first.next });
    assert.deepEqual(
      [[...first.items, ...rest.items].map(({ name }) => name), rest.next],
      [['C', 'Scout', 'B'], null],
    );
  });
});

describe('reopening', () => {
  it('starts one process when two windows ask at once', async () => {
    const { window, agent, openWindow } = await setUp();
    await window.close(agent);
    const results = await Promise.all([window, await openWindow()].map((each) => each.reopen(agent)));

    assert.deepEqual(results.map(({ outcome }) => outcome).sort(), ['already-live', 'restored']);
    assert.deepEqual(toySaw(agent, 'start').slice(1), [['--resume', agent.sessionId]]);
  });

  it('brings back the conversation that was last in use', async () => {
    const { window, agent } = await setUp();
    await window.ask(agent, 'new');
    await window.close(agent);
    const { conversation, agent: back } = await window.reopen(agent);
    assert.deepEqual([conversation, back.sessionId], ['resumed', `${agent.sessionId}-next`]);
  });

  const REPLACED = {
    'removed by hand': () => {},
    'replaced by a plain folder': (path) => write(path, { 'mine.txt': '' }),
    'replaced by another repository': (path) => makeRepository(path),
    'replaced by another repository’s worktree': (path, folder) =>
      git(makeRepository(join(folder, 'other')), 'worktree', 'add', '--detach', path),
  };
  for (const [what, replace] of Object.entries(REPLACED)) {
    it(`uses the base repository, once, with the queue held, for a worktree ${what}`, async () => {
      const { window, agent, repo, folder } = await setUp();
      await window.close(agent);
      await window.send(agent, 'waiting');
      rmSync(agent.cwd, { recursive: true });
      replace(agent.cwd, folder);

      const { worktreeGone, agent: back } = await window.reopen(agent);
      assert.deepEqual(
        [worktreeGone, back.cwd, back.worktree, back.queueHeld, back.queued],
        [true, repo, null, true, 1],
      );
      await window.close(agent);
      assert.equal((await window.reopen(agent)).worktreeGone, false);
      assert.deepEqual(toySaw(agent, 'prompt'), ['hello']);
    });
  }

  for (const [flag, key] of [
    ['toy-fails', 'conversation.exited'],
    ['toy-other', 'conversation.differs'],
  ]) {
    it(`stays archived, with its conversation id, after ${key}`, async () => {
      const { window, agent, pty } = await setUp();
      await window.close(agent);
      write(agent.home, { [flag]: 'another' });

      await assert.rejects(window.reopen(agent), { code: 'launch-failed', key });
      const after = await window.get(agent);
      assert.deepEqual(
        [after.state, after.sessionId, await identify(pty.pids().at(-1))],
        ['archived', agent.sessionId, undefined],
      );

      rmSync(join(agent.home, flag));
      assert.equal((await window.reopen(agent)).conversation, 'resumed');
    });
  }

  it('starts a new conversation only when asked to, after a change of CLI too', async () => {
    const { window, agent } = await setUp();
    await window.close(agent);
    const { conversation, agent: back } = await window.reopen(agent, { fresh: true });
    assert.equal(conversation, 'new');
    assert.notEqual(back.sessionId, agent.sessionId);
  });
});

describe('an agent that comes back', () => {
  it('goes to its worktree’s root when its subfolder was renamed', async () => {
    const { window, repo } = await setUp();
    commit(repo, { 'web/index.html': '' });
    const agent = await window.start({ cwd: join(repo, 'web') });
    git(agent.worktree.path, 'mv', 'web', 'site');
    await window.close(agent);
    assert.equal((await window.reopen(agent)).agent.cwd, agent.worktree.path);
  });

  it('keeps its conversation when a fresh start fails', async () => {
    const { window, agent, profiles } = await setUp();
    await window.close(agent);
    profiles.broken = { command: 'false', reportsEvents: true };
    await window.call('agents.update', { id: agent.id, profile: 'broken' });
    await assert.rejects(window.reopen(agent, { fresh: true }), { code: 'launch-failed' });

    await window.call('agents.update', { id: agent.id, profile: 'toy' });
    assert.equal((await window.reopen(agent)).agent.sessionId, agent.sessionId);
  });

  it('keeps the delegations that waited for its new worktree', async () => {
    const { window, agent } = await setUp();
    const sender = await window.start({ name: 'Sender' });
    await window.close(agent);
    rmSync(agent.cwd, { recursive: true });
    await window.reopen(agent);
    const { turnId } = await window.call('delegations.create', {
      from: sender.id,
      to: agent.id,
      text: 'work',
    });

    await window.call('agents.isolate', { id: agent.id });
    assert.equal((await window.settled({ id: turnId, agentId: agent.id })).state, 'completed');
  });

  it('is offered “Continue” in the base repository only for work that began there', async () => {
    const { window, agent } = await setUp();
    for (const offers of [0, 1]) {
      await window.send(agent, 'hang');
      await window.reach(agent, { status: 'working' });
      await window.close(agent);
      rmSync(agent.cwd, { recursive: true, force: true });
      await window.reach((await window.reopen(agent)).agent, { status: 'idle' });
      assert.equal((await window.needs('cutOff')).length, offers);
    }
  });
});

describe('restoring the team', () => {
  it('takes this project’s lost agents in roster order, and carries on past a failure', async () => {
    const { window, agent, folder, pty } = await setUp();
    const [broken, closed, last] = [await window.start(), await window.start(), await window.start()];
    const elsewhere = await window.start({ cwd: makeRepository(join(folder, 'blog')) });
    await window.ask(broken, 'hello');
    write(broken.home, { 'toy-fails': '' });
    await window.close(closed);
    for (const { pid } of [last, broken, agent, elsewhere]) process.kill(pid, 'SIGKILL');
    await until(async () => (await window.call('agents.list', { state: 'restorable' })).items.length === 4);

    const report = await window.call('agents.restoreTeam', {});
    assert.deepEqual([report.restored, report.alreadyLive], [[agent.id, last.id], []]);
    assert.deepEqual(report.failed, [
      { id: broken.id, reason: 'toy exited before it had resumed the conversation.' },
    ]);
    assert.deepEqual(
      [pty.pids().at(-3), pty.pids().at(-1)],
      [(await window.get(agent)).pid, (await window.get(last)).pid],
    );
    assert.equal((await window.get(elsewhere)).state, 'restorable');
  });
});

describe('a reload', () => {
  it('ends a process whose terminal did not return, and leaves its agent restorable', async () => {
    const { window, agent, openWindow } = await setUp();
    await window.quit();
    const next = await openWindow({ terminalsReturnMs: 0 });

    await next.reach(agent, { state: 'restorable' });
    assert.equal(await identify(agent.pid), undefined);
  });

  it('is not what a second window is, on this project or another', async () => {
    const { window, agent, openWindow, folder } = await setUp();
    const twin = await openWindow({ terminalsReturnMs: 0 });
    const stranger = await openWindow({ terminalsReturnMs: 0, folders: [folder] });

    // Restoring makes a window check every process first.
    await twin.call('agents.restoreTeam', {});
    await twin.quit();
    await window.quit();
    await stranger.call('agents.restoreTeam', {});
    assert.equal((await stranger.get(agent)).pid, agent.pid);
  });

  it('delivers once, from the new window, while the old host lives on', async () => {
    const { window, agent, openWindow } = await setUp();
    const next = await openWindow();
    next.terminals.show(agent.pid);
    await until(() => next.engine.hasClaim(agent.id));
    window.terminals.write = () => assert.fail('the old host typed');

    await window.ask(agent, 'after');
    assert.deepEqual(toySaw(agent, 'prompt'), ['hello', 'after']);
  });

  it('is waited for by a second window on the same folder, however long that has been open', async () => {
    const { window, agent, openWindow } = await setUp();
    const twin = await openWindow({ terminalsReturnMs: 2000 });
    await sleep(2000);
    await window.quit();

    await twin.call('agents.restoreTeam', {});
    assert.equal((await twin.get(agent)).pid, agent.pid);
  });

  it('during the making of a worktree runs nothing in the user’s checkout', async () => {
    const { window, openWindow, repo, folder } = await setUp();
    const hook = `#!/bin/sh\ntouch ${folder}/began; until [ -e ${folder}/open ]; do sleep 0.02; done\n`;
    writeFileSync(join(repo, '.git/hooks/post-checkout'), hook, { mode: 0o755 });
    const id = randomUUID();
    const creating = assert.rejects(window.create({ id, prompt: 'rewrite everything' }));
    await until(() => existsSync(join(folder, 'began')));
    await window.quit();
    write(folder, { open: '' });
    await creating;

    const { agent, worktreeGone } = await (await openWindow()).reopen({ id });
    assert.deepEqual([worktreeGone, toySaw(agent, 'cwd')], [false, [agent.worktree.path]]);
  });

  it('finds a death that happened while no window was open', async () => {
    const { window, agent, openWindow } = await setUp();
    await window.quit();
    process.kill(agent.pid, 'SIGKILL');
    await (await openWindow()).reach(agent, { state: 'restorable' });
  });
});

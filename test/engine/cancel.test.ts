import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/processes/table';
import { holdHook } from '../support/hold-hook';
import { commit, git, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

const CANCELLED = { code: 'cancelled' };

async function open() {
  const world = createWorld();
  const window = await world.openWindow();
  const cancel = new AbortController();
  return { ...world, window, cancel, call: (name, input) => window.engine.call(name, input, cancel.signal) };
}

describe('cancelling', () => {
  it('takes back an agent whose worktree was being made, and never starts its CLI', async () => {
    const { window, repo, home, pty, cancel, call } = await open();
    const hook = holdHook(repo, 'post-checkout');
    const creating = call('agents.create', { name: 'Scout', cwd: repo, profile: 'toy', prompt: 'Go' });
    await hook.reached();
    cancel.abort();
    await Promise.all([hook.release(), assert.rejects(creating, CANCELLED)]);

    assert.deepEqual((await window.call('agents.list', {})).items, []);
    assert.equal(git(repo, 'branch', '--format=%(refname:short)'), 'main');
    assert.equal(git(repo, 'worktree', 'list').split('\n').length, 1);
    assert.deepEqual(
      [readdirSync(join(home, 'agents')), readdirSync(join(home, 'worktrees/shop'))],
      [[], []],
    );
    assert.deepEqual(pty.pids(), []);
  });

  it('ends a CLI that is slow to resume, and keeps the agent archived with its conversation', async () => {
    const { window, pty, cancel, call } = await open();
    const agent = await window.start();
    await window.ask(agent, 'hello');
    const { sessionId } = await window.close(agent);

    write(agent.home, { 'toy-slow': '' });
    const reopening = call('agents.reopen', { id: agent.id });
    await until(() => toySaw(agent, 'start').length === 2);
    const pid = pty.pids().at(-1);
    cancel.abort();

    await assert.rejects(reopening, CANCELLED);
    assert.equal(await identify(pid), undefined);
    assert.equal((await window.get(agent)).state, 'archived');
    rmSync(join(agent.home, 'toy-slow'));
    const again = await window.reopen(agent);
    assert.deepEqual([again.conversation, again.agent.sessionId], ['resumed', sessionId]);
  });

  it('keeps those of a team that are back, and leaves the others restorable', async () => {
    const { window, cancel, call } = await open();
    const [quick, slow] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
    for (const agent of [quick, slow]) {
      await window.ask(agent, 'hello');
      process.kill(agent.pid, 'SIGKILL');
      await window.reach(agent, { state: 'restorable' });
    }

    write(slow.home, { 'toy-slow': '' });
    const restoring = call('agents.restoreTeam', {});
    await window.reach(quick, { state: 'active' });
    cancel.abort();

    assert.deepEqual(await restoring, { restored: [quick.id], alreadyLive: [], failed: [] });
    const { state, pid } = await window.get(slow);
    assert.deepEqual([state, pid], ['restorable', null]);
  });

  it('stops a push before the remote has anything', async () => {
    const { window, repo, folder, cancel, call } = await open();
    const remote = join(folder, 'remote.git');
    git(folder, 'init', '--bare', remote);
    git(repo, 'remote', 'add', 'origin', remote);
    const agent = await window.start();
    const tip = commit(agent.cwd, { 'a.txt': 'a' });

    const hook = holdHook(repo, 'pre-push');
    const pushing = call('worktrees.push', { agentId: agent.id });
    await hook.reached();
    cancel.abort();
    await assert.rejects(pushing, CANCELLED);
    await hook.release();

    assert.equal(git(remote, 'for-each-ref'), '');
    assert.equal(git(agent.cwd, 'rev-parse', 'HEAD'), tip);
  });

  it('keeps the dataset that an import would have replaced, and none of the new rows', async () => {
    const { window, folder, storage, cancel, call } = await open();
    const { id: agentId } = await window.start();
    write(folder, { 'old.csv': 'n\n1\n', 'new.csv': 'n\n1\n2\n' });
    await window.call('datasets.import', { agentId, name: 'sales', path: join(folder, 'old.csv') });

    const importing = call('datasets.import', {
      agentId,
      name: 'sales',
      path: join(folder, 'new.csv'),
      replace: true,
    });
    cancel.abort();
    await assert.rejects(importing, CANCELLED);
    assert.equal((await window.call('datasets.get', { agentId, name: 'sales' })).rowCount, 1);
    assert.equal(readdirSync(join(storage, 'datasets')).length, 1);
  });

  it('clears no further worktree', async () => {
    const { window, cancel, call } = await open();
    const agent = await window.start();
    write(agent.cwd, { 'draft.txt': '' });
    await window.close(agent);
    rmSync(join(agent.cwd, 'draft.txt'));

    cancel.abort();
    assert.deepEqual(await call('worktrees.clearSafe', {}), { cleared: 0 });
    assert.ok(existsSync(agent.cwd));
    assert.deepEqual(await window.call('worktrees.clearSafe', {}), { cleared: 1 });
  });
});

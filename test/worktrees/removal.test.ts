import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { commit, git, makeRepository, read, write } from '../support/scratch';
import { contentsOf, setUp } from './support';

async function closedWith(work = (_path) => {}) {
  const context = await setUp();
  const agent = await context.window.start();
  const { path, branch } = agent.worktree;
  write(path, { '.env': 'KEY=1' });
  const result = work(path);
  await context.window.close(agent);
  const remove = () => context.call('worktrees.remove', { agentId: agent.id });
  return {
    ...context,
    agent,
    path,
    branch,
    result,
    remove,
    restore: (removal) => context.call('worktrees.restore', removal),
  };
}

describe('removing a worktree', () => {
  it('is blocked while its agent is active', async () => {
    const { window, agent, remove } = await closedWith();
    await window.reopen(agent);
    await assert.rejects(remove(), { code: 'blocked' });
  });

  it('saves secrets privately and outside git, drops dependencies, and keeps a repository among them', async () => {
    const { remove, restore, world, path, repo } = await closedWith((path) => {
      write(path, { 'node_modules/x/index.js': '' });
      makeRepository(join(path, 'web/node_modules/patched'));
    });
    const secret = git(path, 'hash-object', '.env');
    const removal = await remove();
    assert.equal(statSync(join(world.home, 'removals', removal.removalId)).mode & 0o777, 0o700);
    assert.throws(() => git(repo, 'cat-file', '-e', secret));

    await restore(removal);
    assert.deepEqual([read(path, '.env'), existsSync(join(path, 'node_modules'))], ['KEY=1', false]);
    assert.equal(git(join(path, 'web/node_modules/patched'), 'log', '--format=%s'), 'Start');
  });

  it('saves an ignored file in a new folder that only has the name of a build folder', async () => {
    const { remove, restore, path } = await closedWith((path) =>
      write(path, { 'tools/build/run.sh': '', 'tools/build/.env': 'KEY=2' }),
    );
    await restore(await remove());
    assert.equal(read(path, 'tools/build/.env'), 'KEY=2');
  });

  it('removes nothing if saving fails', async () => {
    const { remove, world, path, window, agent, repo } = await closedWith();
    write(world.home, { removals: 'not a folder' });
    await assert.rejects(remove(), { key: 'removal.failed' });
    assert.deepEqual([read(path, '.env'), (await window.get(agent)).worktree.path], ['KEY=1', path]);
    assert.equal(git(repo, 'for-each-ref', 'refs/muster/removals'), '');
  });

  it('leaves a folder that is not Muster’s, when removing and when restoring', async () => {
    const { remove, restore, path } = await closedWith();
    const removal = await remove();
    write(path, { 'mine.txt': '' });
    await assert.rejects(restore(removal), { key: 'removal.occupied' });
    await assert.rejects(remove(), { code: 'not-found' });
    assert.deepEqual(readdirSync(path), ['mine.txt']);
  });

  it('keeps the saved copy when the user has made another worktree in its place', async () => {
    const { remove, restore, path, repo } = await closedWith();
    const removal = await remove();
    git(repo, 'worktree', 'add', '--detach', path);
    await assert.rejects(restore(removal), { key: 'removal.occupied' });

    git(repo, 'worktree', 'remove', path);
    await restore(removal);
    assert.equal(read(path, '.env'), 'KEY=1');
  });

  it('keeps a branch with commits of its own, and commits that no branch has', async () => {
    const { remove, restore, path, repo, branch, result } = await closedWith((path) => {
      commit(path, { 'a.txt': '' });
      git(path, 'checkout', '--detach');
      return commit(path, { 'b.txt': '' });
    });
    const removal = await remove();
    assert.equal(git(repo, 'ls-tree', '--name-only', branch, 'a.txt'), 'a.txt');
    for (const ref of git(
      repo,
      'for-each-ref',
      '--format=%(refname)',
      'refs/muster/work',
      'refs/muster/checkpoints',
    )
      .split('\n')
      .filter(Boolean))
      git(repo, 'update-ref', '-d', ref);
    git(repo, 'gc', '--prune=now');
    await restore(removal);
    assert.equal(git(path, 'log', '-1', '--format=%H'), result);
  });

  it('restores onto another branch when its own has moved on', async () => {
    const { remove, restore, path, repo, branch, result } = await closedWith((path) =>
      commit(path, { 'a.txt': '' }),
    );
    const removal = await remove();
    git(repo, 'checkout', branch);
    const moved = commit(repo, { 'b.txt': '' });

    assert.equal((await restore(removal)).branch, `${branch}-2`);
    assert.deepEqual(
      [git(path, 'rev-parse', 'HEAD'), git(path, 'status', '--short'), git(repo, 'rev-parse', branch)],
      [result, '', moved],
    );
  });

  it('gives it back to an agent that went on in the base repository', async () => {
    const { remove, restore, path, window, agent } = await closedWith();
    const before = contentsOf(path);
    const removal = await remove();
    assert.equal((await window.reopen(agent)).worktreeGone, true);

    await restore(removal);
    await window.reach(agent, { status: 'idle', cwd: path, worktreeGone: false });
    assert.deepEqual(contentsOf(path), before);
  });

  it('lists those of deleted agents too, and clears only the safe ones', async () => {
    const { remove, window, call, agent } = await closedWith();
    await remove();
    const [live, safe, dirty] = [
      await window.start({ name: 'Live' }),
      await window.start({ name: 'Safe' }),
      await window.start({ name: 'Dirty' }),
    ];
    write(dirty.cwd, { 'a.txt': 'x'.repeat(5000) });
    for (const { id, name } of [agent, safe, dirty]) await call('agents.delete', { id, name });

    const list = async () => (await call('worktrees.list', {})).items;
    assert.deepEqual(
      (await list())
        .map(({ kind, standing, agentDeleted, inUse, bytes }) => [
          kind,
          standing,
          agentDeleted,
          inUse,
          bytes > 5000,
        ])
        .slice(1),
      [
        ['worktree', 'integrated', false, true, false],
        ['worktree', 'integrated', true, false, false],
        ['worktree', 'changes', true, false, true],
      ],
    );
    assert.deepEqual(await call('worktrees.clearSafe', {}), { cleared: 1 });
    assert.deepEqual(
      (await list()).map(({ branch }) => branch),
      [agent, live, dirty].map(({ worktree }) => worktree.branch),
    );

    const [saved] = await list();
    await call('worktrees.discard', { removalId: saved.id });
    assert.ok(!existsSync(saved.path));
  });

  it('does not clear a worktree in which an archived agent was started', async () => {
    const { window, call } = await setUp();
    const owner = await window.start();
    const guest = await window.start({ name: 'Guest', cwd: owner.cwd, isolate: false });
    await window.close(owner);
    await window.close(guest);

    assert.deepEqual(await call('worktrees.clearSafe', {}), { cleared: 0 });
    assert.equal((await window.reopen(guest)).agent.cwd, owner.cwd);
  });
});

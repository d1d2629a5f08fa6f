import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { withStore } from '../../bench/seed';
import { commit, git, read, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { lines, setUp } from './support';

async function withAgent(input = {}) {
  const context = await setUp(({ repo }) => commit(repo, { 'a.txt': lines() }));
  const agent = await context.window.start(input);
  return { ...context, agent, path: agent.cwd };
}

describe('a checkpoint', () => {
  it('gives each turn its own diff, without what the user changed between turns', async () => {
    const { agent, path, turn, call } = await withAgent();
    await turn(agent, () => write(path, { 'one.txt': '1' }));
    write(path, { 'mine.txt': '' });
    const second = await turn(agent, () => write(path, { 'a.txt': '', '.env': 'KEY=1' }));
    assert.deepEqual((await call('turns.diff', { id: second.id })).changes, [
      { path: 'a.txt', status: 'modified' },
    ]);
    assert.equal(second.changedFiles, 1);
  });

  it('is taken again for a prompt that did not go out after it', async () => {
    const { agent, repo, window, call, world } = await withAgent({ isolate: false });
    await window.ask(agent, 'first');
    const list = async () => (await call('checkpoints.list', { agentId: agent.id })).items;
    await until(async () => (await list()).some(({ kind }) => kind === 'after'));

    const [held, freed] = ['held', 'freed'].map((name) => join(world.folder, name));
    const hook = `#!/bin/sh\ntouch ${held}\nwhile [ -e ${held} -a ! -e ${freed} ]; do sleep 0.05; done\n`;
    write(repo, { '.git/hooks/reference-transaction': hook });
    chmodSync(join(repo, '.git/hooks/reference-transaction'), 0o755);
    const { id } = await window.send(agent, 'second');
    await until(() => existsSync(held));
    await window.close(agent);
    write(world.folder, { freed: '' });
    await until(async () => (await list()).some(({ turnId }) => turnId === id));

    write(repo, { 'mine.txt': '' });
    await window.reopen(agent);
    await window.reach(agent, { status: 'idle' });
    await window.ask(agent, 'third');
    assert.deepEqual((await call('turns.diff', { id })).changes, []);
  });

  it('is taken while the agent’s own git holds the index, and is not pushed', async () => {
    const { agent, path, turn, repo, world, statusWhere } = await withAgent();
    write(git(path, 'rev-parse', '--absolute-git-dir'), { 'index.lock': '' });
    assert.equal((await turn(agent, () => write(path, { 'b.txt': '' }))).changedFiles, 1);
    await statusWhere(agent, ({ changes }) => changes.files === 1);

    git(world.folder, 'init', '--bare', 'origin.git');
    git(repo, 'push', '--all', join(world.folder, 'origin.git'));
    assert.doesNotMatch(git(join(world.folder, 'origin.git'), 'for-each-ref'), /refs\/muster/);
  });

  it('loses no untracked or ignored file made since, when it is restored', async () => {
    const { agent, path, turn, call } = await withAgent();
    const { before } = await turn(agent, () => write(path, { 'a.txt': 'bad' }));
    write(path, { 'notes.txt': 'mine', '.env': 'KEY=1' });
    chmodSync(join(path, 'a.txt'), 0o600);

    const { undoId } = await call('checkpoints.restore', { id: before.id });
    assert.deepEqual(
      [read(path, 'a.txt'), read(path, '.env'), existsSync(join(path, 'notes.txt'))],
      [lines(), 'KEY=1', false],
    );
    assert.equal(statSync(join(path, 'a.txt')).mode & 0o777, 0o600);
    await call('checkpoints.restore', { id: undoId });
    assert.deepEqual([read(path, 'a.txt'), read(path, 'notes.txt')], ['bad', 'mine']);
  });

  it('does not overwrite a file that is ignored now, nor write through an ignored link', async () => {
    const { agent, path, turn, call, world } = await withAgent();
    const { after } = await turn(agent, () => write(path, { secret: 'old', 'out/a': 'old' }));
    rmSync(join(path, 'out'), { recursive: true });
    symlinkSync(world.userHome, join(path, 'out'));
    write(path, { '.gitignore': 'secret\nout\n', secret: 'new' });

    assert.deepEqual((await call('checkpoints.restore', { id: after.id })).leftAlone, ['out/a', 'secret']);
    assert.deepEqual([read(path, 'secret'), existsSync(join(world.userHome, 'a'))], ['new', false]);
  });

  it('does not delete a file that it ignored', async () => {
    const { agent, path, turn, call } = await withAgent();
    write(path, { '.env': 'KEY=1' });
    const { before } = await turn(agent, () => write(path, { '.gitignore': '' }));
    await call('checkpoints.restore', { id: before.id });
    assert.equal(read(path, '.env'), 'KEY=1');
  });

  it('reports a nested repository, and leaves it alone', async () => {
    const { agent, path, turn, call } = await withAgent();
    const { before, after } = await turn(agent, () => {
      write(path, { 'lib/x': 'x', 'b.txt': '' });
      git(join(path, 'lib'), 'init');
    });
    assert.deepEqual(after.skipped, ['lib/']);
    await call('checkpoints.restore', { id: before.id });
    assert.deepEqual([read(path, 'lib/x'), existsSync(join(path, 'b.txt'))], ['x', false]);
  });

  it('says why it failed, and holds no turn up', async () => {
    const { agent, path, turn } = await withAgent();
    write(git(path, 'rev-parse', '--absolute-git-dir'), { index: 'garbage' });
    assert.match((await turn(agent, () => {})).after.error, /git refused/);
  });

  it('is not restored under a turn, the agent’s own or a neighbour’s', async () => {
    const { agent, path, turn, call, window } = await withAgent({ isolate: false });
    const { before } = await turn(agent, () => write(path, { 'a.txt': 'new' }));
    const { shared, changes } = await call('checkpoints.previewRestore', { id: before.id });
    assert.deepEqual(
      [shared, changes, read(path, 'a.txt')],
      [true, [{ path: 'a.txt', status: 'modified' }], 'new'],
    );

    const other = await window.start({ name: 'Bo', isolate: false });
    await turn(other, () =>
      assert.rejects(call('checkpoints.restore', { id: before.id }), { code: 'blocked' }),
    );
    await turn(agent, () =>
      assert.rejects(call('checkpoints.restore', { id: before.id }), { code: 'blocked' }),
    );
  });

  it('outlasts its agent, and is pruned after 30 days unless it is the last', async () => {
    const { agent, path, turn, call, window, world, repo } = await withAgent();
    const { after } = await turn(agent, () => write(path, { 'b.txt': '' }));
    await call('agents.delete', { id: agent.id, name: agent.name });
    const refs = () => git(repo, 'for-each-ref', '--format=%(refname:lstrip=3)', 'refs/muster/checkpoints');
    assert.ok(refs().split('\n').length >= 2);

    await world.reload(window, () =>
      withStore(world, (store) =>
        store.write((tx) => tx.run("UPDATE checkpoints SET createdAt = '2020-01-01T00:00:00.000Z'")),
      ),
    );
    await until(() => refs() === after.id, refs);
  });

  it('rebuilds a worktree without what was restored away', async () => {
    const { agent, path, turn, call, window } = await withAgent();
    async function rebuilt() {
      const { cwd } = await window.get(agent);
      await window.close(agent);
      rmSync(cwd, { recursive: true });
      await window.reopen(agent);
      const back = await call('worktrees.rebuild', { agentId: agent.id });
      await window.reach(agent, { status: 'idle', cwd: back.path });
      return back.path;
    }
    const { after } = await turn(agent, () => write(path, { 'a.txt': 'good' }));
    await turn(agent, () => write(path, { 'a.txt': 'bad' }));
    await call('checkpoints.restore', { id: after.id });
    assert.equal(read(await rebuilt(), 'a.txt'), 'good');
  });

  it('rebuilds a worktree that has gone, and never goes to the user’s checkout', async () => {
    const { agent, path, turn, call, window, repo } = await withAgent();
    const { after } = await turn(agent, () => {
      commit(path, { 'kept.txt': 'committed' });
      write(path, { 'a.txt': 'x\r\n' });
    });
    await window.close(agent);
    rmSync(path, { recursive: true });
    await window.reopen(agent);
    await assert.rejects(call('checkpoints.restore', { id: after.id }), { key: 'checkpoint.elsewhere' });

    const rebuilt = await call('worktrees.rebuild', { agentId: agent.id });
    const back = await window.reach(agent, { status: 'idle', cwd: rebuilt.path, worktreeGone: false });
    assert.deepEqual(
      [back.worktree.branch, git(back.cwd, 'status', '--short'), read(back.cwd, 'a.txt')],
      [agent.worktree.branch, 'M a.txt', 'x\r\n'],
    );
    assert.deepEqual([read(back.cwd, 'kept.txt'), git(repo, 'status', '--short')], ['committed', '']);
  });
});

describe('retracting a turn', () => {
  const notices = (agent) => toySaw(agent, 'prompt').filter((prompt) => prompt.includes('Reason: Wrong API'));

  it('reverses its changes, keeps later ones, and tells the agent, again after a reopen', async () => {
    const { agent, path, turn, call, window } = await withAgent();
    const { id } = await turn(agent, () => write(path, { 'a.txt': lines({ 2: 'bad' }), 'bad.txt': '' }));
    await turn(agent, () => write(path, { 'a.txt': lines({ 2: 'bad', 20: 'good' }) }));

    assert.equal((await call('turns.retract', { id, reason: 'Wrong API' })).withdrawn.reason, 'Wrong API');
    assert.deepEqual(
      [read(path, 'a.txt'), existsSync(join(path, 'bad.txt'))],
      [lines({ 20: 'good' }), false],
    );
    assert.equal((await call('turns.retract', { id, reason: 'Again' })).withdrawn.reason, 'Wrong API');
    await until(() => notices(agent).length === 1);

    await window.close(agent);
    await window.reopen(agent);
    await until(() => notices(agent).length === 2);
    assert.match(read(agent.home, 'instructions.md'), /Wrong API/);
  });

  it('takes a file that it made ignored for no conflict', async () => {
    const { agent, path, turn, call } = await withAgent();
    write(path, { 'debug.log': 'mine' });
    const { id } = await turn(agent, () => write(path, { '.gitignore': '*.log\n', 'a.txt': 'bad' }));
    await call('turns.retract', { id, reason: 'Wrong API' });
    assert.deepEqual([read(path, 'a.txt'), read(path, 'debug.log')], [lines(), 'mine']);
  });

  it('changes nothing, and names the conflict, when later work builds on it', async () => {
    const { agent, path, turn, call, window } = await withAgent();
    const { id } = await turn(agent, () => write(path, { 'a.txt': lines({ 2: 'bad' }), 'bad.txt': '' }));
    await turn(agent, () => write(path, { 'a.txt': lines({ 2: 'worse' }) }));

    await assert.rejects(call('turns.retract', { id, reason: 'No' }), {
      code: 'conflict',
      details: { files: ['a.txt'] },
    });
    assert.deepEqual([read(path, 'a.txt'), existsSync(join(path, 'bad.txt'))], [lines({ 2: 'worse' }), true]);
    assert.ok((await window.turns(agent)).every((each) => !('withdrawn' in each)));
  });

  it('waits for its end, and tells the agent before the prompt that releases a held queue', async () => {
    const { window, call, world } = await setUp();
    mkdirSync(join(world.folder, 'plain'));
    const agent = await window.start({ cwd: join(world.folder, 'plain') });
    const sent = await window.send(agent, 'hang');
    await window.reach(agent, { status: 'working' });
    await assert.rejects(call('turns.retract', { id: sent.id, reason: 'Wrong API' }), { code: 'blocked' });

    await call('turns.stop', { id: sent.id });
    await window.settled(sent);
    await call('turns.retract', { id: sent.id, reason: 'Wrong API' });
    await window.ask(agent, 'next');
    assert.deepEqual(toySaw(agent, 'prompt'), ['hang', ...notices(agent), 'next']);
    assert.equal(notices(agent).length, 1);
  });
});

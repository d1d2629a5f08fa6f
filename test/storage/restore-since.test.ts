import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { windowLock, withAgentLock } from '../../src/agents/lock';
import { tryAcquire } from '../../src/storage/lock';
import { migrations } from '../../src/storage/schema';
import { addEdge } from '../../src/tasks/graph';
import { holdHook } from '../support/hold-hook';
import { afterTest, commit, git, read, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { drive, idsOf, setUp as setUpTasks } from '../tasks/support';
import { setUp as setUpWorktrees } from '../worktrees/support';
import { openForTest } from './open';

/** Adds a look at the store, and a backup at any moment, as the hourly one can come in the middle of a step. */
async function withBackups(settingUp) {
  const scene = await settingUp;
  const { storage, home } = scene.world;
  const store = await openForTest(storage, { migrations, backups: join(home, 'backups') });
  const { backups } = store;

  return {
    ...{ ...scene, store },
    backUp: () => store.underLock((replica) => backups.makeUnderLock('upgrade', replica, 1)),
    restore: (backup) => scene.window.engine.backups.restore(backup),
    async reinstall() {
      await store.close();
      return scene.world.reload(scene.window, () => rmSync(storage, { recursive: true }));
    },
  };
}

/** Returns what `step` made, and a backup from while git was checking its worktree out. */
async function backUpDuring({ repo, backUp }, step) {
  const hook = holdHook(repo, 'post-checkout');
  const made = step();
  await hook.reached();
  const backup = await backUp();
  await hook.release();
  return [await made, backup];
}

async function sparesIn({ storage }) {
  const store = await openForTest(storage, { migrations });
  const spares = store.read.all('SELECT id FROM spares');
  await store.close();
  return spares;
}

const shelf = async ({ call }) => (await call('worktrees.list', {})).items;

describe('a backup from the middle of a step', () => {
  it('erases no worktree as half made, gives it to its agent, and holds the first prompt', async () => {
    const scene = await withBackups(setUpWorktrees());
    const [agent, backup] = await backUpDuring(scene, () => scene.window.create({ prompt: 'first' }));
    await scene.window.settled((await scene.window.turns(agent))[0]);
    git(agent.cwd, 'switch', '--detach');
    write(agent.cwd, { 'draft.txt': 'mine' });

    await scene.restore(backup);
    const { agent: back } = await scene.window.reopen(agent);
    assert.deepEqual([back.cwd, read(agent.cwd, 'draft.txt')], [agent.cwd, 'mine']);
    assert.deepEqual([back.queueHeld, back.queued], [true, 1]);
  });

  it('erases none after a reinstall either', async () => {
    const scene = await withBackups(setUpWorktrees());
    const [agent, backup] = await backUpDuring(scene, () => scene.window.start());
    commit(agent.cwd, { '.gitignore': 'data.db\n' });
    write(agent.cwd, { 'data.db': 'mine' });
    await scene.window.close(agent);

    const window = await scene.reinstall();
    await window.engine.backups.restore(backup);
    await window.reopen(agent);
    assert.equal(read(agent.cwd, 'data.db'), 'mine');
    assert.ok((await shelf(window)).some(({ path }) => path === agent.cwd));
  });

  it('launches no job again that was only starting', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, call } = scene;
    const agent = await window.start({ isolate: false });
    const [job, backup] = await backUpDuring(scene, () =>
      call('jobs.create', { agentId: agent.id, prompt: 'echo ran >> ran.txt' }),
    );
    const { worktree } = await window.jobIn(job, 'review');

    await scene.restore(backup);
    const restored = await call('jobs.get', { id: job.id });
    assert.deepEqual([restored.state, restored.worktree], ['uncertain', worktree]);
  });

  it('does not take a job’s forgotten launch for its next one', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, call } = scene;
    const agent = await window.start({ isolate: false });
    scene.world.limits.jobs = 0;
    const { id } = await call('jobs.create', { agentId: agent.id, prompt: 'true' });
    const backup = await scene.backUp();
    scene.world.limits.jobs = 1;
    await window.jobIn({ id }, 'review');

    await scene.restore(backup);
    await call('jobs.send', { id, text: 'sleep 0.5; touch second.txt' });
    const { cwd } = await window.jobIn({ id }, 'review');
    assert.ok(existsSync(join(cwd, 'second.txt')));
  });

  it('leaves no worker fenced for a deletion that is over', async () => {
    const scene = await withBackups(setUpTasks());
    const task = await scene.load('w1>f1');
    afterTest(tryAcquire(scene.store.lockPath(windowLock('open'))));
    await scene.store.write((tx) => tx.run("UPDATE nodes SET fence = 'open' WHERE id = 'w1'"));

    await scene.restore(await scene.backUp());
    await task.remove('w1', 'retract');
  });

  it('goes on with no removal of a worktree', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, store } = scene;
    const [agent, closing] = [await window.start(), await window.start({ name: 'Closing' })];
    // While these are held, no supervisor goes on with either step.
    const backup = await withAgentLock(store, agent.id, () =>
      withAgentLock(store, closing.id, async () => {
        const mark = (tidying, ending) =>
          store.write((tx) => {
            tx.update('agents', agent.id, { tidying });
            tx.run('UPDATE runs SET ending = ? WHERE agentId = ?', ending, closing.id);
          });
        await mark('removing', 'close');
        return scene.backUp().finally(() => mark(null, null));
      }),
    );
    rmSync(join(agent.cwd, '.gitignore'));

    await scene.restore(backup);
    for (const each of [agent, closing]) await window.reach(each, { state: 'restorable' });
    assert.deepEqual([existsSync(closing.cwd), existsSync(join(agent.cwd, '.gitignore'))], [true, false]);
    assert.equal(existsSync(agent.cwd), true);
  });

  it('gives a turn none of the later turns’ changes', async () => {
    const scene = await withBackups(setUpWorktrees());
    const agent = await scene.window.start();
    let backup: unknown;
    const { id } = await scene.turn(agent, async () => {
      backup = await scene.backUp();
      write(agent.cwd, { 'bad.txt': '' });
    });
    await scene.turn(agent, () => write(agent.cwd, { 'good.txt': '' }));

    await scene.restore(backup);
    await scene.window.reach(agent, { state: 'restorable' });
    await until(() => scene.call('checkpoints.ofTurn', { id }));
    await scene.call('turns.retract', { id, reason: 'Wrong' });
    assert.deepEqual(
      ['bad.txt', 'good.txt'].map((name) => existsSync(join(agent.cwd, name))),
      [false, true],
    );
  });

  it('gives a reflection none of what was remembered later', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, store, call } = scene;
    const agent = await window.start({ isolate: false });
    const { id } = await window.send(agent, 'hang');
    await window.reach(agent, { status: 'working' });
    write(agent.home, { 'memory.md': 'early\n', [`reflections/${id}.before.md`]: '' });
    const reflection = { id, agentId: agent.id, state: 'running', createdAt: new Date().toISOString() };
    await store.write((tx) => tx.insert('reflections', reflection));
    const backup = await scene.backUp();
    await call('turns.stop', { id });
    const isDone = async () =>
      store.refresh().then(() => store.read.get("SELECT 1 FROM reflections WHERE state = 'done'"));
    await until(isDone);
    write(agent.home, { 'memory.md': 'early\nlate\n' });

    await scene.restore(backup);
    await until(isDone);
    await call('reflections.undo', { id });
    assert.equal(read(agent.home, 'memory.md'), 'late\n');
  });
});

describe('a restore', () => {
  it('is refused if an agent is started while the others are stopped', async () => {
    const { window, store, backUp, restore } = await withBackups(setUpWorktrees());
    const [quick, slow] = [await window.start({ isolate: false }), await window.start({ isolate: false })];
    const backup = await backUp();

    const { refused } = await withAgentLock(store, slow.id, async () => {
      const refused = assert.rejects(restore(backup), { key: 'backup.agentStarted' });
      await window.reach(quick, { state: 'restorable' });
      await window.reopen(quick);
      return { refused };
    });
    await refused;
    assert.equal((await window.ask(quick, 'hello')).reply, 'echo: hello');
  });

  it('keeps the port at which agents are served now', async () => {
    const { window, store, backUp, restore } = await withBackups(setUpWorktrees());
    await window.close(await window.start({ isolate: false }));
    const portNow = () => store.refresh().then(() => store.read.get('SELECT port FROM gateway').port);
    const setPort = (port) => store.write((tx) => tx.run('UPDATE gateway SET port = ?', port));
    const port = await portNow();
    await setPort(port + 1);
    const backup = await backUp();
    await setPort(port);

    await restore(backup);
    assert.equal(await portNow(), port);
  });
});

describe('what was done to worktrees since a backup', () => {
  it('stays listed: a new worktree with its ports, a new removal, and no used one', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, call } = scene;
    async function closed(name) {
      const agent = await window.start({ name });
      write(agent.cwd, { 'draft.txt': name });
      await window.close(agent);
      return agent;
    }
    const [ada, bob] = [await closed('Ada'), await closed('Bob')];
    const used = await call('worktrees.remove', { agentId: bob.id });
    const backup = await scene.backUp();

    await call('worktrees.restore', used);
    const saved = await call('worktrees.remove', { agentId: ada.id });
    const late = await closed('Late');
    const listed = async () => (await shelf(window)).map(({ id, kind, path }) => [id, kind, path]);
    const before = await listed();

    await scene.restore(backup);
    assert.deepEqual(await listed(), before);
    await call('worktrees.restore', saved);
    assert.deepEqual([read(ada.cwd, 'draft.txt'), read(late.cwd, 'draft.txt')], ['Ada', 'Late']);
    await call('worktrees.remove', { agentId: bob.id });
  });

  it('keeps a removal that a damaged store has forgotten', async () => {
    const scene = await withBackups(setUpWorktrees());
    const agent = await scene.window.start();
    write(agent.cwd, { 'draft.txt': 'mine' });
    await scene.window.close(agent);
    const saved = await scene.call('worktrees.remove', { agentId: agent.id });
    const backup = await scene.backUp();
    await scene.store.write((tx) => {
      tx.run('DELETE FROM removals');
      tx.run('UPDATE worktrees SET removedAt = NULL');
    });

    await scene.restore(backup);
    await scene.call('worktrees.restore', saved);
    assert.equal(read(agent.cwd, 'draft.txt'), 'mine');
  });

  it('keeps later checkpoints for a rebuild, and a retraction', async () => {
    const scene = await withBackups(setUpWorktrees());
    const { window, call, turn } = scene;
    const agent = await window.start();
    const { id } = await turn(agent, () => write(agent.cwd, { 'bad.txt': '' }));
    const backup = await scene.backUp();
    await turn(agent, () => write(agent.cwd, { 'late.txt': 'mine' }));
    await call('turns.retract', { id, reason: 'Wrong API' });
    await window.close(agent);
    rmSync(agent.cwd, { recursive: true });

    await scene.restore(backup);
    assert.equal((await window.turns(agent))[0].withdrawn?.reason, 'Wrong API');
    await window.reopen(agent);
    const { path } = await call('worktrees.rebuild', { agentId: agent.id });
    assert.equal(read(path, 'late.txt'), 'mine');
  });

  it('takes no worktree for the half-made spare that it once was', async () => {
    const scene = await withBackups(
      setUpWorktrees(({ worktrees }) => Object.assign(worktrees, { spare: true })),
    );
    const { window, store, world } = scene;
    await window.close(await window.start());
    const spare = await until(() => store.read.get('SELECT * FROM spares WHERE ready'));
    const whenReady = await scene.backUp();
    await store.write((tx) => tx.update('spares', spare.id, { ready: false }));
    const backup = await scene.backUp();
    await store.write((tx) => tx.update('spares', spare.id, { ready: true }));
    const heir = await window.start({ name: 'Heir' });
    const next = await until(() => store.read.get('SELECT * FROM spares WHERE ready AND id <> ?', spare.id));
    const withNext = await scene.backUp();

    await scene.restore(backup);
    assert.deepEqual(await sparesIn(world), [{ id: next.id }]);

    let latest = await scene.reinstall();
    for (const old of [backup, whenReady]) {
      await latest.engine.backups.restore(old);
      latest = await world.reload(latest);
      await until(async () => (await sparesIn(world)).length === 0);
      assert.equal(git(heir.cwd, 'status', '--porcelain'), '');
    }

    // A spare that only the backup knows is not left on disk for ever.
    world.worktrees.spare = false;
    await latest.engine.backups.restore(withNext);
    await until(() => !existsSync(next.path));
  });

  it('gives no range of ports twice after a reinstall', async () => {
    const scene = await withBackups(setUpWorktrees());
    const agent = await scene.window.start();
    const { ports } = await scene.status(agent);
    const backup = await scene.backUp();

    const window = await scene.reinstall();
    await window.start({ name: 'Late' });
    await window.engine.backups.restore(backup);
    assert.deepEqual((await window.call('worktrees.get', { agentId: agent.id })).ports, ports);
    assert.equal((await shelf(window)).length, 2);
  });
});

describe('what was done to tasks since a backup', () => {
  it('leaves a deleted task deleted, with what only it confirmed withdrawn, after a reinstall too', async () => {
    const scene = await withBackups(setUpTasks());
    const source = await scene.load('w1>f1');
    const heir = await scene.load('w2>f1', { f1: null }, { inherits: [source.id] });
    await source.remove('w1', 'retract');
    const backup = await scene.backUp();
    await scene.window.call('tasks.delete', { id: heir.id });

    const window = await scene.reinstall();
    await window.engine.backups.restore(backup);
    assert.deepEqual(idsOf(await window.call('tasks.list', {})), [source.id]);
    assert.match(JSON.stringify(await drive(window, source.id).node('f1')), /stood behind this/);
  });

  it('leaves deleted output deleted, and retracted output withdrawn', async () => {
    const scene = await withBackups(setUpTasks());
    const task = await scene.load('w1>f1>w4>f4 w2>f2 w3>f3');
    const backup = await scene.backUp();
    await task.remove('w1', 'permanent');
    await task.remove('w2', 'retract');
    const marks = async () => (await task.file()).nodes.map(({ id, withdrawn }) => [id, withdrawn?.reason]);
    const before = await marks();

    await scene.restore(backup);
    assert.deepEqual(await marks(), before);
  });

  it('loses no worker that had other support by then, so that the restore can be undone', async () => {
    const scene = await withBackups(setUpTasks());
    const task = await scene.load('w1>f1>w3>f3 w2', { w2: { state: 'stopped' } });
    const backup = await scene.backUp();
    await scene.store.write((tx) => {
      const seqOf = (id) => tx.get('SELECT seq FROM nodes WHERE id = ?', id).seq;
      addEdge(tx, task.id, seqOf('w2'), 'yields', seqOf('f1'));
    });
    await task.remove('w1', 'permanent');
    const late = await task.hint();
    const before = await task.file();

    const { replaced } = await scene.restore(backup);
    assert.ok((await task.file()).nodes.find(({ id }) => id === 'f1').withdrawn);
    assert.notEqual((await task.hint()).id, late.id);
    await scene.restore(replaced);
    assert.deepEqual(await task.file(), before);
  });

  it('deletes a task whose heir only the backup has', async () => {
    const scene = await withBackups(setUpTasks());
    const source = await scene.load('w1>f1');
    const early = await scene.backUp();
    const heir = await scene.load('f1>w2', { f1: null }, { inherits: [source.id] });
    const { replaced } = await scene.restore(early);
    await scene.window.call('tasks.delete', { id: source.id });

    await scene.restore(replaced);
    assert.deepEqual(idsOf(await scene.window.call('tasks.list', {})), [heir.id]);
  });

  it('pauses a task that was running, and takes in no job of a worker that was retracted', async () => {
    const scene = await withBackups(setUpTasks());
    const task = await scene.create({ id: randomUUID() });
    const planner = await task.next('planner');
    for (const text of ['One', 'Two']) await planner.call('add_intent', { text });
    const workers = [await task.next('worker'), await task.next('worker')];
    const [retracted, kept] = (await task.file()).nodes.filter(({ kind }) => kind === 'intent');
    const backup = await scene.backUp();
    await task.remove(retracted.id, 'retract', 'running');
    await task.pause();

    await scene.restore(backup);
    assert.equal((await task.get()).state, 'paused');
    await task.workerIs(kept.id, 'paused');
    await until(async () => (await task.get()).jobs.length === 0, task.get);
    await task.workerIs(retracted.id, 'retracted');
    for (const job of [planner, ...workers]) assert.equal(toySaw(job, 'prompt').length, 1);
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openMortalWindow, WINDOW_DIED } from '../faults/lifecycle/windows';
import { read, until, write } from '../support/scratch';
import { drive, idsOf, setUp } from './support';

describe('deleting a task', () => {
  const kindsOf = ({ blockers }) => blockers.map(({ kind, id }) => [kind, id]);

  it('removes its graph, jobs and logs in every window, and keeps its worktrees and other tasks', async () => {
    const { world, window, create, load } = await setUp();
    const [other, second] = [await load('w1>x1>g1'), await world.openWindow()];
    const untouched = await other.file();
    const id = randomUUID();
    const task = await create({ id });

    const planner = await task.next('planner');
    await planner.call('add_intent', { text: 'Add an index', changesFiles: true });
    const worker = await task.next('worker');
    const { worktree } = await worker.job();
    write(worktree.path, { 'index.sql': 'unmerged' });
    await worker.call('record_fact', { text: 'It is quicker' });
    await worker.end('Done');
    await task.pause();

    const plan = await window.call('tasks.previewDelete', { id });
    assert.deepEqual(plan, {
      removes: { nodes: 3, workers: 1, jobs: 2 },
      ...{ marks: [], retains: [worktree.path], blockers: [] },
    });

    await window.call('tasks.delete', { id });
    await second.call('tasks.delete', { id });
    assert.deepEqual(idsOf(await second.call('tasks.list', {})), [other.id]);
    assert.deepEqual(await drive(second, other.id).file(), untouched);
    for (const gone of [task.get, planner.job, worker.job]) await assert.rejects(gone, { code: 'not-found' });
    assert.equal(existsSync(join(world.home, 'tasks', id)), false);
    assert.equal(read(worktree.path, 'index.sql'), 'unmerged');
    assert.equal((await window.call('worktrees.list', {})).items[0].path, worktree.path);

    await assert.rejects(create({ id }), { code: 'deleted' });
    await assert.rejects(window.call('tasks.delete', { id: randomUUID() }), { code: 'not-found' });
  });

  it('has its logs removed by the next window, if its own dies right after the commit', async () => {
    const { world, window, create } = await setUp();
    const task = await create();
    await task.next('planner');
    await task.pause();
    await window.quit();
    const logs = join(world.home, 'tasks', task.id);

    const doomed = openMortalWindow(world);
    await doomed.dieAt(/insert tombstones/);
    await assert.rejects(doomed.call('tasks.delete', { id: task.id }), { code: WINDOW_DIED });
    assert.ok(existsSync(logs));

    await world.openWindow();
    await until(() => !existsSync(logs));
  });

  it('is blocked while it runs, and by a job of a paused task', async () => {
    const { window, load } = await setUp();
    const task = await load('g1 w1', { w1: { state: 'stopped' } });
    const remove = () => window.call('tasks.delete', { id: task.id });
    const refusal = () => remove().then(assert.fail, ({ code, details }) => [code, ...kindsOf(details)]);

    await task.resume();
    assert.deepEqual(await refusal(), ['blocked', ['task', task.id]]);
    await task.pause();

    await task.worker('rerun', 'w1');
    const worker = await task.next('worker');
    assert.deepEqual(await refusal(), ['blocked', ['job', worker.id]]);
    assert.equal((await worker.job()).stopRequested, false);

    await worker.end('Done');
    await remove();
  });

  it('is blocked by a task that inherits from it, until that is deleted', async () => {
    const { window, load } = await setUp();
    const source = await load('w1>f1 w3');
    await source.remove('w3', 'permanent');
    const before = await source.file();
    const heir = await load('f1>w2>f2 w4>f1', { f1: null }, { inherits: [source.id] });

    const plan = await window.call('tasks.previewDelete', { id: source.id });
    assert.deepEqual(kindsOf(plan), [['task', heir.id]]);
    await assert.rejects(window.call('tasks.delete', { id: source.id }), { code: 'blocked' });

    await window.call('tasks.delete', { id: heir.id });
    assert.deepEqual(await source.file(), before);
    await window.call('tasks.delete', { id: source.id });
    assert.deepEqual(idsOf(await window.call('tasks.list', {})), []);
  });

  it('withdraws inherited output that only its workers still stood behind, as the preview said', async () => {
    const { window, load } = await setUp();
    const source = await load('w1>x1>g1 w2>f2');
    const heir = await load('w3>x1 w4>x1 w4>f2', { x1: null, f2: null }, { inherits: [source.id] });
    await source.remove('w1', 'retract');
    assert.equal((await source.node('g1')).met, true);

    assert.deepEqual((await window.call('tasks.previewDelete', { id: heir.id })).marks, ['x1']);
    await window.call('tasks.delete', { id: heir.id });
    assert.match((await source.node('x1')).withdrawn.reason, /Checkout.*deleted/);
    assert.equal((await source.node('f2')).withdrawn, undefined);
    assert.equal((await source.node('g1')).met, false);
  });
});

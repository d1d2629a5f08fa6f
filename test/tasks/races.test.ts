import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryAcquire } from '../../src/storage/lock';
import { migrations } from '../../src/storage/schema';
import { copyTrace } from '../../src/tasks/trace';
import { openStore } from '../storage/open';
import { afterTest, until } from '../support/scratch';
import { drive, idsOf, setUp } from './support';

const blocked = { state: 'blocked', blockedReason: 'No access' };

async function openBeside(world) {
  const store = await openStore(world.storage, { migrations });
  afterTest(() => store.close());
  return store;
}

/** Holds a job where it is: neither its launch nor its stop can go on until the result is called. */
async function freeze(world, id) {
  let release = await until(() => tryAcquire(join(world.storage, 'store', 'locks', `job-${id}`)));
  function thaw() {
    release?.();
    release = undefined;
  }
  afterTest(thaw);
  return thaw;
}

const asked = (job) => until(async () => (await job.job()).stopRequested);

async function running(paths = 'w1', fields = {}) {
  const context = await setUp();
  const task = await context.load(paths, { w1: blocked, ...fields });
  await task.worker('rerun', 'w1');
  return { ...context, task, worker: await task.next('worker') };
}

/** A task whose compaction is writing a digest of w1, w2 and their facts. */
async function compacting() {
  const { world, load } = await setUp();
  const facts = Array.from({ length: 8 }, (_, index) => `w2>f${index + 2}`).join(' ');
  const task = await load(`g1 w1>f1 w2>x1 ${facts}`);
  const store = await openBeside(world);
  await store.write((tx) => tx.update('tasks', task.id, { rounds: 3 }));
  await task.resume();
  return { task, digest: await task.next('digest') };
}

const digestsOf = async (task) => (await task.read('graph_overview')).digests.items;

describe('a race with a deletion', () => {
  for (const state of ['done', 'running']) {
    it(`has one winner among deletions of a ${state} worker from two windows`, async () => {
      const { world, load } = await setUp();
      const task = await load('w1>f1', { w1: state === 'done' ? {} : blocked });
      if (state === 'running') await task.worker('rerun', 'w1');
      const other = drive(await world.openWindow(), task.id);

      const results = await Promise.allSettled([
        task.remove('w1', 'retract', state),
        other.remove('w1', 'permanent', state),
        task.remove('w1', 'permanent', state),
      ]);
      assert.equal(results.filter(({ status }) => status === 'fulfilled').length, 1);
      for (const { reason } of results) if (reason) assert.match(reason.code, /^(deleted|conflict)$/);
      assert.equal((await task.file()).nodes.length, results[0].status === 'fulfilled' ? 2 : 0);
    });
  }

  it('never removes what a retraction has just marked', async () => {
    const { load } = await setUp();
    const task = await load('w1>f1>w2>f2');
    assert.equal((await task.worker('previewDelete', 'w1')).removes.length, 4);
    const [, { removed }] = await Promise.all([task.remove('w2', 'retract'), task.remove('w1', 'permanent')]);
    assert.deepEqual(removed, ['w1', 'f1']);
  });

  it('is blocked by another running worker in the cascade, with nothing changed', async () => {
    const { task, worker } = await running('w0>f1>w1');
    const before = await task.file();
    await assert.rejects(task.remove('w0', 'permanent'), {
      code: 'blocked',
      details: { blockers: [{ kind: 'worker', id: 'w1', label: 'text of w1' }] },
    });
    assert.deepEqual([await task.file(), (await worker.job()).stopRequested], [before, false]);
  });

  it('lets a digest that commits first protect its members, and marks it until it is rewritten', async () => {
    const { task, digest } = await compacting();
    assert.deepEqual((await task.worker('previewDelete', 'w1')).removes, ['w1', 'f1']);
    await digest.end('All of it');
    const overview = await task.read('graph_overview');
    assert.deepEqual([idsOf(overview.facts), idsOf(overview.findings)], [[], ['x1']]);

    assert.deepEqual((await task.remove('w1', 'permanent')).removed, ['w1']);
    const rewrite = await task.next('digest');
    assert.equal((await digestsOf(task))[0].withdrawn.reason, 'Made up');
    assert.doesNotMatch(rewrite.prompt, /text of [wf]1\b/);
    await rewrite.end('The rest');

    const [{ id, text, withdrawn }] = await digestsOf(task);
    assert.deepEqual([text, withdrawn], ['The rest', undefined]);
    assert.ok(!idsOf(await task.read('expand_digest', { id })).includes('f1'));
    assert.equal((await task.node('f1')).withdrawn.reason, 'Made up');
  });

  for (const mode of ['retract', 'permanent']) {
    it(`drops whole a digest that loses to a deletion (${mode}), and keeps that output out of the next`, async () => {
      const { task, digest } = await compacting();
      await task.pause().then(task.resume);
      const second = await task.next('digest');
      assert.equal((await digest.job()).state, 'cancelled');

      await task.remove('w1', mode);
      await second.end('All of it');
      assert.deepEqual(await digestsOf(task), []);
      assert.ok((await task.file()).edges.every(({ kind }) => kind !== 'covers'));

      // Nine cold nodes are left, which is too few unless the withdrawn ones are taken in.
      await task.pause().then(task.resume);
      await task.next('planner');
      assert.ok((await task.get()).jobs.every(({ role }) => role !== 'digest'));
    });
  }

  it('restores the state and the reason after a rerun that cannot launch', async () => {
    const { world, load } = await setUp();
    const task = await load('w1', { w1: blocked });
    const before = await task.worker('get', 'w1');
    world.profiles.puppet.command = join(world.folder, 'absent');
    await assert.rejects(task.worker('rerun', 'w1'), {
      code: 'launch-failed',
      details: { rolledBack: true },
    });
    assert.deepEqual(await task.worker('get', 'w1'), before);
  });

  const overtakers = {
    stopped: (task) => task.worker('stop', 'w1'),
    retracted: (task) => task.remove('w1', 'retract', 'running'),
    removed: (task) => task.remove('w1', 'permanent', 'running'),
  };
  for (const [outcome, overtake] of Object.entries(overtakers)) {
    it(`does not roll back a failed rerun of a worker that was ${outcome} meanwhile`, async () => {
      const { world, window, load } = await setUp();
      const task = await load('w1', { w1: blocked });

      // A CLI that is too old to launch, and takes until the user has acted to say so.
      const [command, reached, gate] = ['old-cli', 'reached', 'gate'].map((name) => join(world.folder, name));
      const script = `#!/bin/sh\ntouch ${reached}\nuntil [ -e ${gate} ]; do sleep 0.02; done\necho 0.0.1\n`;
      writeFileSync(command, script, { mode: 0o755 });
      world.profiles.puppet = { provider: 'claude', command };

      const rerun = assert.rejects(task.worker('rerun', 'w1'), { details: { rolledBack: false } });
      await until(() => existsSync(reached));
      const { jobId } = await task.worker('get', 'w1');
      const overtaking = overtake(task);
      await until(async () => (await window.call('jobs.get', { id: jobId })).stopRequested);
      writeFileSync(gate, '');

      await Promise.all([rerun, overtaking]);
      const [node] = (await task.file()).nodes;
      assert.deepEqual([node?.state ?? 'removed', node?.blockedReason], [outcome, undefined]);
    });
  }

  it('takes no fact from a fenced worker, and no trace line once it is deleted', async () => {
    const { world, task, worker } = await running();
    const thaw = await freeze(world, worker.id);
    const deleting = task.remove('w1', 'retract', 'running');
    await asked(worker);
    await assert.rejects(worker.call('record_fact', { text: 'Late' }), /stopped/);
    await assert.rejects(task.worker('ask', 'w1', { text: 'Late?' }), { code: 'conflict' });
    thaw();
    await deleting;

    const before = await task.file();
    await (await openBeside(world)).write((tx) => copyTrace(tx, worker.id, [{ kind: 'text', text: 'Late' }]));
    assert.deepEqual([await task.file(), before.nodes.length], [before, 1]);
  });

  for (const [outcome, overtake] of Object.entries(overtakers)) {
    it(`lands no late side answer on a worker that was ${outcome}`, async () => {
      const { world, task } = await running();
      await task.worker('ask', 'w1', { text: 'Why?' });
      const side = await task.next('side');
      const thaw = await freeze(world, side.id);
      side.order({ say: 'Late', exit: 0 });
      const overtaking = overtake(task);
      await asked(side);
      thaw();
      await overtaking;

      const messages = (await openBeside(world)).read.all('SELECT text FROM side_messages');
      assert.deepEqual(messages, outcome === 'removed' ? [] : [{ text: 'Why?' }]);
    });
  }

  it('starts no worker in its cascade while it waits for a stop', async () => {
    const { world, task, worker } = await running('g1 w1>f1>w2 f1>w3', {
      w2: { state: 'pending' },
      w3: blocked,
    });
    const thaw = await freeze(world, worker.id);
    const deleting = task.remove('w1', 'permanent', 'running');
    await asked(worker);
    await task.resume();
    await assert.rejects(task.worker('rerun', 'w3'), { code: 'conflict' });
    thaw();
    assert.deepEqual((await deleting).removed.sort(), ['f1', 'w1', 'w2', 'w3']);
  });

  it('lifts the fence of a window that is gone', async () => {
    const { world, task, worker } = await running();
    const store = await openBeside(world);
    await store.write((tx) => {
      tx.run("UPDATE nodes SET fence = 'gone'");
      tx.update('task_jobs', worker.id, { ending: 'stopped' });
      tx.update('jobs', worker.id, { stopRequested: true });
    });
    await task.workerIs('w1', 'stopped');
    await until(() => task.worker('previewDelete', 'w1').catch(() => false));
  });
});

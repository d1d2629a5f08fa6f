import assert from 'node:assert/strict';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/processes/table';
import { until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

/** Reloads the window, which makes a backup. */
async function backUp(world, before, whileAway) {
  const window = await world.reload(before, whileAway);
  return { window, backup: (await window.engine.backups.list())[0] };
}

const erase = (world) => () => rmSync(world.storage, { recursive: true });
const columns = [{ name: 'n', type: 'number' }];

describe('restoring a backup', () => {
  it('after a reinstall brings back agents and rows, but no agent that was deleted since', async () => {
    const world = createWorld();
    const first = await world.openWindow();
    const [ada, bob] = [await first.start({ name: 'Ada' }), await first.start({ name: 'Bob' })];
    const put = (agentId) =>
      first.call('datasets.write', { agentId, name: 'sales', columns, rows: [{ n: 1 }] });
    const [dataset] = [await put(ada.id), await put(bob.id)];
    await first.ask(ada, 'hello');
    await first.close(bob);

    const { window: second, backup } = await backUp(world, first);
    await second.call('agents.delete', { id: bob.id, name: 'Bob' });
    const { window } = await backUp(world, second, erase(world));
    assert.ok(await window.engine.backups.offered());

    assert.equal((await window.engine.backups.restore(backup)).stayDeleted, 1);
    assert.equal(await window.engine.backups.offered(), undefined);
    await assert.rejects(window.reopen(bob), { code: 'deleted' });
    assert.deepEqual((await window.call('datasets.rows', { id: dataset.id })).items, [{ n: 1 }]);
    await until(() => readdirSync(join(world.storage, 'datasets')).length === 1);

    // Its CLI outlived the store, and is ended before it can have a twin.
    await window.reach(ada, { state: 'restorable' });
    assert.equal(await identify(ada.pid), undefined);
    assert.equal((await window.reopen(ada)).conversation, 'resumed');
    assert.equal((await window.ask(ada, 'again')).reply, 'echo: again');
  });

  it('stops running agents in every window, delivers nothing twice, and can be undone', async () => {
    const world = createWorld();
    const first = await world.openWindow();
    const ada = await first.start({ name: 'Ada' });
    const put = (through, n, replace) =>
      through.call('datasets.write', { agentId: ada.id, name: 'sales', columns, rows: [{ n }], replace });
    const dataset = await put(first, 1);
    const hanging = await first.send(ada, 'hang');
    await first.reach(ada, { status: 'working' });
    const queued = await first.send(ada, 'deploy');

    const { window, backup } = await backUp(world, first);
    await window.call('turns.stop', { id: hanging.id });
    await window.settled(hanging);
    await window.call('agents.update', { id: ada.id, queueHeld: false });
    await window.settled(queued);
    await put(window, 2, true);
    const other = await world.openWindow();
    const late = await other.start({ name: 'Late' });

    const { replaced } = await window.engine.backups.restore(backup);
    const rows = async () => (await other.call('datasets.rows', { id: dataset.id })).items;
    assert.deepEqual(await rows(), [{ n: 1 }]);
    await until(() => readdirSync(join(world.storage, 'datasets')).length === 1);
    await assert.rejects(other.get(late), { code: 'not-found' });
    assert.deepEqual([await identify(late.pid), existsSync(late.cwd)], [undefined, true]);

    await other.reach(ada, { state: 'restorable' });
    await other.reopen(ada);
    await other.reach(ada, { status: 'idle', queued: 1, queueHeld: true });
    assert.deepEqual(toySaw(ada, 'prompt'), ['hang', 'deploy']);

    await other.engine.backups.restore(replaced);
    assert.deepEqual([(await window.get(late)).state, await rows()], ['restorable', [{ n: 2 }]]);
  });

  it('waits for running jobs, stops nobody in vain, and launches no job again', async () => {
    const world = createWorld();
    world.limits.jobs = 1;
    const first = await world.openWindow();
    const ada = await first.start();
    const startJob = (prompt) => first.call('jobs.create', { agentId: ada.id, prompt });
    const running = await first.jobIn(
      await startJob(`until [ -e ${world.folder}/open ]; do sleep 0.05; done`),
      'running',
    );
    const waiting = await startJob('true');

    const { window, backup } = await backUp(world, first);
    await assert.rejects(window.engine.backups.restore(backup), {
      code: 'blocked',
      key: 'backup.jobsRunning',
    });
    write(world.folder, { open: '' });
    await window.jobIn(waiting, 'review');

    const [files, away] = [join(backup.path, 'store'), join(backup.path, 'away')];
    renameSync(files, away);
    await assert.rejects(window.engine.backups.restore(backup), { key: 'backup.damaged' });
    assert.equal((await window.get(ada)).pid, ada.pid);
    renameSync(away, files);

    await window.engine.backups.restore(backup);
    await window.jobIn(running, 'review');
    assert.equal((await window.call('jobs.get', { id: waiting.id })).state, 'uncertain');
  });
});

describe('after damage', () => {
  it('the window that serves agents can start one, though the store has lost its port', async () => {
    const world = createWorld();
    const window = await world.openWindow({ onDamage() {} });
    await window.close(await window.start());
    await window.engine.backups.health();
    write(world.storage, { 'store/snapshot.sqlite': 'no database' });

    const damage = [];
    await world.openWindow({ onDamage: (found) => damage.push(found) });
    assert.equal(damage.length, 1);
    await window.start({ name: 'Next' });
  });
});

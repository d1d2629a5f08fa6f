import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs, { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { english } from '../../l10n/en';
import { ownedTables } from '../../src/agents/deletion-plan';
import { endFamily } from '../../src/processes/family';
import { identify } from '../../src/processes/table';
import { migrations } from '../../src/storage/schema';
import { openStore } from '../storage/open';
import { afterTest, git, read, scratchFolder, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
  const store = await openStore(world.storage, { migrations });
  afterTest(() => store.close());

  const remove = ({ id, name }) => window.call('agents.delete', { id, name });
  async function assertBlocked(agent, kind, id) {
    const { blockers } = await window.call('agents.previewDelete', { id: agent.id });
    assert.ok(
      blockers.some((each) => each.kind === kind && (id ?? each.id) === each.id),
      JSON.stringify(blockers),
    );
    await assert.rejects(
      remove(agent),
      (error) => error.code === 'blocked' && error.details.blockers.some((each) => each.kind === kind),
    );
  }

  /** Waits until nothing is queued or running, as after a job's outcome. */
  const quiet = (agent) =>
    window
      .until(agent, async () => (await window.turns(agent)).every(({ endedAt }) => endedAt))
      .then(() => window.reach(agent, { status: 'idle' }));
  return { ...world, window, ada, bo, store, remove, assertBlocked, quiet };
}

/** Gives the agent a record of every kind. */
async function fill({ window, quiet }, agent, colleague) {
  const tools = await toolsOf(agent);
  write(agent.cwd, { 'report.txt': 'kept' });
  await tools.call('publish_file', { path: 'report.txt' });
  await tools.call('notify_user', { text: 'hello' });
  await tools.call('update_soul', { text: 'Be brief.', revision: 0, reason: 'asked' });
  await window.ask(agent, `secret${agent.name}`);
  await tools.call('delegate', { to: colleague.id, text: `from${agent.name}` });
  await window.turnWhere(agent, ({ source }) => source === 'answer');
  const job = await window.jobIn(await tools.call('start_job', { prompt: 'echo done' }), 'review');
  await window.call('jobs.complete', { id: job.id });
  await quiet(agent);
  return job;
}

async function rowsOf(store, id) {
  await store.refresh();
  const select = ({ name, columns }) =>
    store.read.all(`SELECT * FROM ${name} WHERE ?1 IN (${columns.join()})`, id);
  return Object.fromEntries(ownedTables(store.read).map((table) => [table.name, select(table)]));
}

describe('deleting an agent', () => {
  it('removes exactly what the preview counted, keeps its files, and leaves a colleague whole', async () => {
    const context = await setUp();
    const { window, ada, bo, store, remove, repo, quiet } = context;
    const job = await fill(context, ada, bo);
    await fill(context, bo, ada);
    await Promise.all([ada, bo].map(quiet));
    await until(() =>
      store.refresh().then(() => !store.read.get("SELECT 1 FROM turns WHERE snapshot = 'before'")),
    );

    const plan = await window.call('agents.previewDelete', { id: ada.id });
    const [adas, bos] = [await rowsOf(store, ada.id), await rowsOf(store, bo.id)];
    assert.deepEqual(
      plan.removes,
      Object.fromEntries(Object.entries(adas).map(([name, rows]) => [name, rows.length])),
    );
    assert.deepEqual(
      [plan.removes.jobs, plan.removes.delegations, plan.removes.files, plan.blockers],
      [1, 2, 1, []],
    );
    assert.deepEqual(
      plan.retains.toSorted(),
      [ada.home, ada.home.replace('/agents/', '/files/'), ada.cwd, job.cwd].sort(),
    );

    await remove(ada);
    assert.equal(await identify(ada.pid), undefined);
    assert.deepEqual(Object.values(await rowsOf(store, ada.id)).flat(), []);
    assert.deepEqual(await rowsOf(store, bo.id), { ...bos, delegations: [] });
    assert.deepEqual(store.read.all('SELECT * FROM tombstones').map(Object.keys), [['id', 'deletedAt']]);

    assert.ok([...plan.retains, join(job.folder, '1-output.log')].every(existsSync));
    assert.equal(git(repo, 'branch', '--list', ada.worktree.branch, '--format=x'), 'x');
    const find = async (query) =>
      (await window.call('turns.search', { query })).items.map(({ agentName }) => agentName);
    assert.deepEqual([await find('secretAda'), await find('fromAda')], [[], ['Bo']]);
    assert.equal((await window.ask(bo, 'still here')).state, 'completed');
  });

  it('does not remove a clean worktree, as a close would, and leaves none of its words in the next snapshot', async () => {
    const { window, ada, remove, store, storage } = await setUp();
    await window.ask(ada, 'marmalade');
    await remove(ada);
    await store.compact();

    assert.ok(existsSync(ada.cwd));
    const files = readdirSync(join(storage, 'store')).filter((name) => name.includes('.'));
    assert.deepEqual(
      files.filter((name) => readFileSync(join(storage, 'store', name)).includes('armalade')),
      [],
    );
  });

  it('succeeds twice, and refuses a name that has changed', async () => {
    const { window, ada, remove } = await setUp();
    await window.call('agents.update', { id: ada.id, name: 'Adah' });
    await assert.rejects(remove(ada), { code: 'conflict' });
    assert.ok(await identify(ada.pid));

    await Promise.all([1, 2].map(() => remove({ ...ada, name: 'Adah' })));
    await remove(ada);
    await assert.rejects(remove({ id: randomUUID(), name: 'Nobody' }), { code: 'not-found' });
  });

  it('rejects a stale creation and every late write, after a compaction and a migration too', async () => {
    const { window, bo, remove, store, storage } = await setUp();
    const input = { id: randomUUID(), name: 'Cy' };
    const agent = await window.start(input);
    const [tools, { id, id: agentId }] = [await toolsOf(agent), agent];
    await remove(agent);
    await store.compact();

    await assert.rejects(window.create(input), { code: 'deleted' });
    for (const [name, late] of Object.entries({
      'agents.reopen': { id },
      'agents.close': { id },
      'agents.update': { id, name: 'Back' },
      'turns.send': { agentId, text: 'late' },
      'jobs.create': { agentId, prompt: 'late' },
      'messages.send': { from: bo.id, to: id, text: 'late' },
      'delegations.create': { from: id, to: bo.id, text: 'late' },
      'soul.update': { agentId, text: 'late', revision: 0 },
      'files.attach': { agentId, path: __filename },
    })) {
      await assert.rejects(window.call(name, late), { code: 'deleted' }, name);
    }
    for (const [name, stale] of Object.entries({
      'agents.get': { id },
      'agents.previewDelete': { id },
      'turns.list': { agentId },
      'soul.get': { agentId },
    })) {
      await assert.rejects(window.call(name, stale), { code: 'not-found' }, name);
    }
    await assert.rejects(tools.call('notify_user', { text: 'late' }));

    const copy = scratchFolder();
    fs.cpSync(join(storage, 'store'), join(copy, 'store'), { recursive: true });
    const upgraded = await openStore(copy, { migrations: [...migrations, 'CREATE TABLE later (id TEXT);'] });
    afterTest(() => upgraded.close());
    await assert.rejects(
      upgraded.write((tx) => tx.insert('agents', { id })),
      { code: 'deleted' },
    );
    await assert.rejects(
      upgraded.write((tx) => tx.run('DELETE FROM tombstones')),
      { code: 'deleted' },
    );
  });

  it('discards queued turns and a job that was never launched', async () => {
    const { window, ada, remove, limits } = await setUp();
    limits.jobs = 0;
    await window.close(ada);
    await window.send(ada, 'never');
    await window.call('jobs.create', { agentId: ada.id, prompt: 'echo never' });

    await remove(ada);
    assert.deepEqual([toySaw(ada, 'prompt'), toySaw(ada, 'job')], [[], []]);
  });

  it('is refused while a turn runs, also once a stop was asked for, and sends nothing to make way', async () => {
    const { window, ada, remove, assertBlocked } = await setUp();
    write(ada.home, { 'toy-deaf': '' });
    const turn = await window.send(ada, 'hang');
    await window.reach(ada, { status: 'working' });
    const typed = mock.method(window.terminals, 'write');
    await assertBlocked(ada, 'turn', turn.id);
    assert.equal(typed.mock.callCount(), 0);

    await window.call('turns.stop', { id: turn.id });
    await assertBlocked(ada, 'turn', turn.id);
    rmSync(join(ada.home, 'toy-deaf'));
    await window.settled(turn);
    await remove(ada);
  });

  it('is refused for a live process whose status is unknown', async () => {
    const { window, profiles, remove, assertBlocked } = await setUp();
    profiles.mute = { command: 'cat' };
    const agent = await window.create({ profile: 'mute' });
    await assertBlocked(agent, 'process');
    await window.close(agent);
    await remove(agent);
  });

  for (const state of ['running', 'blocked', 'review', 'failed', 'uncertain']) {
    it(`is refused for a job that is ${state}, until its stop is confirmed`, async () => {
      const { window, ada, remove, assertBlocked, quiet } = await setUp();
      const prompt = { review: 'true', failed: 'false' }[state] ?? 'sleep 600';
      const job = await window.call('jobs.create', { agentId: ada.id, prompt });
      const [url, token] = await until(() => toySaw(ada, 'jobAccess')[0]);

      if (state === 'blocked') {
        const event = { type: 'approval', id: '1', tool: 'shell', detail: 'rm', answerable: true };
        const body = JSON.stringify({ events: [{ number: 1, event }] });
        await fetch(`${url}/events`, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body });
      }
      if (state === 'uncertain') {
        const { pid } = await window.jobIn(job, 'running');
        process.kill(Number(read(`/proc/${pid}/stat`).split(') ')[1].split(' ')[1]), 'SIGKILL');
        await endFamily({ id: job.id, root: undefined });
      }

      await window.jobIn(job, state);
      await assertBlocked(ada, 'job', job.id);
      await window.call('jobs.stop', { id: job.id });
      await quiet(ada);
      await remove(ada);
    });
  }

  it('is refused for a job that is starting, or queued again after a launch', async () => {
    const { window, ada, assertBlocked, limits, repo, folder } = await setUp();
    const hook = join(repo, '.git/hooks/post-checkout');
    fs.writeFileSync(hook, `#!/bin/sh\nuntil [ -e ${folder}/open ]; do sleep 0.02; done\n`, { mode: 0o755 });
    const job = await window.jobIn(
      await window.call('jobs.create', { agentId: ada.id, prompt: 'true' }),
      'starting',
    );
    await assertBlocked(ada, 'job', job.id).finally(() => write(folder, { open: '' }));

    await window.jobIn(job, 'review');
    limits.jobs = 0;
    assert.equal((await window.call('jobs.send', { id: job.id, text: 'true' })).state, 'queued');
    await assertBlocked(ada, 'job', job.id);
  });

  it('is refused on both sides of an outstanding delegation', async () => {
    const { window, ada, bo, remove, assertBlocked, quiet } = await setUp();
    await window.call('agents.update', { id: bo.id, queueHeld: true });
    const { id } = await window.call('delegations.create', { from: ada.id, to: bo.id, text: 'work' });
    for (const agent of [ada, bo]) await assertBlocked(agent, 'delegation', id);

    await window.call('delegations.cancel', { id });
    await quiet(ada);
    for (const agent of [ada, bo]) await remove(agent);
  });

  it('removes nothing when the commit fails, and leaves an agent that can be restored', async () => {
    const { window, ada, remove } = await setUp();
    await window.ask(ada, 'hello');
    const { writeSync } = fs;
    const fullDisk = mock.method(fs, 'writeSync', (fd, bytes, ...rest) =>
      bytes.includes('tombstones') ? assert.fail('ENOSPC') : writeSync(fd, bytes, ...rest),
    );
    await assert.rejects(remove(ada), { code: 'storage-failed' }).finally(() => fullDisk.mock.restore());

    assert.deepEqual([(await window.get(ada)).state, (await window.turns(ada)).length], ['restorable', 1]);
    assert.equal((await window.reopen(ada)).conversation, 'resumed');
    assert.equal((await window.ask(ada, 'again')).state, 'completed');
  });

  it('claims no work while its CLI is shut down, and is refused, with the agent usable, if that will not go', async () => {
    const { window, ada, bo, remove } = await setUp();
    mock.method(window.terminals, 'close', () => {});
    const { kill } = process;
    const refusing = mock.method(process, 'kill', (pid, signal) =>
      pid === ada.pid ? assert.fail('EPERM') : kill(pid, signal),
    );
    afterTest(() => refusing.mock.restore());

    const deleting = assert.rejects(remove(ada), { code: 'blocked', key: 'agent.willNotEnd' });
    await until(() => refusing.mock.callCount() > 0);
    const turn = await window.send(ada, 'meanwhile');
    const job = await window.call('jobs.create', { agentId: ada.id, prompt: 'true' });
    await assert.rejects(window.call('delegations.create', { from: bo.id, to: ada.id, text: 'late' }), {
      code: 'conflict',
    });
    await until(() => refusing.mock.callCount() > 1);
    assert.deepEqual([toySaw(ada, 'prompt'), toySaw(ada, 'job')], [[], []]);

    await deleting;
    assert.equal((await window.settled(turn)).state, 'completed');
    await window.jobIn(job, 'review');
  });

  it('is refused if the user typed a prompt just before the CLI went', async () => {
    const { window, ada, remove, pty } = await setUp();
    mock.method(window.terminals, 'close', () => {});
    const { kill } = process;
    const delayed = mock.method(process, 'kill', (pid, signal) => {
      delayed.mock.restore();
      pty.type(pid, 'hang\r');
      void window.reach(ada, { status: 'working' }).then(() => kill(pid, signal));
    });

    await assert.rejects(remove(ada), { code: 'blocked' });
    assert.deepEqual(
      [(await window.get(ada)).state, (await window.turns(ada))[0].state],
      ['restorable', 'interrupted'],
    );
  });

  it('has a fence that lapses with the window that set it', async () => {
    const { window, ada, store } = await setUp();
    await store.write((tx) => {
      tx.update('agents', ada.id, { fenced: true });
      tx.run("UPDATE runs SET ending = 'abort' WHERE agentId = ?", ada.id);
    });
    await window.reach(ada, { state: 'restorable' });
    await window.reopen(ada);
    assert.equal((await window.ask(ada, 'hello')).state, 'completed');
  });
});

describe('the schema', () => {
  /** Columns that name an agent in a row that is meant to outlast it. */
  const MENTIONS = ['turns.senderId', 'checkpoints.agentId', 'worktrees.ownerId'];

  it('has no table of an agent’s that deletion, its count or the tombstone misses', async () => {
    const store = await openStore(scratchFolder(), { migrations });
    afterTest(() => store.close());
    const owned = ownedTables(store.read).flatMap(({ name, columns }) =>
      columns.map((column) => `${name}.${column}`),
    );

    const naming = store.read.all(
      `SELECT tables.name || '.' || columns.name AS name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
       WHERE tables.type = 'table' AND (columns.name LIKE '%agent%' OR columns.name IN ('fromId', 'toId', 'senderId', 'ownerId')
         OR EXISTS (SELECT 1 FROM pragma_foreign_key_list(tables.name) WHERE "table" = 'agents' AND "from" = columns.name))`,
    );
    assert.deepEqual(naming.map(({ name }) => name).sort(), [...owned, ...MENTIONS].sort());

    await store.write((tx) => tx.insert('tombstones', { id: 'gone', deletedAt: '' }));
    for (const [table, column] of owned.map((name) => name.split('.'))) {
      assert.ok(`removes.${table}` in english, `${table} has no message`);
      await assert.rejects(
        store.write((tx) => tx.insert(table, { [column]: 'gone' })),
        { code: 'deleted' },
        table,
      );
      const [{ detail }] = store.read.all(`EXPLAIN QUERY PLAN SELECT 1 FROM ${table} WHERE ${column} = ''`);
      assert.match(detail, /^SEARCH/, `${table}.${column} has no index`);
    }
  });
});

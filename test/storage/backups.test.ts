import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { describeHealth } from '../../src/storage/health';
import { expired } from '../../src/storage/retention';
import { afterTest, scratchFolder, until } from '../support/scratch';
import { addNote, flip, journalOf, NOTES, noteIds, openForTest } from './open';

const count = (reader) => reader.get('SELECT count(*) AS count FROM notes').count;
const open = (folder, more) => openForTest(folder, { count, ...more });
const counts = async (store) => (await store.backups.list()).map((backup) => backup.count);
const asItIs = () => {};

/** A window that adds these notes and closes. Returns the latest backup. */
async function work(folder, ids, more) {
  const store = await open(folder, more);
  for (const id of ids) await addNote(store, id);
  await store.close();
  return (await store.backups.list())[0];
}

describe('backups', () => {
  it('are made at a commit once an hour, and at closing if something has changed', async () => {
    mock.timers.enable({ apis: ['Date'], now: Date.now() });
    afterTest(() => mock.timers.reset());
    const folder = scratchFolder();
    const store = await open(folder);
    const made = (length) =>
      until(async () => (await counts(store)).length === length && store.verify().then(() => true));

    await addNote(store, 'a');
    await made(1);
    mock.timers.tick(59 * 60_000);
    await addNote(store, 'b');
    await store.verify();
    mock.timers.tick(2 * 60_000);
    await addNote(store, 'c');
    await made(2);
    mock.timers.tick(1000);
    await addNote(store, 'd');
    await store.close();
    assert.deepEqual(await counts(store), [4, 3, 1]);

    mock.timers.tick(24 * 60 * 60_000);
    const idle = await open(folder);
    assert.equal((await describeHealth(idle)).lastBackup.path, (await idle.backups.list())[0].path);
    await idle.close();
    assert.deepEqual(await counts(store), [4, 3, 1]);
  });

  it('are kept as the latest three, the last of seven days, and five of each other kind', () => {
    const at = (kind, day, hour) => ({ kind, createdAt: new Date(2030, 0, day, hour).toISOString() });
    const days = [30, 29, 20, 19, 18, 17, 3, 2];
    const all = days.flatMap((day) => [15, 14, 13, 12].map((hour) => at('routine', day, hour)));
    all.push(...days.map((day) => at('replaced', day, 1)), at('rescue', 1, 1));

    const gone = expired(all);
    assert.deepEqual(
      all.filter((backup) => !gone.includes(backup)),
      [
        ...[15, 14, 13].map((hour) => at('routine', 30, hour)),
        ...days.slice(1, 7).map((day) => at('routine', day, 15)),
        ...days.slice(0, 5).map((day) => at('replaced', day, 1)),
        at('rescue', 1, 1),
      ],
    );
  });

  it('are kept when just made, though a clock that was set back makes them look old', async () => {
    const noon = new Date().setHours(12);
    mock.timers.enable({ apis: ['Date'], now: noon });
    afterTest(() => mock.timers.reset());
    const folder = scratchFolder();
    for (const minutes of [1, 2, 3, 0]) {
      mock.timers.setTime(noon + minutes * 60_000);
      await work(folder, [`after ${minutes}`]);
    }
    assert.deepEqual(await counts(await open(folder)), [3, 2, 1, 4]);
  });

  it('of another editor are neither listed nor removed, and the one before an erasure stays', async () => {
    const [mine, theirs, backups] = [scratchFolder(), scratchFolder(), scratchFolder()];
    const other = await work(theirs, ['x'], { backups });
    const before = await work(mine, ['a'], { backups });
    rmSync(join(mine, 'store'), { recursive: true });
    for (const id of 'bcdef') await work(mine, [id], { backups });

    const store = await open(mine, { backups });
    const list = await store.backups.list();
    assert.deepEqual(list.at(-1), { ...before, kind: 'rescue' });
    assert.ok(!list.some(({ kind, count }) => kind === 'routine' && count === 1));
    assert.deepEqual(await (await open(theirs, { backups })).backups.list(), [other]);
  });

  it('are offered after an erasure until that is declined, and again after damage', async () => {
    const folder = scratchFolder();
    const offered = async () => {
      const store = await open(folder, { onDamage() {} });
      await store.close();
      return (await store.backups.offered())?.id;
    };
    const { id } = await work(folder, ['a']);
    assert.equal(await offered(), undefined);

    rmSync(join(folder, 'store'), { recursive: true });
    assert.deepEqual([await offered(), await offered()], [id, id]);
    const store = await open(folder);
    await store.backups.endOffer();
    await store.close();
    assert.equal(await offered(), undefined);

    flip(journalOf(folder), () => 20);
    assert.equal(await offered(), id);
  });

  it('are never made of damaged files', async () => {
    const folder = scratchFolder();
    const good = await work(folder, ['a']);
    const damage = [];
    const store = await open(folder, { onDamage: (found) => damage.push(found.whole) });
    flip(journalOf(folder), () => 20);
    await addNote(store, 'b');
    await store.close();

    assert.deepEqual([damage, await store.backups.list()], [[true], [good]]);
    assert.deepEqual(noteIds(await open(folder)), ['a', 'b']);
  });

  it('that fail are reported once, and commits go on', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'backups'), '');
    const errors = [];
    const store = await open(folder, { onError: (error) => errors.push(error.key) });
    await addNote(store, 'a');
    await until(() => errors.length > 0);
    await addNote(store, 'b');
    await store.verify();
    assert.deepEqual(errors, ['store.backupFailed']);
  });

  it('are restored in every window, with today’s schema, and that can be undone', async () => {
    const folder = scratchFolder();
    const backup = await work(folder, ['a']);
    const migrations = [NOTES, 'CREATE TABLE tags (id TEXT);'];
    const [here, there] = [await open(folder, { migrations }), await open(folder, { migrations })];
    await addNote(there, 'b');

    const replaced = await here.restore(backup, asItIs);
    await until(() => noteIds(there).join() === 'a');
    await there.write((tx) => tx.insert('tags', { id: 't' }));
    assert.equal((await describeHealth(here)).problem, null);

    await there.restore(replaced, asItIs);
    assert.deepEqual(noteIds(await open(folder, { migrations })), ['a', 'b']);
  });

  it('are restored over damaged files, and keep what the window had', async () => {
    const folder = scratchFolder();
    const backup = await work(folder, ['a']);
    const store = await openForTest(folder, { onDamage() {} });
    await addNote(store, 'b');
    flip(journalOf(folder), () => 20);

    await store.restore(await store.restore(backup, asItIs), asItIs);
    assert.deepEqual(noteIds(store), ['a', 'b']);
  });

  it('that are damaged are refused, and nothing changes', async () => {
    const folder = scratchFolder();
    const backup = await work(folder, ['a']);
    const store = await open(folder);
    await addNote(store, 'b');
    flip(journalOf(backup.path), () => 20);

    await assert.rejects(store.restore(backup, asItIs), { key: 'backup.damaged' });
    assert.deepEqual(noteIds(await open(folder)), ['a', 'b']);
  });

  it('start again if a file of rows is replaced under them', async () => {
    const folder = scratchFolder();
    const store = await openForTest(folder);
    const rows = (name) => join(folder, 'datasets', `${name}.jsonl`);
    mkdirSync(join(folder, 'datasets'));
    writeFileSync(rows('old'), '[1]\n');

    const { path } = await store.backups.make('routine', () =>
      store.underLock((replica) => {
        const point = store.backups.pointOf(replica, 1);
        rmSync(rows('old'), { force: true });
        writeFileSync(rows('new'), '[2]\n');
        return point;
      }),
    );
    assert.deepEqual(readdirSync(join(path, 'datasets')), ['new.jsonl']);
  });
});

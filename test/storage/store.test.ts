import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs, { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setImmediate as breathe } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { tryAcquire } from '../../src/storage/lock';
import { Sqlite } from '../../src/storage/sqlite';
import { afterTest, scratchFolder, until } from '../support/scratch';
import { addNote, journalOf, NOTES, noteIds, openForTest as open, openStore, storeWith } from './open';

const storeFiles = (folder) => readdirSync(join(folder, 'store')).filter((name) => name.includes('.'));
const contents = (folder) =>
  storeFiles(folder).map((name) => [name, readFileSync(join(folder, 'store', name))]);

function startWriter(folder, name, count) {
  const args = ['--require', 'tsx/cjs', join(__dirname, 'writer.ts'), folder, name, String(count)];
  return once(spawn(process.execPath, args, { stdio: 'inherit' }), 'close');
}

describe('the store', () => {
  it('keeps every commit of four processes that write and compact at once', async () => {
    const folder = scratchFolder();
    const exits = await Promise.all(['p', 'q', 'r', 's'].map((name) => startWriter(folder, name, 250)));

    assert.deepEqual(
      exits.map(([code]) => code),
      [0, 0, 0, 0],
    );
    assert.equal(noteIds(await open(folder)).length, 2000);
    assert.ok(storeFiles(folder).includes('snapshot.sqlite'));
  });

  it('gives each reader the present rows, and a copy of its own', async () => {
    const store = await open(await storeWith('a'));
    store.read.get('SELECT id FROM notes ORDER BY id').id = 'spoilt';
    assert.deepEqual(noteIds(store), ['a']);

    const undone = store.write((tx) => {
      noteIds(store);
      tx.insert('notes', { id: 'b', body: '' });
      assert.deepEqual(noteIds(store), ['a', 'b']);
      throw new Error('undone');
    });
    await assert.rejects(undone, /undone/);
    assert.deepEqual(noteIds(store), ['a']);
  });

  it('tells another window which tables changed, without being asked', async () => {
    const folder = scratchFolder();
    const [here, there] = [await open(folder), await open(folder)];
    const heard = [];
    there.onChange((changed) => heard.push([changed('notes'), changed('other')]));

    await addNote(here, 'a');
    await until(() => heard.length > 0);
    assert.deepEqual([heard, noteIds(there)], [[[true, false]], ['a']]);
  });

  it('writes nothing for a transaction that throws, awaits or changes nothing', async () => {
    const folder = await storeWith('a');
    const store = await open(folder);
    const before = contents(folder);

    await assert.rejects(
      store.write((tx) => ['b', 'a'].map((id) => tx.insert('notes', { id, body: '' }))),
      { code: 'storage-failed' },
    );
    await assert.rejects(store.write(async (tx) => tx.insert('notes', { id: 'c', body: '' })));
    await store.write((tx) => tx.update('notes', 'a', { body: '' }));
    assert.deepEqual([noteIds(store), contents(folder)], [['a'], before]);
  });

  it('gives up after five seconds behind a lock that is held', async () => {
    const store = await open(scratchFolder(), { onError() {} });
    const release = tryAcquire(store.lockPath('store'));
    await assert.rejects(addNote(store, 'a'), { key: 'store.locked' }).finally(release);
    await addNote(store, 'a');
  });

  it('drops a torn tail, and writes over it', async () => {
    const folder = await storeWith('a');
    appendFileSync(journalOf(folder), `0badf00d {"number":3,"writes":[["${'x'.repeat(500)}`);

    await addNote(await open(folder), 'b');
    assert.deepEqual(noteIds(await open(folder)), ['a', 'b']);
  });

  for (const [lost, end, survivors] of [
    ['half of its last line', (bytes) => bytes.length - 9, ['a', 'b']],
    ['its last line', (bytes) => bytes.lastIndexOf('\n', -2) + 1, ['a', 'b']],
    ['all its lines', () => 0, []],
  ]) {
    it(`says so, once, when a closed store’s journal has lost ${lost}`, async () => {
      const folder = await storeWith('a', 'b', 'c');
      const bytes = readFileSync(journalOf(folder));
      writeFileSync(journalOf(folder), bytes.subarray(0, end(bytes)));

      const damage = [];
      const store = await open(folder, { onDamage: ({ whole }) => damage.push(whole) });
      assert.deepEqual([noteIds(store), damage], [survivors, [false]]);
      await addNote(store, 'd');
      assert.deepEqual(noteIds(await open(folder)), [...survivors, 'd']);
    });
  }

  for (const [place, at, survivors] of [
    ['before the tail', (bytes) => bytes.indexOf('"b"') + 1, ['a']],
    ['in the last newline', (bytes) => bytes.length - 1, ['a', 'b']],
  ]) {
    it(`keeps the files aside and says so, after a flipped byte ${place}`, async () => {
      const folder = await storeWith('a', 'b', 'c');
      const [path, bytes] = [journalOf(folder), readFileSync(journalOf(folder))];
      bytes[at(bytes)] ^= 1;
      writeFileSync(path, bytes);

      const damage = [];
      const store = await open(folder, { onDamage: (found) => damage.push(found) });
      assert.deepEqual(noteIds(store), survivors);
      assert.equal(damage.length, 1);
      assert.deepEqual(readFileSync(join(damage[0].keptIn, readdirSync(damage[0].keptIn)[0])), bytes);

      await addNote(store, 'd');
      assert.deepEqual(noteIds(await open(folder)), [...survivors, 'd']);
    });
  }

  it('leaves a heavy transaction to a worker, in an open window and at the start', async () => {
    const folder = await storeWith('a');
    const [here, there] = [await open(folder), await open(folder)];
    // Otherwise the snapshot would soon hold it.
    afterTest(tryAcquire(here.lockPath('compaction')));
    const slow = `INSERT INTO notes WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2e6)
      SELECT 'b', count(*) FROM n`;
    const run = mock.method(Sqlite.prototype, 'run');
    afterTest(() => run.mock.restore());

    await here.write((tx) => tx.run(slow));
    await addNote(there, 'c');
    assert.deepEqual(noteIds(await open(folder)), ['a', 'b', 'c']);
    assert.equal(run.mock.calls.filter((call) => call.arguments[0] === slow).length, 1);
  });

  it('lets the editor run while it replays a long journal', async () => {
    const folder = await storeWith();
    const lines = Array.from({ length: 20_000 }, (_, index) => {
      const json = JSON.stringify({
        number: index + 2,
        writes: [['INSERT INTO notes VALUES (?, ?)', [`${index}`, '']]],
      });
      return `${crc32(json).toString(16).padStart(8, '0')} ${json}\n`;
    });
    const store = await open(folder);
    appendFileSync(journalOf(folder), lines.join(''));

    const count = () => store.read.get('SELECT count(*) AS count FROM notes').count;
    const refreshed = store.refresh();
    while (count() === 0) await breathe();
    assert.ok(count() < lines.length);
    await refreshed;
    assert.equal(count(), lines.length);
  });

  it('keeps what is written during a compaction, and shrinks the journal', async () => {
    const folder = scratchFolder();
    const [here, there] = [await open(folder), await open(folder)];
    await addNote(here, 'a', 'x'.repeat(100_000));

    await Promise.all([here.compact(), addNote(there, 'b'), addNote(here, 'c')]);
    assert.ok(statSync(journalOf(folder)).size < 1000);
    assert.equal(storeFiles(folder).length, 2);
    assert.deepEqual(noteIds(await open(folder)), ['a', 'b', 'c']);
  });

  describe('with a newer schema', () => {
    const newer = { migrations: [NOTES, 'ALTER TABLE notes ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;'] };

    it('migrates, after a backup that the older version opens', async () => {
      const folder = await storeWith('a');
      const upgraded = await open(folder, newer);
      assert.deepEqual(upgraded.read.all('SELECT id, pinned FROM notes'), [{ id: 'a', pinned: 0 }]);

      const elsewhere = scratchFolder();
      const [backup] = await upgraded.backups.list();
      fs.cpSync(backup.path, elsewhere, { recursive: true });
      assert.deepEqual(noteIds(await open(elsewhere)), ['a']);
    });

    it('changes nothing if a later script fails', async () => {
      const folder = await storeWith('a');
      const before = contents(folder);
      await assert.rejects(openStore(folder, { migrations: [...newer.migrations, 'NOT SQL'] }), {
        key: 'store.migrationFailed',
      });
      assert.deepEqual(contents(folder), before);
    });

    for (const compacted of [false, true]) {
      it(`is refused untouched, by an open window too, ${compacted ? 'after' : 'before'} a compaction`, async () => {
        const folder = await storeWith('a');
        const old = await open(folder, { onError() {} });
        const upgraded = await open(folder, newer);
        if (compacted) await upgraded.compact();

        const before = contents(folder);
        const [{ path: backup }] = await upgraded.backups.list();
        const refusal = { code: 'storage-failed', key: 'store.newer', params: { backup } };
        await assert.rejects(addNote(old, 'b'), refusal);
        await assert.rejects(openStore(folder), refusal);
        assert.deepEqual(contents(folder), before);
      });
    }
  });
});

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs, {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { mock } from 'node:test';
import fc from 'fast-check';
import { describeFailure } from '../../src/locale/translator';
import { describeHealth } from '../../src/storage/health';
import { addNote, flip, journalOf, noteIds, openForTest, snapshotOf, storeWith } from '../storage/open';
import { scratchFolder } from '../support/scratch';
import { t } from '../support/world';
import { seed, sized } from './size';

const saying = (words) => (error) => {
  assert.equal(error.code, 'storage-failed');
  assert.match(describeFailure(t, error).message, words);
  return true;
};

const failure = (code) => Object.assign(new Error(`${code}: the disk failed`), { code });

/** Opens the store, and collects what it says of damage. */
async function reopen(folder, more) {
  const damage = [];
  return { damage, store: await openForTest(folder, { onDamage: (found) => damage.push(found), ...more }) };
}

async function compacted(...ids) {
  const folder = await storeWith(...ids);
  const store = await openForTest(folder);
  await store.compact();
  await store.close();
  return folder;
}

/** Takes write access away. Root would write all the same, so for that time it is someone else. */
async function whileReadOnly(folder, body) {
  const paths = [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
  const isRoot = process.geteuid() === 0;
  for (const path of paths) chmodSync(path, 0o555);
  if (isRoot) process.seteuid(65534);
  try {
    await body();
  } finally {
    if (isRoot) process.seteuid(0);
    for (const path of paths) chmodSync(path, 0o700);
  }
}

describe('a failing disk', () => {
  afterEach(() => mock.restoreAll());

  describe('that is full', () => {
    it('refuses a commit that fits by half, says why, and goes on once there is room', async () => {
      const folder = await storeWith('a');
      const store = await openForTest(folder);
      const before = readFileSync(journalOf(folder));

      const { writeSync } = fs;
      mock.method(fs, 'writeSync', (fd, bytes, offset, length, position) => {
        if (offset > 0) throw failure('ENOSPC');
        return writeSync(fd, bytes, offset, length >> 1, position);
      });
      await assert.rejects(addNote(store, 'lost'), saying(/The disk is full.*Free some space/));
      mock.restoreAll();

      assert.deepEqual([noteIds(store), readFileSync(journalOf(folder))], [['a'], before]);
      await addNote(store, 'b');
      assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b']);
    });

    it('keeps whole commits when the kernel cuts a write short', async function () {
      if (process.platform === 'win32') this.skip();
      const folder = await storeWith();
      const writer = [
        process.execPath,
        '--require',
        'tsx/cjs',
        join(__dirname, '../storage/writer.ts'),
        folder,
        'w',
        '99',
      ];
      const env = { ...process.env, TSX_DISABLE_CACHE: '1' };
      const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 100; exec "$@"', 'sh', ...writer], {
        env,
        encoding: 'utf8',
      });
      assert.match(stderr, /EFBIG/);

      const { length } = noteIds(await openForTest(folder));
      assert.ok(length > 0 && length % 2 === 0, `${length} notes`);
      assert.equal(readFileSync(journalOf(folder)).at(-1), 0x0a);
    });

    it('loses nothing to a compaction that runs out of room', async function () {
      if (!existsSync('/dev/full')) this.skip();
      const folder = await storeWith('a');
      const store = await openForTest(folder);
      symlinkSync('/dev/full', join(folder, 'store', 'snapshot.next'));

      await assert.rejects(store.compact(), saying(/could not compact.*Nothing is lost.*ENOSPC/));
      await addNote(store, 'b');
      await store.compact();
      assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b']);
    });

    it('leaves damaged files as they are while there is no room to mend them', async () => {
      const folder = await storeWith('a', 'b');
      flip(journalOf(folder), (bytes) => bytes.indexOf('"b"') + 1);
      const before = readdirSync(join(folder, 'store'));

      mock.method(fs, 'writeFileSync', () => assert.fail(failure('ENOSPC')));
      await assert.rejects(reopen(folder), saying(/The disk is full/));
      mock.restoreAll();

      assert.deepEqual(readdirSync(join(folder, 'store')), before);
      assert.equal((await reopen(folder)).damage.length, 1);
    });
  });

  it('that is read-only is named, at a commit and at the start', async function () {
    if (process.platform === 'win32') this.skip();
    const folder = await storeWith('a');
    const store = await openForTest(folder, { onError() {} });

    await whileReadOnly(folder, async () => {
      await assert.rejects(addNote(store, 'lost'), saying(/store is read-only.*Make it writable/));
      await assert.rejects(openForTest(folder), saying(/store is read-only/));
    });
    await addNote(store, 'b');
    assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b']);
  });

  it('that fails to sync acknowledges nothing, and no window applies it', async () => {
    const folder = await storeWith('a');
    const [store, other] = [await openForTest(folder), await openForTest(folder)];
    mock.method(fs, 'fdatasyncSync', () => assert.fail(failure('EIO')));
    await assert.rejects(addNote(store, 'lost'), saying(/cannot be read or written: EIO/));
    mock.restoreAll();

    await other.refresh();
    for (const each of [store, other, await openForTest(folder)]) assert.deepEqual(noteIds(each), ['a']);
  });

  it('that fails to sync a folder keeps the journal that the snapshot would replace', async function () {
    if (process.platform === 'win32') this.skip();
    const folder = await storeWith('a');
    const [store, first] = [await openForTest(folder), journalOf(folder)];
    mock.method(fs, 'fsyncSync', () => existsSync(snapshotOf(folder)) && assert.fail(failure('EIO')));
    await assert.rejects(store.compact(), saying(/EIO/));
    mock.restoreAll();

    assert.ok(existsSync(first));
    assert.deepEqual(noteIds(await openForTest(folder)), ['a']);
  });

  it('that tore the last line as it was written loses only that line, without a word', async () => {
    const original = await storeWith('a');
    await addNote(await openForTest(original), 'é');
    const bytes = readFileSync(journalOf(original));
    const start = bytes.lastIndexOf('\n', -2) + 1;

    for (const length of fc.sample(fc.integer({ min: start, max: bytes.length - 1 }), {
      seed,
      numRuns: sized(10, 300),
    })) {
      const folder = scratchFolder();
      cpSync(original, folder, { recursive: true });
      truncateSync(journalOf(folder), length);
      await addNote(await openForTest(folder), 'b');
      assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b']);
    }
  });

  for (const [file, pathOf] of Object.entries({ journal: journalOf, snapshot: snapshotOf })) {
    it(`that flipped any byte of the ${file} is reported, and the file is kept`, async () => {
      const original = await compacted('a');
      const store = await openForTest(original);
      for (const id of ['b', 'c']) await addNote(store, id);
      await store.close();

      const { length } = readFileSync(pathOf(original));
      const anywhere = fc.sample(fc.noBias(fc.nat(length - 1)), { seed, numRuns: sized(12, 500) });
      for (const at of [0, 63, 70, length - 1, ...anywhere]) {
        const folder = scratchFolder();
        cpSync(original, folder, { recursive: true });
        const path = pathOf(folder);
        const bytes = flip(path, () => at, 1 << (at % 8));

        const { store, damage } = await reopen(folder);
        assert.equal(damage.length, 1, `byte ${at}`);
        assert.deepEqual(readFileSync(join(damage[0].keptIn, basename(path))), bytes);
        assert.ok('ab'.startsWith(noteIds(store).join('')));
        await addNote(store, 'd');
        assert.deepEqual(noteIds(await openForTest(folder)), noteIds(store));
      }
    });

    it(`that lost the ${file} is reported`, async () => {
      const folder = await compacted('a');
      rmSync(pathOf(folder));
      assert.match((await reopen(folder)).damage[0].reason, /transaction \d is missing/);
    });
  }

  it('that emptied the snapshot is reported', async () => {
    const folder = await compacted('a');
    writeFileSync(snapshotOf(folder), '');
    assert.match((await reopen(folder)).damage[0].reason, /snapshot.sqlite fails its checksum/);
  });

  describe('under an open window', () => {
    for (const [finder, find] of Object.entries({
      'a compaction': (store) => store.compact(),
      'a check of its health': async (store) =>
        assert.match((await describeHealth(store)).problem, /checksum/),
    })) {
      it(`is mended from memory when ${finder} finds a flipped byte`, async () => {
        const folder = await compacted('a');
        const { store, damage } = await reopen(folder);
        await addNote(store, 'b');
        flip(snapshotOf(folder), (bytes) => bytes.length - 2);

        await find(store);
        assert.deepEqual(
          damage.map(({ whole }) => whole),
          [true],
        );
        assert.equal((await describeHealth(store)).problem, null);
        assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b']);
      });
    }

    for (const [what, spoil] of Object.entries({
      'the folder is erased': (folder) => rmSync(join(folder, 'store'), { recursive: true }),
      'the journal is cut short': (folder) =>
        truncateSync(journalOf(folder), readFileSync(journalOf(folder)).indexOf('\n') + 1),
    })) {
      it(`keeps what the window has when ${what}`, async () => {
        const folder = await storeWith('a', 'b');
        const { store, damage } = await reopen(folder);
        spoil(folder);

        await addNote(store, 'c');
        assert.equal(damage.length, 1);
        assert.deepEqual(noteIds(await openForTest(folder)), ['a', 'b', 'c']);
      });
    }
  });
});

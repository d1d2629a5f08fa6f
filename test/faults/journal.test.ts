import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { DamagedStore } from '../../src/storage/failure';
import { MOST_BYTES, readLines } from '../../src/storage/journal';
import { addNote, journalOf, noteIds, openForTest, storeWith } from '../storage/open';
import { scratchFolder } from '../support/scratch';
import { seed, sized } from './size';

const runs = { seed, numRuns: sized(100, 20_000) };
const lineOf = (json) => `${crc32(json).toString(16).padStart(8, '0')} ${json}\n`;

const entries = fc.array(
  fc.record(
    {
      number: fc.nat(),
      writes: fc.array(fc.tuple(fc.string(), fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.nat()))), {
        maxLength: 2,
      }),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1, maxLength: 4 },
);
const journalFor = (list) => Buffer.from(list.map((entry) => lineOf(JSON.stringify(entry))).join(''));

function createParser() {
  const path = join(scratchFolder(), 'journal');
  return (bytes) => {
    writeFileSync(path, bytes);
    const read = [];
    try {
      for (const line of readLines(path, 0)) read.push(line.entry());
      return { read, damaged: false };
    } catch (error) {
      if (error instanceof DamagedStore) return { read, damaged: true };
      throw error;
    }
  };
}

describe('the journal’s parser', () => {
  it('finds no transaction in random bytes', () => {
    const parse = createParser();
    const property = fc.property(fc.uint8Array({ maxLength: 2000, size: 'max' }), (bytes) =>
      assert.deepEqual(parse(bytes), { read: [], damaged: bytes.includes(0x0a) }),
    );
    fc.assert(property, runs);
  });

  it('calls it damage when a line has its checksum but is no transaction', () => {
    const parse = createParser();
    const property = fc.property(fc.oneof(fc.json(), fc.string()), (text) =>
      assert.deepEqual(parse(lineOf(text)), { read: [], damaged: true }),
    );
    fc.assert(property, runs);
  });

  it('reads the whole lines of a journal that is cut anywhere', () => {
    const parse = createParser();
    const property = fc.property(entries, fc.nat(), (list, at) => {
      const bytes = journalFor(list);
      const cut = bytes.subarray(0, at % (bytes.length + 1));
      const whole = cut.filter((byte) => byte === 0x0a).length;
      assert.deepEqual(parse(cut), { read: list.slice(0, whole), damaged: false });
    });
    fc.assert(property, runs);
  });

  it('notices any changed byte, and reads only what came before it', () => {
    const parse = createParser();
    const property = fc.property(entries, fc.nat(), fc.integer({ min: 1, max: 255 }), (list, place, mask) => {
      const bytes = journalFor(list);
      const at = place % bytes.length;
      const before = bytes.subarray(0, at).filter((byte) => byte === 0x0a).length;
      bytes[at] ^= mask;
      assert.deepEqual(parse(bytes), { read: list.slice(0, before), damaged: true });
    });
    fc.assert(property, runs);
  });
});

describe('a transaction', () => {
  it('is refused past 128 MB before SQLite sees it, and nothing changes', async () => {
    const folder = await storeWith('a');
    const store = await openForTest(folder);
    const before = readFileSync(journalOf(folder));

    // The id is taken, which SQLite would object to first.
    await assert.rejects(addNote(store, 'a', 'x'.repeat(MOST_BYTES)), {
      code: 'invalid',
      key: 'store.tooLarge',
    });
    // Each of these takes six bytes in the journal.
    await assert.rejects(addNote(store, 'b', '\x01'.repeat(MOST_BYTES / 6 + 1)), { key: 'store.tooLarge' });
    assert.deepEqual([noteIds(store), readFileSync(journalOf(folder))], [['a'], before]);
  });

  it('is refused with a number that the journal cannot hold', async () => {
    const store = await openForTest(scratchFolder());
    await assert.rejects(addNote(store, 'a', Number.POSITIVE_INFINITY), { key: 'store.infinite' });
  });
});

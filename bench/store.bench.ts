import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../scripts/lib/tools.mjs';
import { replaceFile } from '../src/storage/durable';
import { loadSqlite } from '../src/storage/sqlite';
import { addNote, openStore } from '../test/storage/open';
import { scratchFolder } from '../test/support/scratch';
import { compare, time } from './measure';

async function storeOf(megabytes) {
  const folder = scratchFolder();
  const store = await openStore(folder);
  for (let done = 0; done < megabytes; done += 1) {
    await store.write((tx) => {
      for (let row = 0; row < 1000; row += 1)
        tx.insert('notes', { id: randomUUID(), body: randomBytes(680).toString('base64') });
    });
  }
  // The first may be one that began before the last write.
  await store.compact();
  await store.compact();
  return { folder, store };
}

export default async function () {
  const [small, large] = [await storeOf(1), await storeOf(100)];
  const commit = async ({ store }) =>
    (await time(500, () => addNote(store, randomUUID(), 'A short note'))).median;
  const [inSmall, inLarge] = [await commit(small), await commit(large)];

  const open = await loadSqlite(join(root, 'dist', 'sql-wasm.wasm'));
  const whole = open(readFileSync(join(large.folder, 'store', 'snapshot.sqlite')));
  const exported = await time(5, () => replaceFile(join(large.folder, 'export.sqlite'), whole.export()));

  compare('a commit at 100 MB', inLarge, 'one at 1 MB', inSmall, 2);
  compare('a commit at 100 MB', inLarge, 'exporting the file', exported.median, 1 / 20);
  await Promise.all([small.store.close(), large.store.close()]);
}

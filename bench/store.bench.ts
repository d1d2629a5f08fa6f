import { fork } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../scripts/lib/tools.mjs';
import { replaceFile } from '../src/storage/durable';
import { tryAcquire } from '../src/storage/lock';
import { loadSqlite } from '../src/storage/sqlite';
import { addNote, openStore } from '../test/storage/open';
import { scratchFolder } from '../test/support/scratch';
import { compare, report, time } from './measure';

async function storeOf(megabytes) {
  const folder = scratchFolder();
  const store = await openStore(folder);
  const release = tryAcquire(store.lockPath('compaction'));
  for (let done = 0; done < megabytes; done += 1) {
    await store.write((tx) => {
      for (let row = 0; row < 1000; row += 1)
        tx.insert('notes', { id: randomUUID(), body: randomBytes(680).toString('base64') });
    });
  }
  release();
  // The first may be one that found the lock held.
  await store.compact();
  await store.compact();
  return { folder, store };
}

/** Short commits, until the journal is as long as it gets. */
async function fillJournal(store) {
  while (store.follower.replica.position.offset < 2_090_000)
    await addNote(store, randomUUID(), 'A short note. '.repeat(20));
}

async function stallsAndMemory({ folder, store }) {
  await fillJournal(store);
  const host = fork(join(__dirname, 'store-host.ts'), [folder, scratchFolder()], {
    execArgv: ['--require', 'tsx/cjs', '--expose-gc'],
  });

  host.on('message', async (message) => {
    await store.refresh();
    if (message === 'fill') await fillJournal(store);
    else if (message === 'heavy')
      await store.write((tx) => tx.run('UPDATE notes SET body = upper(body) WHERE id < ?', '8'));
    else {
      const { stalls, memory, bare, withEmpty, size } = message;
      for (const [what, ms] of Object.entries(stalls)) report(`longest stall, ${what}`, ms, 'ms', 100);
      report('memory with an empty store', withEmpty - bare, 'MB', 40);
      for (const [when, megabytes] of Object.entries(memory))
        report(
          `memory on top of that for ${size.toFixed(0)} MB, ${when}`,
          megabytes - withEmpty,
          'MB',
          2 * size,
        );
    }
    host.send('done');
  });
  const [code] = await once(host, 'exit');
  if (code !== 0) throw new Error(`the window exited with ${code}`);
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
  await stallsAndMemory(large);
  await Promise.all([small.store.close(), large.store.close()]);
}

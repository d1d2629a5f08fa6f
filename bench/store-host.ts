// Plays one window in a fresh process, and prints what the store costs its main thread.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryAcquire } from '../src/storage/lock';
import { addNote, openStore } from '../test/storage/open';

/** Milliseconds that this thread has run, which other work on the machine does not add to. Linux tells them. */
const worked = () =>
  process.platform === 'linux'
    ? Number(readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ')[0]) / 1e6
    : performance.now();

/** The longest that the thread worked between two ticks of a timer. */
async function stallOf(body) {
  let [last, longest] = [worked(), 0];
  const tick = () => {
    const now = worked();
    [last, longest] = [now, Math.max(longest, now - last)];
  };
  const timer = setInterval(tick, 1);
  await body();
  tick();
  clearInterval(timer);
  return longest;
}

async function megabytesAtRest() {
  for (let round = 0; round < 3; round += 1) {
    gc();
    await sleep(200);
  }
  return process.memoryUsage.rss() / 2 ** 20;
}

const fromParent = (request) =>
  new Promise((resolve) => {
    process.once('message', resolve);
    process.send(request);
  });

async function main([folder, empty]) {
  const bare = await megabytesAtRest();
  const first = await openStore(empty);
  const withEmpty = await megabytesAtRest();
  await first.close();

  let store;
  const stalls = {
    'opening 100 MB with a full journal': await stallOf(async () => {
      store = await openStore(folder);
    }),
  };
  const readAll = () => store.read.get('SELECT sum(length(body)) FROM notes');
  readAll();
  const memory = { 'once opened and read': await megabytesAtRest() };

  stalls['compacting it'] = await stallOf(() => store.compact());
  stalls['backing it up'] = await stallOf(() =>
    store.backups.make('routine', () => store.underLock((replica) => store.backups.pointOf(replica, 1))),
  );

  // A window that was busy meanwhile, and so meets all of it at once.
  store.watcher.close();
  store.watch = () => {};
  const release = tryAcquire(store.lockPath('compaction'));
  for (const [what, request] of [
    ['catching up on a full journal', 'fill'],
    ['catching up on a transaction that took long', 'heavy'],
  ]) {
    await fromParent(request);
    stalls[what] = await stallOf(() => store.refresh());
  }
  release();
  await store.compact();

  for (const total of ['5,000', '10,000']) {
    const stall = await stallOf(async () => {
      for (let index = 0; index < 5000; index += 1) {
        if (index % 2 === 0) await addNote(store, `passing ${total} ${index}`, 'A note. '.repeat(50));
        else
          await store.write((tx) =>
            tx.run('DELETE FROM notes WHERE id = ?', `passing ${total} ${index - 1}`),
          );
        await new Promise(setImmediate);
      }
      await store.compact();
    });
    stalls.committing = Math.max(stalls.committing ?? 0, stall);
    readAll();
    memory[`after ${total} commits`] = await megabytesAtRest();
  }

  await fromParent({ stalls, memory, bare, withEmpty, size: store.bytes / 2 ** 20 });
  process.exit(0);
}

void main(process.argv.slice(2));

// A writer that commits, compacts and migrates until it is killed. It prints "+phase" and "-phase" around
// each of those, and "=id" for each acknowledged commit. Given a step, it kills itself at that call to the
// file system within its phase, where a signal from outside would seldom land.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Backups } from '../../src/storage/backups';
import { Replica } from '../../src/storage/replica';
import { record, release, released } from './ledger';
import { openStore } from './open';

const { folder, dist, name, phase, step } = JSON.parse(process.argv[2]);
const { writeSync } = fs;
const say = (line) => writeSync(1, `${line}\n`);

const phases = new Set();
let armed = false;
let stepsLeft = step;

function enter(entered) {
  phases.add(entered);
  say(`+${entered}`);
  if (armed && entered === phase) say('!');
}
const leave = (left) => phases.delete(left) && say(`-${left}`);

for (const call of ['writeSync', 'writeFileSync', 'fdatasyncSync', 'fsyncSync', 'renameSync', 'rmSync']) {
  const real = fs[call];
  const tick = (before) => {
    if (!armed || step === undefined || !phases.has(phase) || stepsLeft-- > 0) return;
    before?.();
    process.kill(process.pid, 'SIGKILL');
  };
  fs[call] = (...args) => {
    const [fd, bytes, offset, length, position] = args;
    tick(
      () => call === 'writeSync' && position !== undefined && real(fd, bytes, offset, length >> 1, position),
    );
    const result = real(...args);
    tick();
    return result;
  };
}

function wrap(prototype, method, around) {
  const real = prototype[method];
  prototype[method] = function (...args) {
    return around(() => real.apply(this, args));
  };
}

let compacting = false;
wrap(Replica.prototype, 'startSegment', (real) => {
  if (compacting) enter('compaction');
  return real();
});
wrap(Backups.prototype, 'makeUnderLock', (real) => {
  enter('migration');
  return real();
});
wrap(Replica.prototype, 'migrate', (real) => {
  real();
  leave('migration');
});

/** Another writer has upgraded the store, or the machine is too busy. Nothing was acknowledged. */
function tolerate(error) {
  if (!['store.newer', 'store.newerWithoutBackup', 'store.locked'].includes(error.key)) throw error;
}

let commits = 0;
async function commit(store) {
  const id = `${name}-${commits++}`;
  const done = store.write((tx) => {
    enter('commit');
    record(tx, id);
  });
  await done.finally(() => leave('commit'));
  say(`=${id}`);
}

async function work(store) {
  for (let index = 0; index < 4; index += 1) await commit(store);
  armed = true;
  if (phase !== 'compaction') return;

  compacting = true;
  await store.compact().finally(() => {
    compacting = false;
    leave('compaction');
  });
  await sleep(20);
}

async function main() {
  const paths = { wasmPath: join(dist, 'sql-wasm.wasm'), workerPath: join(dist, 'snapshot-worker.js') };
  for (;;) {
    const store = await openStore(folder, {
      ...paths,
      migrations: released(folder),
      onError: tolerate,
    }).catch(tolerate);
    if (!store) continue;
    try {
      do await work(store);
      while (phase !== 'migration');
      release(folder, `${name}-${commits}`);
    } catch (error) {
      tolerate(error);
    }
    await store.close();
  }
}

void main();

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { root } from '../../scripts/lib/tools.mjs';
import { released } from '../storage/ledger';
import { noteIds, openStore } from '../storage/open';
import { afterTest, scratchFolder } from '../support/scratch';
import { seed, sized } from './size';

const KILLS = sized(24, 1000);
const WRITERS = 4;

/** For each phase, about how many calls to the file system it makes, before and after, and how long it takes. */
const PHASES = {
  commit: { steps: 4, ms: 5 },
  compaction: { steps: 18, ms: 200 },
  migration: { steps: 12, ms: 80 },
};

/** Most of a writer's short life would go into compiling it. */
function bundleVictim(folder) {
  const outfile = join(folder, 'victim.cjs');
  buildSync({
    ...{ entryPoints: [join(root, 'test/storage/victim.ts')], outfile, bundle: true, platform: 'node' },
    external: ['fs-native-extensions'],
    define: { 'import.meta.url': '__url' },
    banner: { js: "const __url = require('node:url').pathToFileURL(__filename).href;" },
  });
  for (const name of ['sql-wasm.wasm', 'snapshot-worker.js'])
    cpSync(join(root, 'dist', name), join(folder, name));
  return outfile;
}

/** Runs one writer to its death, and returns the phases that it was in. */
async function live(script, { afterMs, ...plan }, acknowledged) {
  const child = spawn(process.execPath, [script, JSON.stringify(plan)], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { NODE_PATH: join(root, 'node_modules') },
  });
  const kill = () => child.kill('SIGKILL');
  afterTest(kill);

  const phases = new Set();
  createInterface(child.stdout).on('line', (line) => {
    if (line[0] === '=') acknowledged.push(line.slice(1));
    if (line[0] === '+') phases.add(line.slice(1));
    if (line[0] === '-') phases.delete(line.slice(1));
    if (line === '!' && afterMs !== undefined) setTimeout(kill, afterMs);
  });
  assert.deepEqual(await once(child, 'close'), [null, 'SIGKILL'], `${JSON.stringify(plan)} failed by itself`);
  return phases;
}

describe('killing writers at any point', () => {
  it(`loses no acknowledged commit and applies none by half, in ${KILLS} kills`, async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'versions'));
    const script = bundleVictim(folder);

    const chance = fc.noBias(fc.nat(999));
    const plans = fc.sample(fc.tuple(chance, chance), { seed, numRuns: KILLS }).map(([how, when], index) => {
      const [phase, { steps, ms }] = Object.entries(PHASES)[index % 3];
      const moment = how < 600 ? { step: when % steps } : { afterMs: (when / 1000) * ms };
      return { folder, dist: folder, name: `w${index}`, phase, ...moment };
    });

    const acknowledged = [];
    const landed = { commit: 0, compaction: 0, migration: 0, between: 0 };
    const writer = async () => {
      for (let plan = plans.shift(); plan; plan = plans.shift())
        landed[[...(await live(script, plan, acknowledged))].at(-1) ?? 'between'] += 1;
    };
    await Promise.all(Array.from({ length: WRITERS }, writer)).finally(() => plans.splice(0));

    const migrations = released(folder);
    const store = await openStore(folder, { migrations });
    afterTest(() => store.close());
    const ids = new Set(noteIds(store));
    console.log(
      `      ${acknowledged.length} commits, ${migrations.length - 1} migrations, kills in`,
      landed,
    );

    assert.deepEqual(
      acknowledged.filter((id) => !ids.has(id)),
      [],
    );
    assert.deepEqual(store.read.all('SELECT *, (SELECT count(*) FROM replies) AS replies FROM totals'), [
      { commits: ids.size, version: migrations.length, replies: ids.size },
    ]);
    assert.deepEqual(store.read.all('PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
    assert.deepEqual(store.read.all('PRAGMA foreign_key_check'), []);
    for (const phase of Object.keys(PHASES))
      assert.ok(landed[phase] >= KILLS / 12, `too few kills in ${phase}`);
  });
});

// Runs every bench/*.bench.ts, or those whose names are given.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { prepareTestTools } from './lib/test-tools.mjs';
import { root, run } from './lib/tools.mjs';

await prepareTestTools();
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);

const wanted = process.argv.slice(2);
const all = readdirSync(join(root, 'bench')).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);

// Each has a process of its own: starting git takes longer from one that an earlier benchmark has made large.
for (const name of wanted.length > 0 ? wanted : all) {
  console.log(`\n${name}`);
  if (!run(process.execPath, ['--require', 'tsx/cjs', 'bench/run.ts', name])) process.exitCode = 1;
}

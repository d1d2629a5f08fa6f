import { prepareTestTools } from './lib/test-tools.mjs';
import { run } from './lib/tools.mjs';

await prepareTestTools();
if (!run(process.execPath, ['--require', 'tsx/cjs', 'bench/run.ts', ...process.argv.slice(2)]))
  process.exitCode = 1;

import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { prepareTestTools } from './lib/test-tools.mjs';
import { root, run } from './lib/tools.mjs';

const results = join(root, 'test-results');
const totals = { passed: 0, failed: 0 };
const tool = (path, ...args) => run(process.execPath, [join('node_modules', path), ...args]);

function check(name, succeeded) {
  console.log(`${name}: ${succeeded ? 'ok' : 'FAILED'}`);
  if (!succeeded) totals.failed += 1;
}

/** A suite counts only through the file that its reporter writes, since a killed runner can exit with 0. */
function suite(name, start) {
  const file = join(results, `${name}.json`);
  process.env.MUSTER_TEST_RESULT = file;
  const exitedWell = start();

  const {
    passes = 0,
    failures = 0,
    pending = 0,
  } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  totals.passed += passes;
  totals.failed += failures + pending;
  if (failures + pending === 0) check(name, exitedWell && passes > 0);
}

await prepareTestTools();
rmSync(results, { recursive: true, force: true });
mkdirSync(results);

check('lint', tool('@biomejs/biome/bin/biome', 'check', '--error-on-warnings', '.'));
check('types', tool('typescript/bin/tsc'));
check('unused code', tool('knip/bin/knip.js'));
check('import rules', tool('dependency-cruiser/bin/dependency-cruise.mjs', 'src'));

const mocha = (...args) => tool('mocha/bin/mocha.js', '--reporter', './test/support/reporter.cjs', ...args);
suite('engine', () =>
  mocha('test/**/*.test.ts', '--ignore', 'test/{editor,clis}/**', '--parallel', '--jobs', '2'));
suite('extension host', () => tool('tsx/dist/cli.mjs', 'test/editor/host/run.ts'));
suite('editor', () => mocha('test/editor/*.test.ts'));

console.log(`\n${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed === 0 ? 0 : 1;

import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { engineTests, hasCodeServer } from './lib/suites.mjs';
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

// Git for Windows converts line ends by default, and the tests compare bytes.
if (process.platform === 'win32') process.env.GIT_CONFIG_NOSYSTEM = '1';

await prepareTestTools();
rmSync(results, { recursive: true, force: true });
mkdirSync(results);

check('lint', tool('@biomejs/biome/bin/biome', 'check', '--error-on-warnings', '.'));
check('types', tool('typescript/bin/tsc'));
check('unused code', tool('knip/bin/knip.js'));
check('import rules', tool('dependency-cruiser/bin/dependency-cruise.mjs', 'src'));

const mocha = (...args) => tool('mocha/bin/mocha.js', '--reporter', './test/support/reporter.cjs', ...args);
const engine = engineTests();
suite('engine', () => mocha(...engine.files, '--parallel', '--jobs', '2'));
suite('extension host', () => tool('tsx/dist/cli.mjs', 'test/editor/host/run.ts'));
if (hasCodeServer) suite('editor', () => mocha('test/editor/*.test.ts'));
else console.log('\nLeft out, as they drive code-server on Linux: test/editor/*.test.ts');
if (engine.leftOut.length > 0) console.log(`Left out, as ${engine.why}:\n  ${engine.leftOut.join('\n  ')}`);

console.log(`\n${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed === 0 ? 0 : 1;

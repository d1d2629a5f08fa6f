import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

export const PATIENCE_MS = Number(process.env.MUSTER_TEST_PATIENCE_MS ?? 45_000);

const cleanups = [];

/** Runs after the current test, last registered first. */
export const afterTest = (cleanup) => cleanups.push(cleanup);

/** These run, with the test's title, if the current test fails. */
export const onFailure = [];

export async function cleanUp() {
  const failures = [];
  while (cleanups.length > 0) {
    await Promise.resolve()
      .then(cleanups.pop())
      .catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

export function scratchFolder() {
  // Only the native call also expands a short name on Windows, as in RUNNER~1.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'muster-')));
  afterTest(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

export const read = (...path) => readFileSync(join(...path), 'utf8');

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(cwd, files, message = 'Change') {
  write(cwd, files);
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '--message', message);
  return git(cwd, 'rev-parse', 'HEAD');
}

export function makeRepository(folder, branch = 'main') {
  mkdirSync(folder, { recursive: true });
  git(folder, 'init', '--initial-branch', branch);
  commit(folder, { 'README.md': '# Shop\n', '.gitignore': '.env\nnode_modules/\n' }, 'Start');
  return folder;
}

/** Puts a script in git's place, for what the real one does only when broken, or on another system. */
export function replaceGit(script) {
  const [folder, { PATH }] = [scratchFolder(), process.env];
  writeFileSync(join(folder, 'git'), `#!/bin/sh\nPATH='${PATH}'\n${script}\n`, { mode: 0o755 });
  process.env.PATH = folder + delimiter + PATH;
  afterTest(() => Object.assign(process.env, { PATH }));
  return folder;
}

/** Resolves to the first truthy result of `probe`. A failure shows what `describe` returns at that moment. */
export async function until(probe, describe = () => '', timeoutMs = PATIENCE_MS) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) {
      const seen = await describe();
      throw new Error(
        `never true: ${probe}\n${typeof seen === 'string' ? seen : inspect(seen, { depth: 4 })}`,
      );
    }
    await sleep(15);
  }
}

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs before any dependency is installed, so it imports only from Node.

export const root = join(dirname(fileURLToPath(import.meta.url)), '..', '..');
export const clis = join(root, 'test', 'clis');
export const cliPath = (name) => join(clis, 'node_modules', '.bin', name);

/** Ends the script with one line that says what is missing. */
export function fail(message) {
  console.error(`muster: ${message}`);
  process.exit(1);
}

export function run(command, args, options = {}) {
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options }).status === 0;
}

/** Runs `npm ci` in the folder, unless its lockfile is installed already. */
export function installPackages(folder = root) {
  const stamp = join(folder, 'node_modules', '.installed');
  const wanted = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  console.log(`Installing the npm packages of ${folder}`);
  if (!run('npm ci --include=dev --loglevel=error', [], { cwd: folder, shell: true })) {
    fail(`\`npm ci\` failed in ${folder}.`);
  }
  writeFileSync(stamp, wanted);
}

// A process of its own, which outlives the window. It starts a job's CLI and writes down how that ended,
// since only a parent can learn an exit code.
import { openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import spawn from 'cross-spawn';
import type { Exit, LaunchFiles, RunnerOrder } from './files';

const { files, command, args, cwd }: RunnerOrder = JSON.parse(readFileSync(0, 'utf8'));
const { ELECTRON_RUN_AS_NODE, ...env } = process.env;

function finish(exit: Exit): void {
  writeFileSync(`${files.exit}.tmp`, JSON.stringify(exit));
  renameSync(`${files.exit}.tmp`, files.exit);
  process.exit();
}

const open = (name: keyof LaunchFiles, flags: string) => openSync(files[name], flags, 0o600);
const cli = spawn(command, args, {
  cwd,
  // Some CLIs follow an inherited PWD rather than their real folder.
  env: { ...env, PWD: cwd },
  stdio: [open('prompt', 'r'), open('output', 'a'), open('errors', 'a')],
  windowsHide: true,
});
cli.on('error', ({ message }) => finish({ failure: message }));
cli.on('exit', (code, signal) => finish({ code, signal }));

// The window that asked may be gone already.
process.stdout.on('error', () => {}).write(`${cli.pid}\n`);

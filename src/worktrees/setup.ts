import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { type Environment, requireUsableFolder } from '../processes/command';
import { endFamily } from '../processes/family';
import { identify } from '../processes/table';
import type { Store } from '../storage/store';
import type { Transaction } from '../storage/transaction';
import { furnish } from './furnish';
import { portVariables, rangeOf } from './ports';
import { getWorktree, type Worktree } from './records';

/** The settings `muster.worktrees.*`, as they apply to one folder. */
export type WorktreeSettings = { spare: boolean; setup: string };

const OUTPUT_KEPT = 2000;
const PROGRESS_EVERY_MS = 500;

/** A command can come with a repository, so it runs unasked only once the user has allowed this very text. */
export function planSetup(tx: Transaction, { id, commonDir }: Worktree, command: string): void {
  const allowed =
    !command ||
    tx.get('SELECT 1 FROM allowed_setups WHERE commonDir = ? AND command = ?', commonDir, command);
  tx.update('worktrees', id, { setup: allowed ? 'due' : 'asking', setupCommand: command, setupOutput: '' });
}

export function allowSetup(tx: Transaction, { commonDir }: Worktree, command: string): void {
  tx.run('INSERT OR IGNORE INTO allowed_setups VALUES (?, ?)', commonDir, command);
}

const tail = (output: string) =>
  stripVTControlCharacters(output).replaceAll('\0', '').replace(/\r\n?/g, '\n').trim().slice(-OUTPUT_KEPT);

export function failSetup(store: Store, id: string, reason: string): Promise<void> {
  return store.write((tx) => tx.update('worktrees', id, { setup: 'failed', setupOutput: tail(reason) }));
}

/** Runs the command at the top of the worktree, and keeps the end of its output in the record as it goes. */
export async function runSetup(store: Store, worktree: Worktree, env: Environment, signal: AbortSignal) {
  const { id, path, setupCommand } = worktree;
  let output = '';
  const record = (setup: 'running' | 'done' | 'failed') =>
    store.write((tx) =>
      tx.run(
        "UPDATE worktrees SET setup = ?, setupOutput = ? WHERE id = ? AND setup <> 'done'",
        setup,
        tail(output),
        id,
      ),
    );

  await record('running');
  await furnish(worktree);
  if (!setupCommand) return void (await record('done'));
  if (getWorktree(store.read, id).setup === 'done') return;

  requireUsableFolder('cmd.exe', path);
  const child = spawn(setupCommand, {
    cwd: path,
    shell: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
    env: { ...env, ...portVariables(rangeOf(worktree)), MUSTER_SOURCE: worktree.source ?? '' },
  });
  const exited = once(child, 'exit');
  const closed = new Promise((resolve) => child.once('close', resolve));

  let reportDue = false;
  let over = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-4 * OUTPUT_KEPT);
      if (reportDue) return;
      reportDue = true;
      setTimeout(() => {
        reportDue = false;
        if (!over) record('running').catch(() => {});
      }, PROGRESS_EVERY_MS);
    });
  }

  const stop = async () => child.pid && endFamily({ id, root: await identify(child.pid) });
  signal.addEventListener('abort', stop);
  if (signal.aborted) await stop();
  try {
    const [code, killedBy] = await exited;
    // A process that it left running may hold the pipes for ever.
    await Promise.race([closed, once(AbortSignal.timeout(PROGRESS_EVERY_MS), 'abort')]);
    over = true;
    if (code !== 0) output = `${output.trimEnd()}\n[exit ${code ?? killedBy}]`;
    await record(code === 0 ? 'done' : 'failed');
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

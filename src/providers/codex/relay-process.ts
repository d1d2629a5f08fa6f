import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../processes/command';
import { MusterError } from '../../protocol/errors';
import { installBridge } from '../install';
import type { LaunchContext, Link, ObservedRun } from '../provider';
import type { RelayPlan } from './relay';

/** A socket's path may have 103 bytes on macOS, and Muster's own part of it takes up to 28. */
const LONGEST_PARENT = 70;
const START_WAIT_MS = 60_000;
/** Longer than a bridge waits between two tries. */
const LAST_REPORT_WAIT_MS = 3000;

/** Only the user can enter it, and whoever reaches a socket in it can run commands as the user. */
function socketFolder(env: Environment): Promise<string> {
  const parent = [env.XDG_RUNTIME_DIR, env.TMPDIR, tmpdir()].find(
    (each) => each && Buffer.byteLength(each) <= LONGEST_PARENT && existsSync(each),
  );
  return mkdtemp(join(parent ?? '/tmp', 'muster-'));
}

/** Starts the relay, which outlives this window, and returns its socket once that listens. */
export async function startRelay(
  { command, cwd, env, shared, assets }: LaunchContext,
  server: Pick<RelayPlan, 'args' | 'onResume'>,
): Promise<string> {
  const installed = await installBridge(shared, join(assets, 'codex-mod.mjs'), 'codex-relay.mjs');
  const folder = await socketFolder(env);
  const plan: RelayPlan = { ...server, command, socket: join(folder, 'relay.sock') };
  const relay = spawn(process.execPath, [join(installed, 'codex-relay.mjs'), JSON.stringify(plan)], {
    cwd,
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });

  try {
    const signal = AbortSignal.timeout(START_WAIT_MS);
    const [said] = await Promise.race([once(relay.stdout, 'data', { signal }), once(relay, 'close')]);
    if (String(said) !== 'ready') throw new MusterError('launch-failed', 'launch.exited', { command });
    return plan.socket;
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  } finally {
    relay.stdout.destroy();
    relay.unref();
  }
}

/** The relay keeps an idle connection open for as long as it lives. */
function untilGone({ socket = '' }: Link, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    connect({ path: socket, signal })
      .on('error', () => {})
      .on('close', () => resolve());
  });
}

export async function observeRelay(run: ObservedRun): Promise<void> {
  await untilGone(run.link, run.signal);
  if (!run.signal.aborted) await run.report([{ type: 'status', status: 'unknown', detail: 'noSignal' }]);
}

export async function awaitLastReport(link: Link): Promise<void> {
  if (link.socket) await untilGone(link, AbortSignal.timeout(LAST_REPORT_WAIT_MS));
}

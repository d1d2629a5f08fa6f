import { setTimeout as sleep } from 'node:timers/promises';
import { looksAlive } from '../processes/table';
import { MusterError, stopIfCancelled } from '../protocol/errors';
import { findRun, processOf, type RunRow } from '../records/runs';
import type { Conversation } from '../respawn/respawn';
import { endRun } from './close';
import type { Lifecycle } from './host';

/** Long enough for the user to answer a start-up dialog, which comes before the CLI names its conversation. */
const RESUME_WAIT_MS = 120_000;
const START_WAIT_MS = 15_000;
const EXIT_LOOK_MS = 100;

/** Waits for the CLI's own word on which conversation it is in. Without that, it ends the run. */
export function verifyStart(
  life: Lifecycle,
  agentId: string,
  runId: string,
  profile: string,
): Promise<Conversation> {
  return awaitWord(life, runId, profile).catch(async (error) => {
    await endRun(life, agentId, 'abort');
    throw error;
  });
}

async function awaitWord(
  { store, signal }: Lifecycle,
  runId: string,
  profile: string,
): Promise<Conversation> {
  const started = performance.now();

  for (;;) {
    const run = findRun(store.read, runId);
    const root = run && processOf(run);
    const resuming = run?.resume === 'awaited';
    const offer = resuming ? { offer: 'fresh' } : undefined;

    if (run?.resume === 'differs')
      throw new MusterError('launch-failed', 'conversation.differs', {}, { offer: 'fresh' });
    if (!run || !root || !looksAlive(root)) {
      throw new MusterError(
        'launch-failed',
        resuming ? 'conversation.exited' : 'launch.exited',
        { command: profile },
        offer,
      );
    }
    if (hasStarted(run, performance.now() - started)) return run.resume === 'confirmed' ? 'resumed' : 'new';
    stopIfCancelled(signal);
    if (performance.now() - started > RESUME_WAIT_MS) {
      throw new MusterError('launch-failed', 'conversation.unconfirmed', {}, offer);
    }

    // An exit sends no event to a window that does not hold the terminal.
    const looked = new AbortController();
    await Promise.race([store.nextChange(looked.signal), sleep(EXIT_LOOK_MS)]);
    looked.abort();
  }
}

function hasStarted({ resume, status }: RunRow, waitedMs: number): boolean {
  if (resume === 'awaited') return false;
  return resume === 'confirmed' || status !== 'starting' || waitedMs > START_WAIT_MS;
}

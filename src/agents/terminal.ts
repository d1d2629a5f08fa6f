import { setTimeout as sleep } from 'node:timers/promises';
import { findFamily } from '../processes/family';
import { looksAlive } from '../processes/table';
import { findRun, liveRuns, processOf, type RunRow } from '../records/runs';
import type { Lifecycle } from './host';
import { isWindowOpen } from './lock';

/** A window that is stalled does not hold a close up for longer. */
const OTHER_WINDOW_WAIT_MS = 2000;

/** The editor starts a terminal's process about 100 ms after it is asked to. */
const LATE_TERMINAL_MS = 2000;
const LOOK_MS = 100;

/** With its terminal closed first, in whichever window, the editor does not report a run's end as a crash. */
export async function closeTerminal({ store, host, windowId }: Lifecycle, run: RunRow): Promise<void> {
  const root = processOf(run);
  if (!root) return;
  if (host.terminals.has(root.pid)) return host.terminals.close(root.pid);
  if (run.windowId === windowId || !looksAlive(root) || !isWindowOpen(store, run.windowId)) return;

  await store.write((tx) => tx.update('runs', run.id, { terminal: 'closing' }));
  const isClosed = () => findRun(store.read, run.id)?.terminal === 'closed' || undefined;
  await store.until(isClosed, AbortSignal.timeout(OTHER_WINDOW_WAIT_MS));
}

/** The other window's half of `closeTerminal`. */
export function closeTerminalsOnRequest({ store, host }: Lifecycle): void {
  const requested = () => liveRuns(store.read).filter(({ terminal }) => terminal === 'closing');

  store.onChange((changed) => {
    for (const { pid } of changed('runs') ? requested() : []) if (pid !== null) host.terminals.close(pid);
  });
  host.terminals.onClose((closed) => {
    const run = requested().find(({ pid }) => pid === closed);
    if (run) store.write((tx) => tx.update('runs', run.id, { terminal: 'closed' })).catch(host.log.error);
  });
}

/** A window may have asked for a terminal just before it died, and that process must be there to be ended. */
export async function awaitLateTerminal({ windowId }: Lifecycle, run: RunRow): Promise<void> {
  if (run.pid !== null || run.windowId === windowId) return;
  const deadline = performance.now() + LATE_TERMINAL_MS;
  while (performance.now() < deadline && (await findFamily({ id: run.id, root: undefined })).length === 0)
    await sleep(LOOK_MS);
}

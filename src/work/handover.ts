import { findRun, liveRuns, type RunRow } from '../records/runs';
import { openTurns, type TurnRow } from '../records/turns';
import type { Store } from '../storage/store';
import type { Transaction } from '../storage/transaction';
import { settleTurn } from './settle';

/** Time for the gateway to move to a living window, and for the CLI to report keys that did reach it. */
const REPORT_WAIT_MS = 5000;

/**
 * Keys are recorded before they are typed, so a window that dies in between leaves a turn waiting for ever.
 * The window that takes the terminal over deals with those. Returns the function that looks for them.
 */
export function createHandover(store: Store, windowId: string, onError: (error: unknown) => void) {
  let claimed = new Set<string>();

  return () => {
    const own = liveRuns(store.read).filter((run) => run.windowId === windowId);
    for (const { id, agentId } of own.filter((run) => !claimed.has(run.id))) {
      const inherited = openTurns(store.read, agentId);
      const settle = () => store.write((tx) => settleLostKeys(tx, findRun(tx, id), inherited)).catch(onError);
      if (inherited.length > 0) setTimeout(settle, REPORT_WAIT_MS).unref();
    }
    claimed = new Set(own.map(({ id }) => id));
  };
}

function settleLostKeys(tx: Transaction, run: RunRow | undefined, inherited: TurnRow[]): void {
  if (!run || run.endedAt !== null) return;

  for (const turn of openTurns(tx, run.agentId)) {
    const before = inherited.find(({ id, attempts }) => id === turn.id && attempts === turn.attempts);
    const staysAt = (progress: TurnRow['progress']) =>
      run.status === 'idle' && before?.progress === progress && turn.progress === progress;

    // A prompt may have arrived all the same, so it is never typed again. Enter and the stop key can be.
    if (staysAt('sent') && run.delivery === 'keyboard')
      settleTurn(tx, turn, { state: 'interrupted', cutOff: true });
    else if (staysAt('pressed')) tx.update('turns', turn.id, { progress: 'staged' });
    else if (before?.stopSent) tx.update('turns', turn.id, { stopSent: false });
  }
}

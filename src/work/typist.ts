import { setTimeout as sleep } from 'node:timers/promises';
import { findProvider } from '../providers';
import { ENTER } from '../providers/keys';
import { findRun, liveRuns, type RunRow } from '../records/runs';
import { openTurns } from '../records/turns';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';
import { createHandover } from './handover';
import { dueTurn, takeDueTurn } from './orders';
import { settleTurn } from './settle';
import { promptOf } from './wording';

/** How long a CLI that is asked to stop gets to say that it had begun the prompt after all. */
const TAKING_MS = 2000;

type Keys = (string | number)[];
type Keyboards = { has(pid: number): boolean; write(pid: number, text: string): void };

/** What should be typed into the run's terminal now, as a step that records it and returns the keys. */
function nextTyping(reader: Reader, run: RunRow): ((tx: Transaction) => Keys) | undefined {
  const open = openTurns(reader, run.agentId);

  const staged = open.find(({ progress, stopRequested }) => progress === 'staged' && !stopRequested);
  if (staged && run.status === 'idle') {
    return (tx) => {
      tx.update('turns', staged.id, { progress: 'pressed' });
      return [ENTER];
    };
  }

  const keyboard = run.delivery === 'keyboard' ? findProvider(run.provider)?.keyboard : undefined;
  if (!keyboard) return undefined;
  const untaken = run.status === 'idle' ? open.find(({ progress }) => progress === 'sent') : undefined;

  if (open.some(({ stopRequested, stopSent }) => stopRequested && !stopSent)) {
    return (tx) => {
      for (const turn of open) tx.update('turns', turn.id, { stopSent: true });
      return untaken ? [keyboard.stop, TAKING_MS] : [keyboard.stop];
    };
  }

  // The CLI never began this prompt, so it will not report its end either.
  if (untaken?.stopSent) {
    return (tx) => {
      settleTurn(tx, untaken, { state: 'cancelled' });
      return [];
    };
  }

  const due = dueTurn(reader, run);
  if (!due) return undefined;
  return (tx) => {
    // A CLI gives no sign that it took a steering message.
    if (takeDueTurn(tx, run)?.state === 'steering') tx.update('turns', due.id, { progress: 'entered' });
    return keyboard.prompt(promptOf(due));
  };
}

/** Types into the terminals that this window has claimed. Returns the function that looks for work. */
export function createTypist(
  store: Store,
  keyboards: Keyboards,
  windowId: string,
  onError: (error: unknown) => void,
) {
  const busy = new Set<string>();
  const takeOver = createHandover(store, windowId, onError);

  const typingFor = (reader: Reader, run: RunRow | undefined) =>
    run?.windowId === windowId && run.endedAt === null && run.pid !== null && keyboards.has(run.pid)
      ? nextTyping(reader, run)
      : undefined;

  async function type({ id, pid }: RunRow): Promise<void> {
    busy.add(id);
    try {
      while (pid !== null && typingFor(store.read, findRun(store.read, id))) {
        // The claim is checked under the lock, because an old extension host can outlive its window.
        const keys = await store.write((tx) => typingFor(tx, findRun(tx, id))?.(tx) ?? []);
        for (const key of keys) {
          if (typeof key === 'number') await sleep(key);
          else keyboards.write(pid, key);
        }
      }
    } finally {
      busy.delete(id);
    }
  }

  return () => {
    takeOver();
    for (const run of liveRuns(store.read))
      if (!busy.has(run.id) && typingFor(store.read, run)) type(run).catch(onError);
  };
}

import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';

export type Clock = {
  now(): number;
  /** Returns the way to cancel. */
  after(ms: number, run: () => void): () => void;
};

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

/** Timers stand still while the machine sleeps, so a long wait is cut into short ones. */
const LONGEST_WAIT_MS = 60_000;

type Routine = { nextTime(reader: Reader): number | undefined; run(tx: Transaction, now: number): void };

/**
 * Runs a routine when it is due, with one timer, and none while nothing is scheduled. Every window has
 * one: the transaction asks again what is due, so only the first finds anything.
 */
export function createAlarm(store: Store, clock: Clock, routine: Routine, onError: (error: unknown) => void) {
  let cancel = () => {};
  let ringing: Promise<void> | undefined;
  let notBefore = 0;
  let stopped = false;

  function sync(): void {
    cancel();
    const time = stopped || ringing ? undefined : routine.nextTime(store.read);
    if (time === undefined) return;

    const wait = Math.max(time, notBefore) - clock.now();
    if (wait > 0) cancel = clock.after(Math.min(wait, LONGEST_WAIT_MS), sync);
    else ringing = ring();
  }

  async function ring(): Promise<void> {
    try {
      await store.write((tx) => routine.run(tx, clock.now()));
    } catch (error) {
      notBefore = clock.now() + LONGEST_WAIT_MS;
      onError(error);
    }
    ringing = undefined;
    sync();
  }

  return {
    sync,
    stop() {
      stopped = true;
      cancel();
      return ringing;
    },
  };
}

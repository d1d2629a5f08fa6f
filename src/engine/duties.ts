import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { windowLock } from '../agents/lock';
import { tryAcquire } from '../storage/lock';
import type { Store } from '../storage/store';

/** Something that a window keeps doing in the background. */
export type Duty = {
  /** After each commit. */
  sync?(): void;
  /** Once a second while any duty `needsBeat`, and once after a commit. It is for what sends no event, such as a death. */
  beat?(): Promise<void>;
  needsBeat?(): boolean;
  stop?(): unknown;
};

const BEAT_MS = 1000;

/** Gives this window an id, and a lock by which others can tell that it lives. */
export function joinWindows(store: Store): { windowId: string; leave(): void } {
  const windowId = randomUUID();
  const path = store.lockPath(windowLock(windowId));
  const release = tryAcquire(path);
  return {
    windowId,
    leave() {
      release?.();
      rmSync(path, { force: true });
    },
  };
}

/** Runs the duties until `stop`. While nothing is committed and no duty needs a beat, no timer runs. */
export function runDuties(store: Store, duties: Duty[], onError: (error: unknown) => void) {
  let timer: NodeJS.Timeout | undefined;
  let needed = false;
  let stopped = false;

  function sync(): void {
    if (stopped) return;
    for (const duty of duties) duty.sync?.();

    const wasNeeded = needed;
    needed = isBeatNeeded();
    timer ??= setInterval(beat, BEAT_MS);
    if (needed && !wasNeeded) beat();
  }

  const isBeatNeeded = () => duties.some((duty) => duty.needsBeat?.());

  function beat(): void {
    needed = isBeatNeeded();
    if (!needed) {
      clearInterval(timer);
      timer = undefined;
    }
    for (const duty of duties) duty.beat?.().catch(onError);
  }

  const unsubscribe = store.onChange(sync);
  sync();

  return {
    /** For a change that is no commit, such as a terminal that has closed. */
    sync,
    async stop(): Promise<void> {
      stopped = true;
      unsubscribe();
      clearInterval(timer);
      for (const duty of duties) await duty.stop?.();
    },
  };
}

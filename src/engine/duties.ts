import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { windowLock } from '../agents/lock';
import { tryAcquire } from '../storage/lock';
import type { Store } from '../storage/store';

/** Something that a window keeps doing in the background. */
export type Duty = {
  /** After each commit, and at each beat. */
  sync?(): void;
  /** Once a second, while any duty `needsBeat`. It is for what sends no event, such as a death. */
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

/** Runs the duties until the returned function is called. With no agent running, no timer runs either. */
export function runDuties(
  store: Store,
  duties: Duty[],
  onError: (error: unknown) => void,
): () => Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  function sync(): void {
    if (stopped) return;
    for (const duty of duties) duty.sync?.();

    if (!duties.some((duty) => duty.needsBeat?.())) {
      clearInterval(timer);
      timer = undefined;
    } else if (!timer) {
      timer = setInterval(beat, BEAT_MS);
      beat();
    }
  }

  function beat(): void {
    for (const duty of duties) duty.beat?.().catch(onError);
  }

  const unsubscribe = store.onChange(sync);
  sync();

  return async () => {
    stopped = true;
    unsubscribe();
    clearInterval(timer);
    for (const duty of duties) await duty.stop?.();
  };
}

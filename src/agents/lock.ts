import { MusterError } from '../protocol/errors';
import { getAgentToChange } from '../records/agents';
import { isHeld, withLock } from '../storage/lock';
import type { Store } from '../storage/store';

const STEP_WAIT = { ms: 5 * 60_000, onTimeout: () => new MusterError('conflict', 'agent.stepUnderWay') };

const lockOf = (store: Store, id: string) => store.lockPath(`agent-${id}`);

/** Runs one step of an agent's life, once any window's earlier step has ended. `id` must be a UUID. */
export function withAgentLock<Result>(
  store: Store,
  id: string,
  step: () => Promise<Result>,
): Promise<Result> {
  return withLock(lockOf(store, id), STEP_WAIT, async () => {
    await store.refresh();
    return step();
  });
}

/** The same for an id from a caller, which must name an agent before it names a file. */
export function withAgent<Result>(store: Store, id: string, step: () => Promise<Result>): Promise<Result> {
  return withAgentLock(store, getAgentToChange(store.read, id).id, () => {
    // It may have been deleted while this step waited.
    getAgentToChange(store.read, id);
    return step();
  });
}

export const isStepUnderWay = (store: Store, id: string) => isHeld(lockOf(store, id));

export const windowLock = (windowId: string) => `window-${windowId}`;

export const isWindowOpen = (store: Store, windowId: string) => isHeld(store.lockPath(windowLock(windowId)));

import { findProvider } from '../providers';
import type { ObservedRun } from '../providers/provider';
import { findRun, liveRuns, type RunRow } from '../records/runs';
import type { Store } from '../storage/store';
import { applyEvents, viewOf } from './events';
import { nextOrders } from './orders';

/** Keeps each live run's provider watching it, in the window that serves the gateway. */
export function createObservers(store: Store, onError: (error: unknown) => void) {
  const watching = new Map<string, AbortController>();

  async function observe({ id, link, provider }: RunRow, pid: number, signal: AbortSignal): Promise<void> {
    const report: ObservedRun['report'] = (events) =>
      store.write((tx) => {
        const run = findRun(tx, id);
        if (run) applyEvents(tx, id, typeof events === 'function' ? events(viewOf(tx, run)) : events);
      });

    try {
      await findProvider(provider)?.observe?.({
        id,
        pid,
        link: JSON.parse(link),
        signal,
        report,
        hasBridge: () => (findRun(store.read, id)?.lastEvent ?? 0) > 0,
        nextOrders: (version) =>
          nextOrders(store, id, version, signal).finally(() => signal.throwIfAborted()),
      });
    } catch (error) {
      if (signal.aborted || findRun(store.read, id)?.ending !== null) return;
      onError(error);
      await report([{ type: 'status', status: 'unknown', detail: 'noSignal' }]);
    }
  }

  /** Starts and stops watching, to match the live runs; with `serving` false, stops all. */
  return (serving: boolean): void => {
    const runs = serving ? liveRuns(store.read) : [];
    for (const [id, controller] of watching) {
      if (runs.some((run) => run.id === id)) continue;
      controller.abort();
      watching.delete(id);
    }

    for (const run of runs) {
      if (run.pid === null || watching.has(run.id)) continue;
      const controller = new AbortController();
      watching.set(run.id, controller);
      observe(run, run.pid, controller.signal).catch(onError);
    }
  };
}

import type { Route } from '../gateway/requests';
import type { Caller } from '../protocol/action';
import { parseInput } from '../protocol/dispatch';
import { EventBatch, type Orders } from '../protocol/events';
import { findProvider } from '../providers';
import { findRun } from '../records/runs';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';
import { applyBatch, applyEvents, viewOf } from './events';
import { nextOrders } from './orders';

/** How one kind of caller reports, and learns what is wanted of it. */
export type Channel = {
  report(id: string, body: unknown): Promise<void>;
  nextOrders(id: string, known: string | undefined, signal: AbortSignal): Promise<Orders>;
};

/** Shorter than the five minutes after which `fetch` gives up on an answer. */
const LONG_POLL_MS = 280_000;

/** A token that was handed out for another port may have reached the stranger who took that port. */
export const runWithToken = (reader: Reader, tokenHash: string) =>
  reader.get<Caller>(
    "SELECT id, agentId, 'run' AS kind FROM runs WHERE tokenHash = ? AND port = (SELECT port FROM gateway)",
    tokenHash,
  );

export function cutOffRuns(tx: Transaction, port: number): void {
  tx.run("UPDATE runs SET status = 'unknown', detail = 'cutOff' WHERE endedAt IS NULL AND port <> ?", port);
}

export function runChannel(store: Store): Channel {
  return {
    nextOrders: (id, known, signal) => nextOrders(store, id, known, signal),
    report: (id, body) =>
      store.write((tx) => {
        const run = findRun(tx, id);
        if (!run || run.delivery === 'none') return;

        const translate = findProvider(run.provider)?.translate;
        if (translate) applyEvents(tx, id, translate(body, viewOf(tx, run)));
        else applyBatch(tx, run, parseInput(EventBatch, body, 'body'));
      }),
  };
}

export function channelRoutes(channels: Record<Caller['kind'], Channel>): Record<string, Route<Caller>> {
  return {
    'POST /events': ({ caller, body }) => channels[caller.kind].report(caller.id, body),

    async 'GET /orders'({ caller, query, signal }) {
      const giveUp = new AbortController();
      const timer = setTimeout(() => giveUp.abort(), LONG_POLL_MS);
      signal.addEventListener('abort', () => giveUp.abort());
      try {
        return await channels[caller.kind].nextOrders(
          caller.id,
          query.get('after') ?? undefined,
          giveUp.signal,
        );
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

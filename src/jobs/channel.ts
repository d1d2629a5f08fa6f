import type { Caller } from '../protocol/action';
import { EventBatch, type Orders } from '../protocol/events';
import { isJobLive } from '../protocol/jobs';
import { findJob } from '../records/jobs';
import { fingerprint } from '../records/requests';
import type { Store } from '../storage/store';
import type { Reader } from '../storage/transaction';
import { approvalOrders, endApprovals, recordApproval } from '../work/approvals';
import type { Channel } from '../work/routes';
import { moveJob } from './states';

export const jobWithToken = (reader: Reader, tokenHash: string) =>
  reader.get<Caller>(
    "SELECT id, agentId, 'job' AS kind FROM jobs WHERE tokenHash = ? AND port = (SELECT port FROM gateway)",
    tokenHash,
  );

/** A job's output says all else, so of its bridge's events only the requests for approval count. */
export function jobChannel(store: Store): Channel {
  return {
    async report(id, body) {
      const events = (EventBatch.safeParse(body).data?.events ?? []).map(({ event }) => event);
      if (!events.some(({ type }) => type === 'approval' || type === 'approvalEnded')) return;

      await store.write((tx) => {
        const job = findJob(tx, id);
        if (!job || !isJobLive(job.state)) return;
        for (const event of events) {
          if (event.type === 'approval') recordApproval(tx, { id, agentId: job.agentId, kind: 'job' }, event);
          if (event.type === 'approvalEnded') endApprovals(tx, id, event.id);
        }
        moveJob(tx, job, approvalOrders(tx, id).length > 0 ? 'blocked' : 'running');
      });
    },

    async nextOrders(id, known, signal) {
      const current = (): Orders => {
        const approvals = approvalOrders(store.read, id);
        return { runId: id, version: fingerprint(approvals), prompts: [], stop: [], approvals };
      };
      await store.until(() => current().version !== known || undefined, signal);
      return current();
    },
  };
}

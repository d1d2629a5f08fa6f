import { randomUUID } from 'node:crypto';
import { isJobLive, type JobState } from '../protocol/jobs';
import { getJob, type JobRow, presentJob } from '../records/jobs';
import { now, storable } from '../records/requests';
import type { Fields, Reader, Transaction } from '../storage/transaction';
import { endApprovals } from '../work/approvals';
import { queueTurn } from '../work/queue';

const REPLY_SHOWN = 20_000;

export function addInput(tx: Transaction, { id: jobId, agentId }: JobRow, text: string): void {
  tx.insert('job_entries', { id: randomUUID(), jobId, agentId, text, pending: true, createdAt: now() });
}

export const pendingInputs = (reader: Reader, jobId: string) =>
  reader.all<{ id: string; text: string }>(
    'SELECT id, text FROM job_entries WHERE jobId = ? AND pending = 1 ORDER BY seq',
    jobId,
  );

/** When its CLI first ran, if it ever did. */
export const startedAt = (reader: Reader, jobId: string) =>
  reader.get<{ createdAt: string }>(
    "SELECT createdAt FROM job_entries WHERE jobId = ? AND state IN ('running', 'blocked') ORDER BY seq LIMIT 1",
    jobId,
  )?.createdAt;

export const hasJobEnded = (state: JobState) => state !== 'queued' && !isJobLive(state);

/** The one place where a job changes state. Each change is recorded, and the owning agent hears the outcome. */
export function moveJob(tx: Transaction, job: JobRow, state: JobState, fields: Fields = {}): void {
  tx.update('jobs', job.id, { ...fields, state });
  if (state === job.state) return;

  const moved = getJob(tx, job.id);
  const text = state === 'failed' ? (moved.error ?? '') : '';
  tx.insert('job_entries', {
    id: randomUUID(),
    jobId: job.id,
    agentId: job.agentId,
    state,
    text: storable(text),
    createdAt: now(),
  });
  if (isJobLive(state)) return;

  tx.update('jobs', job.id, {
    tokenHash: null,
    pid: null,
    processStart: null,
    runnerPid: null,
    runnerStart: null,
  });
  endApprovals(tx, job.id);

  const outcome = isJobLive(job.state) || job.state === 'queued' ? outcomeOf(tx, moved) : undefined;
  if (outcome && job.agentId)
    queueTurn(tx, { agentId: job.agentId, source: 'job', text: outcome, hops: job.hops });
}

/** Its CLI may have asked for an approval before its processes were known. */
export function recordRunning(tx: Transaction, id: string, processes: Fields): void {
  const job = getJob(tx, id);
  moveJob(tx, job, job.state === 'blocked' ? 'blocked' : 'running', processes);
}

// These words are for the agent's model, so they are not in the catalogue.
function outcomeOf(reader: Reader, job: JobRow): string | undefined {
  const { worktree } = presentJob(reader, job);
  const place = worktree ? ` Its changes are in ${worktree.path}, on the branch ${worktree.branch}.` : '';
  const outcomes: Partial<Record<JobState, string>> = {
    review: `has finished, and waits for the user's review.${place} It said:\n\n${job.reply?.slice(0, REPLY_SHOWN) ?? ''}`,
    failed: `failed: ${job.error}`,
    uncertain: `ended, but nobody saw how. It will not be launched again by itself.${place}`,
    cancelled: 'was cancelled.',
  };
  return outcomes[job.state] && `Your job ${job.id} ${outcomes[job.state]}`;
}

import type { Lifecycle } from '../agents/host';
import { readLaunch } from '../jobs/files';
import { endLeftovers, stopJob } from '../jobs/finish';
import { hasJobEnded, moveJob, startedAt } from '../jobs/states';
import type { Translate } from '../locale/translator';
import { findJob, getJob, type JobRow } from '../records/jobs';
import { getTask } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { commitDigest } from './digests';
import { forgetEvents, hasNewsFromUser, tellPlanner } from './events';
import { allGoalsMet, type NodeRow, nodeAt, setNode } from './graph';
import { haltTask, stallTask } from './states';
import { type Brief, findTaskJob, type TaskJobRow } from './task-jobs';
import { copyTrace } from './trace';

const REASON_LENGTH = 1000;

/** Sees a requested stop through, and takes the outcome of a job that has ended into its task, once. */
export async function settleJob(life: Lifecycle, id: string): Promise<void> {
  const { store } = life;
  try {
    if (findTaskJob(store.read, id)?.settled !== 0) return;
    if (getJob(store.read, id).stopRequested) await stopJob(life, id).catch(unlessCompleted);

    const job = getJob(store.read, id);
    if (!hasJobEnded(job.state)) return;
    await endLeftovers(job);
    const { steps } = await readLaunch(job, job.launches);
    await store.write((tx) => {
      copyTrace(tx, id, steps);
      takeOutcome(tx, id, life.t);
    });
  } catch (error) {
    // Another window may have settled it, and then deleted its worker.
    if (findJob(store.read, id)) throw error;
  }

  function unlessCompleted(error: unknown): void {
    if (getJob(store.read, id).state !== 'completed') throw error;
  }
}

function takeOutcome(tx: Transaction, id: string, t: Translate): void {
  const [own, job] = [findTaskJob(tx, id), findJob(tx, id)];
  if (!own || !job || own.settled || !hasJobEnded(job.state)) return;

  const task = getTask(tx, own.taskId);
  tx.update('task_jobs', id, { settled: true });
  tx.update('tasks', task.id, {
    inputTokens: task.inputTokens + job.inputTokens,
    outputTokens: task.outputTokens + job.outputTokens,
    cost: job.cost === null ? undefined : (task.cost ?? 0) + job.cost,
  });
  // Only changes to files need the user's review.
  if (job.state === 'review' && job.worktreeId === null) moveJob(tx, job, 'completed');

  const brief: Brief = JSON.parse(own.brief);
  const succeeded = own.ending === null && (job.state === 'review' || job.state === 'completed');
  const worker = nodeAt(tx, own.worker);

  if (brief.role === 'worker' && worker) endWorker(tx, worker, own, job, brief.before, t);
  if (brief.role === 'digest' && succeeded) commitDigest(tx, task, brief, job.reply ?? '');

  // An answer that comes after its worker was stopped, or fenced for deletion, is dropped.
  if (brief.role === 'side' && (own.ending === null || own.ending === 'exhausted')) {
    const message = succeeded
      ? { role: 'answer', text: job.reply ?? '' }
      : { role: 'failure', text: job.error ?? '' };
    tx.insert('side_messages', { worker: own.worker, ...message });
  }

  if (brief.role !== 'planner') return;
  if (succeeded) forgetEvents(tx, task.id, brief.eventsUpTo);
  if (task.state !== 'running') return;
  if (succeeded && allGoalsMet(tx, task.id) && !hasNewsFromUser(tx, task.id))
    haltTask(tx, task.id, { state: 'done' });
  if (!succeeded && (own.ending === null || own.ending === 'exhausted'))
    stallTask(tx, task.id, 'planner', job.error ?? undefined);
}

function endWorker(
  tx: Transaction,
  worker: NodeRow,
  own: TaskJobRow,
  job: JobRow,
  beforeRerun: Partial<NodeRow> | undefined,
  t: Translate,
): void {
  // A deletion decides what becomes of a fenced worker.
  if (worker.fence !== null) return;

  if (beforeRerun && own.ending === null && job.state === 'failed' && !startedAt(tx, job.id)) {
    setNode(tx, worker, beforeRerun);
    tx.update('task_jobs', job.id, { rolledBack: true });
    return;
  }

  const outcome = outcomeOf(own, job, t);
  // Its task was resumed while this job was still stopping.
  const goesOn = outcome.state === 'paused' && !worker.held && getTask(tx, own.taskId).state === 'running';
  setNode(tx, worker, { ...outcome, ...(goesOn && { state: 'pending' }) });
  if (outcome.state !== 'paused') tellPlanner(tx, own.taskId, `Worker ${worker.id} is ${outcome.state}.`);
}

function outcomeOf(
  { ending, blockedBy }: TaskJobRow,
  job: JobRow,
  t: Translate,
): Pick<NodeRow, 'state' | 'reason'> {
  if (ending !== null || job.state === 'cancelled') return { state: ending ?? 'stopped', reason: null };
  const failure = job.state === 'uncertain' ? t.unmarked('reason.unseenEnd') : job.error;
  const reason = (blockedBy ?? failure)?.slice(0, REASON_LENGTH).toWellFormed() ?? null;
  return { state: reason === null ? 'done' : 'blocked', reason };
}

export const settleJobs = (life: Lifecycle, jobs: TaskJobRow[]) =>
  Promise.all(jobs.map(({ id }) => settleJob(life, id)));

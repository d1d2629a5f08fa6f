import type { Lifecycle } from '../agents/host';
import { dueJobs } from '../jobs/scheduler';
import { startedAt } from '../jobs/states';
import { type Message, MusterError } from '../protocol/errors';
import { canRerun } from '../protocol/graph';
import type { ProfileSettings } from '../providers/profiles';
import { findJob } from '../records/jobs';
import { getTask, limitsOf, type TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { tellPlanner } from './events';
import { blockerOf, graphOf, isDeleting, setNode, type WorkerRow, workersIn, writableWorker } from './graph';
import { workerPrompt } from './prompts';
import { neighbours } from './queries';
import { settleJob, settleJobs } from './settle';
import { askToEnd, findTaskJob, openJobs, queueTaskJob } from './task-jobs';

export type WorkerRef = { taskId: string; id: string };

const LAUNCH_WAIT_MS = 120_000;

export const stateInWords = ({ state }: WorkerRow): Message => ({
  key: 'reason.workerState',
  params: { state },
});

const wrongState = (worker: WorkerRow) =>
  new MusterError('conflict', 'worker.wrongState', { state: stateInWords(worker) });

export function startWorker(tx: Transaction, profiles: ProfileSettings, task: TaskRow, worker: WorkerRow) {
  const { state, reason, jobId: earlier } = worker;
  const basis = neighbours(graphOf(tx, task.id), worker, ['in'], { limit: 100 }).filter(
    ({ edge }) => edge === 'derived_from',
  );
  const jobId = queueTaskJob(tx, profiles, task, {
    worker,
    brief: { role: 'worker', before: canRerun(state) ? { state, reason, jobId: earlier } : undefined },
    prompt: workerPrompt(task, worker, basis),
  });
  setNode(tx, worker, { state: 'running', reason: null, held: 0, jobId });
  return jobId;
}

/** Resolves once the worker's processes are gone. A stop also ends any answer that is being written about it. */
export async function haltWorker(life: Lifecycle, { taskId, id }: WorkerRef, state: 'stopped' | 'paused') {
  const jobs = await life.store.write((tx) => {
    const worker = writableWorker(graphOf(tx, taskId), id);
    if (!['pending', 'running', 'paused', state].includes(worker.state)) throw wrongState(worker);

    setNode(tx, worker, { held: state === 'paused' ? 1 : 0, ...(worker.state !== 'running' && { state }) });
    if (state === 'stopped' && (worker.state === 'pending' || worker.state === 'paused'))
      tellPlanner(tx, taskId, `Worker ${id} is stopped.`);

    const own = openJobs(tx, taskId).filter(
      (job) => job.worker === worker.seq && (state === 'stopped' || job.role === 'worker'),
    );
    return askToEnd(tx, own, state);
  });
  await settleJobs(life, jobs);
}

/** Lets a paused worker take its turn again, once its task runs. */
export function resumeWorker(tx: Transaction, { taskId, id }: WorkerRef): void {
  const worker = writableWorker(graphOf(tx, taskId), id);
  if (worker.state !== 'paused') throw wrongState(worker);
  setNode(tx, worker, { state: 'pending', held: 0 });
}

/** Runs the worker again now, whatever the state of its task, and waits to see its CLI start. */
export async function rerunWorker(life: Lifecycle, { taskId, id }: WorkerRef): Promise<void> {
  const { store, host } = life;
  const jobId = await store.write((tx) => {
    const [task, worker] = [getTask(tx, taskId), writableWorker(graphOf(tx, taskId), id)];
    if (!canRerun(worker.state)) throw wrongState(worker);
    if (isDeleting(tx, taskId)) throw new MusterError('conflict', 'worker.deletionUnderWay');

    const [running, limit] = [workersIn(tx, taskId, 'running'), limitsOf(task).workers];
    if (running.length >= limit)
      throw new MusterError('blocked', 'worker.tooMany', { limit }, { blockers: running.map(blockerOf) });
    return startWorker(tx, host.profiles(), task, worker);
  });

  const launch = await store.until(() => {
    const job = findJob(store.read, jobId);
    if (startedAt(store.read, jobId)) return 'started';
    if (job?.state !== 'queued' && job?.state !== 'starting') return 'failed';
    const mustWait = job.state === 'queued' && !job.stopRequested;
    return mustWait && !dueJobs(store.read, host.jobLimit()).includes(jobId) ? 'queued' : undefined;
  }, AbortSignal.timeout(LAUNCH_WAIT_MS));
  if (launch !== 'failed') return;

  await settleJob(life, jobId);
  const rolledBack = findTaskJob(store.read, jobId)?.rolledBack === 1;
  const reason = findJob(store.read, jobId)?.error ?? '';
  const key = rolledBack ? 'worker.rerunFailed' : 'worker.rerunOvertaken';
  throw new MusterError('launch-failed', key, { reason }, { rolledBack });
}

import type { Lifecycle } from '../agents/host';
import { MusterError } from '../protocol/errors';
import type { WorkerState } from '../protocol/graph';
import { type DeleteMode, PREVIEWED } from '../protocol/tasks';
import { now } from '../records/requests';
import { heirsOf } from '../records/tasks';
import type { Reader, Transaction } from '../storage/transaction';
import { effectsOf, type Plan, planDeletion } from './cascade';
import { removeDiscarded } from './discarded';
import { tellPlanner } from './events';
import {
  among,
  blockerOf,
  graphOf,
  type NodeRow,
  nodeAt,
  seqsOf,
  setNode,
  type WorkerRow,
  writableWorker,
} from './graph';
import { deletionNews } from './prompts';
import { settleJobs } from './settle';
import { reopenIfUnmet } from './states';
import { askToEnd, findTaskJob, openJobs, removeJobs } from './task-jobs';
import { stateInWords, type WorkerRef } from './workers';

type Request = WorkerRef & { mode: DeleteMode; reason: string; expectedState: WorkerState };

export function previewDeletion(reader: Reader, { taskId, id }: WorkerRef) {
  const worker = writableWorker(graphOf(reader, taskId), id);
  const [permanent, retract] = [
    planDeletion(reader, worker, 'permanent'),
    planDeletion(reader, worker, 'retract'),
  ];
  const shown = [permanent, retract].flatMap(({ removes, marks, spares, reopens }) =>
    [removes, marks, spares, reopens].flatMap((nodes): { seq: number }[] => nodes.slice(0, PREVIEWED)),
  );
  const texts = reader.all<Pick<NodeRow, 'id' | 'kind' | 'text'>>(
    `SELECT id, kind, substr(text, 1, 200) AS text FROM nodes WHERE ${among('seq')}`,
    seqsOf(shown),
  );
  return { ...effectsOf(permanent), retract: effectsOf(retract), state: worker.state, texts };
}

/** Checks and deletes in one transaction. If jobs are in the way, it fences the worker, ends them, and starts over. */
export async function deleteWorker(life: Lifecycle, request: Request): Promise<string[]> {
  const { store, windowId } = life;
  let fenced: WorkerRow | undefined;

  function attempt(tx: Transaction) {
    if (fenced) setNode(tx, fenced, { fence: null });
    const worker = writableWorker(graphOf(tx, request.taskId), request.id);
    if (worker.state !== request.expectedState)
      throw new MusterError(
        'conflict',
        'worker.changed',
        { state: stateInWords(worker) },
        { state: worker.state },
      );

    const plan = planDeletion(tx, worker, request.mode);
    if (plan.running.length > 0) {
      const blockers = plan.running.map(blockerOf);
      const names = blockers.map(({ id, label }) => `${id} (${label})`);
      throw new MusterError('blocked', 'worker.holdsRunning', { names }, { blockers });
    }

    const doomed = new Set([worker, ...plan.removes].map(({ seq }) => seq));
    const jobs = openJobs(tx, worker.taskId).filter((job) => job.worker !== null && doomed.has(job.worker));
    if (jobs.length === 0) return applyDeletion(tx, worker, request, plan);

    setNode(tx, worker, { fence: windowId });
    return { worker, stopping: askToEnd(tx, jobs, 'stopped') };
  }

  try {
    for (;;) {
      const step = await store.write(attempt);
      if ('removed' in step) {
        fenced = undefined;
        await removeDiscarded(store);
        return step.removed;
      }
      fenced = step.worker;
      await settleJobs(life, step.stopping);
    }
  } finally {
    const seq = fenced?.seq;
    if (seq !== undefined) await store.write((tx) => liftFence(tx, seq, windowId));
  }
}

/** The workers that are being deleted, each with the window that does it. */
export const fences = (reader: Reader) =>
  reader.all<{ seq: number; fence: string }>(
    'SELECT seq, fence FROM nodes INDEXED BY fenced_nodes WHERE fence IS NOT NULL',
  );

/** Ends a deletion that failed, or whose window is gone. A worker whose job it ended is stopped. */
export function liftFence(tx: Transaction, seq: number, windowId: string): void {
  const worker = nodeAt(tx, seq);
  if (worker?.fence !== windowId) return;

  const ended = worker.state === 'running' && findTaskJob(tx, worker.jobId)?.settled === 1;
  setNode(tx, worker, { fence: null, ...(ended && { state: 'stopped' }) });
  if (ended) tellPlanner(tx, worker.taskId, `Worker ${worker.id} is stopped.`);
}

export function applyDeletion(
  tx: Transaction,
  worker: WorkerRow,
  { mode, reason }: Pick<Request, 'mode' | 'reason'>,
  plan: Plan,
) {
  tx.run(
    `UPDATE nodes SET withdrawnReason = ?, withdrawnAt = ?, state = iif(kind = 'intent', 'retracted', NULL)
     WHERE ${among('seq')}`,
    reason,
    now(),
    seqsOf(plan.marks),
  );
  tx.run(`UPDATE nodes SET unfounded = 1 WHERE ${among('seq')}`, seqsOf(plan.unfounded));

  const workers = seqsOf(plan.removes.filter(({ kind }) => kind === 'intent'));
  tx.run(
    `INSERT OR IGNORE INTO discarded_folders SELECT folder FROM task_jobs JOIN jobs USING (id) WHERE ${among('worker')}`,
    workers,
  );
  removeJobs(tx, among('worker'), workers);
  tx.run(`INSERT INTO removed_workers SELECT id, taskId FROM nodes WHERE ${among('seq')}`, workers);
  tx.run(`DELETE FROM nodes WHERE ${among('seq')}`, seqsOf(plan.removes));

  // A worker that confirmed an inherited node can be the last one behind it.
  const touched = new Set([worker, ...plan.marks].map(({ taskId }) => taskId));
  const news = deletionNews(worker, mode, reason, plan);
  for (const taskId of new Set([...touched].flatMap((each) => [each, ...heirsOf(tx, each)]))) {
    tellPlanner(tx, taskId, taskId === worker.taskId ? news : `In a related task: ${news}`, true);
    reopenIfUnmet(tx, taskId);
    // The dialog promised a round, even if the task has just used its last.
    tx.run('UPDATE tasks SET lastRound = rounds + 1 WHERE id = ? AND lastRound <= rounds', taskId);
    // A round under way was given the graph without the marks. The next one takes over its events.
    const rounds = openJobs(tx, taskId).filter(({ role }) => role === 'planner');
    askToEnd(tx, rounds, 'stopped');
  }
  return { removed: plan.removes.map(({ id }) => id) };
}

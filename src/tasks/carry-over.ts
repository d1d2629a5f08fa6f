import { moveJob } from '../jobs/states';
import type { Translate } from '../locale/translator';
import type { DeleteMode } from '../protocol/tasks';
import { isDeleted } from '../records/agents';
import { getJob } from '../records/jobs';
import type { TaskRow } from '../records/tasks';
import type { Reader, Transaction } from '../storage/transaction';
import { type Plan, planDeletion } from './cascade';
import { removeTask } from './delete-task';
import { applyDeletion, fences, liftFence } from './delete-worker';
import { lastSeq, type NodeRow, type WorkerRow } from './graph';
import { haltTask } from './states';
import { openJobs } from './task-jobs';

type Named = Pick<NodeRow, 'id' | 'taskId'>;

const findNode = (reader: Reader, { id, taskId }: Named) =>
  reader.get<NodeRow>('SELECT * FROM nodes WHERE id = ? AND taskId = ?', id, taskId);

/** Deletes from a backup's tasks what has been deleted since, and pauses them. It has today's tombstones. */
export function carryTasksOver(tx: Transaction, current: Reader, t: Translate): void {
  // Workers are matched by id, so a new one must not get an id that another backup has.
  if (lastSeq(current) > lastSeq(tx)) {
    tx.run("DELETE FROM sqlite_sequence WHERE name = 'nodes'");
    tx.insert('sqlite_sequence', { name: 'nodes', seq: lastSeq(current) });
  }

  for (const { seq, fence } of fences(tx)) liftFence(tx, seq, fence);
  for (const worker of current.all<NodeRow>("SELECT * FROM nodes WHERE state = 'retracted'"))
    deleteAgain(tx, current, worker, 'retract', worker.withdrawnReason ?? '');
  for (const worker of current.all<Named>('SELECT * FROM removed_workers'))
    deleteAgain(tx, current, worker, 'permanent', t('backup.outputDeleted'));

  // An heir goes before its sources.
  for (const task of tx.all<TaskRow>('SELECT * FROM tasks ORDER BY seq DESC')) {
    if (isDeleted(tx, task.id)) removeTask(tx, task, t);
    else if (task.state === 'running') haltTask(tx, task.id, { state: 'paused' });
  }
}

function deleteAgain(tx: Transaction, current: Reader, named: Named, mode: DeleteMode, reason: string): void {
  const worker = findNode(tx, named) as WorkerRow | undefined;
  if (!worker || worker.state === 'retracted') return;

  // These ended before it was deleted, and their outcome must not set its state again.
  for (const { id } of openJobs(tx, worker.taskId).filter((job) => job.worker === worker.seq)) {
    moveJob(tx, getJob(tx, id), 'cancelled');
    tx.update('task_jobs', id, { settled: true });
  }
  applyDeletion(tx, worker, { mode, reason }, sparingSurvivors(planDeletion(tx, worker, mode), current));
}

/** What survived on support that came after the backup is not removed, or undoing the restore would lose it. */
function sparingSurvivors(plan: Plan, current: Reader): Plan {
  const survivors = new Set(plan.removes.filter((node) => findNode(current, node)));
  const unmarked = [...survivors].filter(({ withdrawnAt }) => withdrawnAt === null);
  return {
    ...plan,
    removes: plan.removes.filter((node) => !survivors.has(node)),
    marks: [...plan.marks, ...unmarked.filter(({ kind }) => kind !== 'intent')],
    unfounded: [...plan.unfounded, ...unmarked.filter(({ kind }) => kind === 'intent')],
  };
}

import { existsSync } from 'node:fs';
import type { Lifecycle } from '../agents/host';
import type { Translate } from '../locale/translator';
import { MusterError } from '../protocol/errors';
import type { TaskDeletionPlan } from '../protocol/tasks';
import { isDeleted } from '../records/agents';
import { now } from '../records/requests';
import { getTask, heirsOf, type TaskRow, taskJobOwner } from '../records/tasks';
import type { Reader, Transaction } from '../storage/transaction';
import { planDeletion } from './cascade';
import { applyDeletion } from './delete-worker';
import { removeDiscarded } from './discarded';
import { among, seqsOf, type WorkerRow } from './graph';
import { openJobs, removeJobs } from './task-jobs';

function findBlockers(reader: Reader, task: TaskRow): TaskDeletionPlan['blockers'] {
  const running = task.state === 'running' ? [task] : [];
  const heirs = heirsOf(reader, task.id).map((id) => getTask(reader, id));
  // Pausing ends all but the side answers, so the others need no line of their own until then.
  const jobs = openJobs(reader, task.id).filter(({ role }) => running.length === 0 || role === 'side');
  return [
    ...[...running, ...heirs].map(({ id, title }) => ({ kind: 'task' as const, id, label: title })),
    ...jobs.map(({ id }) => ({ kind: 'job' as const, id, label: taskJobOwner(reader, id)?.name ?? '' })),
  ];
}

/** The inherited output that this task confirmed, and that no worker of another task stands behind. */
const heldOnlyBy = (reader: Reader, taskId: string) =>
  reader.all<{ seq: number; id: string }>(
    `SELECT DISTINCT output.seq, output.id
     FROM nodes AS worker CROSS JOIN edges ON source = worker.seq CROSS JOIN nodes AS output ON output.seq = target
     WHERE worker.taskId = ?1 AND worker.kind = 'intent' AND worker.withdrawnAt IS NULL AND +edges.kind = 'yields'
       AND +output.taskId <> ?1 AND output.origin = 0 AND output.withdrawnAt IS NULL
       AND NOT EXISTS (
         SELECT 1 FROM edges AS other CROSS JOIN nodes ON nodes.seq = other.source
         WHERE other.target = output.seq AND other.kind = 'yields' AND nodes.taskId <> ?1 AND nodes.withdrawnAt IS NULL)`,
    taskId,
  );

/** Works out what deleting a task does, and changes nothing. */
export function planTaskDeletion(reader: Reader, id: string): TaskDeletionPlan {
  const task = getTask(reader, id);
  const count = (rows: string) =>
    reader.get<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`, id)?.count ?? 0;
  const worktrees = reader.all<{ path: string }>(
    `SELECT path FROM task_jobs JOIN jobs USING (id) JOIN worktrees ON worktrees.id = worktreeId
     WHERE taskId = ? AND removedAt IS NULL ORDER BY jobs.seq`,
    id,
  );

  return {
    removes: {
      nodes: count('nodes WHERE taskId = ?'),
      workers: count("nodes WHERE taskId = ? AND kind = 'intent'"),
      jobs: count('task_jobs WHERE taskId = ?'),
    },
    marks: heldOnlyBy(reader, id).map((node) => node.id),
    retains: worktrees.map(({ path }) => path).filter(existsSync),
    blockers: findBlockers(reader, task),
  };
}

/** Deletes a task for good, and interrupts nothing to do so. Deleting it again succeeds. */
export async function deleteTask({ store, t }: Lifecycle, id: string): Promise<void> {
  await store.write((tx) => {
    if (isDeleted(tx, id)) return;
    const task = getTask(tx, id);
    const blockers = findBlockers(tx, task);
    if (blockers.length > 0) throw new MusterError('blocked', 'taskDelete.blocked', {}, { blockers });

    removeTask(tx, task, t);
    tx.insert('tombstones', { id, deletedAt: now() });
  });
  await removeDiscarded(store);
}

export function removeTask(tx: Transaction, { id, title, folder }: TaskRow, t: Translate): void {
  withdrawConfirmations(tx, id, t.unmarked('taskDelete.reason', { title }));
  removeJobs(tx, 'taskId = ?', id);
  tx.run('INSERT OR IGNORE INTO discarded_folders VALUES (?)', folder);
  for (const table of ['edges', 'nodes', 'removed_workers', 'task_events', 'task_sources'])
    tx.run(`DELETE FROM ${table} WHERE taskId = ?`, id);
  // Only a backup can hold an heir of a deleted task.
  tx.run('DELETE FROM task_sources WHERE sourceId = ?', id);
  tx.run('DELETE FROM tasks WHERE id = ?', id);
}

/** Output must not stay unmarked with no worker behind it, so the workers that held it are retracted first. */
function withdrawConfirmations(tx: Transaction, taskId: string, reason: string): void {
  const workers = tx.all<WorkerRow>(
    `SELECT DISTINCT nodes.* FROM edges CROSS JOIN nodes ON nodes.seq = source
     WHERE ${among('target')} AND edges.kind = 'yields' AND withdrawnAt IS NULL`,
    seqsOf(heldOnlyBy(tx, taskId)),
  );
  for (const worker of workers)
    applyDeletion(tx, worker, { mode: 'retract', reason }, planDeletion(tx, worker, 'retract'));
}

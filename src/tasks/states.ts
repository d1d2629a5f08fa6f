import type { Task } from '../protocol/tasks';
import { getTask, limitsOf, type TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { tellPlanner } from './events';
import { allGoalsMet } from './graph';
import { askToEnd, openJobs } from './task-jobs';

/** Takes the task out of `running`, and asks all that it set going to stop. Returns those jobs. */
export function haltTask(
  tx: Transaction,
  taskId: string,
  outcome: { state: 'paused' | 'done' } | { state: 'stalled'; stall: Task['stall'] },
) {
  tx.update('tasks', taskId, { stall: null, error: null, ...outcome });
  const spending = openJobs(tx, taskId).filter(({ role }) => role !== 'side');
  return askToEnd(tx, spending, outcome.state === 'done' ? 'stopped' : 'paused');
}

/** Workers that are running may finish: what they found is there when the task is resumed. */
export function stallTask(tx: Transaction, taskId: string, stall: Task['stall'], error?: string): void {
  tx.update('tasks', taskId, { state: 'stalled', stall, error: error ?? null });
}

/** Sets the task going, with a fresh allowance of rounds and time. */
export function runTask(tx: Transaction, task: TaskRow, news: string): void {
  if (task.state === 'running') return;
  const { rounds, minutes } = limitsOf(task);
  tx.update('tasks', task.id, {
    ...{ state: 'running', stall: null, error: null },
    lastRound: task.rounds + rounds,
    deadline: Math.round(Date.now() + minutes * 60_000),
  });
  tx.run("UPDATE nodes SET state = 'pending' WHERE taskId = ? AND state = 'paused' AND held = 0", task.id);
  tellPlanner(tx, task.id, news);
}

/** A task with an open goal is not done. It waits for the user rather than spend unasked. */
export function reopenIfUnmet(tx: Transaction, taskId: string): void {
  if (getTask(tx, taskId).state === 'done' && !allGoalsMet(tx, taskId))
    tx.update('tasks', taskId, { state: 'paused' });
}

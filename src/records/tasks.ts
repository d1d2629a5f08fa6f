import { MusterError } from '../protocol/errors';
import type { Limits, Task } from '../protocol/tasks';
import type { Reader } from '../storage/transaction';

export type TaskRow = Pick<Task, 'id' | 'title' | 'cwd' | 'profile' | 'state' | 'stall' | 'error'> & {
  seq: number;
  request: string | null;
  project: string;
  folder: string;
  workerProfiles: string;
  limits: string;
  rounds: number;
  /** The task stalls rather than start a round past this one, or go on past the deadline. */
  lastRound: number;
  deadline: number;
  inputTokens: number;
  outputTokens: number;
  cost: number | null;
  createdAt: string;
};

export const findTask = (reader: Reader, id: string) =>
  reader.get<TaskRow>('SELECT * FROM tasks WHERE id = ?', id);

export function getTask(reader: Reader, id: string): TaskRow {
  const task = findTask(reader, id);
  if (!task) throw new MusterError('not-found', 'task.notFound');
  return task;
}

export const limitsOf = (task: TaskRow): Limits => JSON.parse(task.limits);
export const workerProfilesOf = (task: TaskRow): string[] => JSON.parse(task.workerProfiles);

export const sourcesOf = (reader: Reader, taskId: string) =>
  reader
    .all<{ sourceId: string }>('SELECT sourceId FROM task_sources WHERE taskId = ?', taskId)
    .map(({ sourceId }) => sourceId);

export const heirsOf = (reader: Reader, taskId: string) =>
  reader
    .all<{ taskId: string }>('SELECT taskId FROM task_sources WHERE sourceId = ?', taskId)
    .map((heir) => heir.taskId);

/** What to call a task's job, which has no agent to lend it a name. */
export const taskJobOwner = (reader: Reader, jobId: string | null) =>
  reader.get<{ name: string; project: string }>(
    `SELECT tasks.title || coalesce(' · ' || nodes.id, '') AS name, tasks.project
     FROM task_jobs JOIN tasks ON tasks.id = task_jobs.taskId LEFT JOIN nodes ON nodes.seq = task_jobs.worker
     WHERE task_jobs.id = ?`,
    jobId,
  );

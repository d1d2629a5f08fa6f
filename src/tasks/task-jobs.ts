import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { queueJob } from '../jobs/create';
import type { WorkerState } from '../protocol/graph';
import type { ProfileSettings } from '../providers/profiles';
import type { Flag } from '../records/agents';
import { getJob } from '../records/jobs';
import type { TaskRow } from '../records/tasks';
import type { Reader, Transaction } from '../storage/transaction';
import type { NodeRow } from './graph';

/** What a job was started for, which its end is judged against. */
export type Brief =
  | { role: 'planner'; eventsUpTo: number }
  | { role: 'worker'; before?: Pick<NodeRow, 'state' | 'reason' | 'jobId'> }
  | { role: 'side' }
  | { role: 'digest'; members: number[]; rewrites?: number };

export type Ending = Extract<WorkerState, 'stopped' | 'paused' | 'exhausted'>;

export type TaskJobRow = {
  id: string;
  taskId: string;
  role: Brief['role'];
  /** The worker that it carries out, or that it is asked about. */
  worker: number | null;
  brief: string;
  writes: number;
  stepsCopied: number;
  blockedBy: string | null;
  /** Set once it is asked to stop. From then on it can write nothing. */
  ending: Ending | null;
  rolledBack: Flag;
  /** Its outcome has been taken into the task. */
  settled: Flag;
};

export const findTaskJob = (reader: Reader, id: string | null) =>
  reader.get<TaskJobRow>('SELECT * FROM task_jobs WHERE id = ?', id);

export const openJobs = (reader: Reader, taskId?: string) =>
  reader.all<TaskJobRow>(
    'SELECT * FROM task_jobs INDEXED BY open_task_jobs WHERE settled = 0 AND (?1 IS NULL OR taskId = ?1)',
    taskId ?? null,
  );

export function queueTaskJob(
  tx: Transaction,
  profiles: ProfileSettings,
  task: TaskRow,
  { brief, prompt, worker }: { brief: Brief; prompt: string; worker?: NodeRow },
): string {
  const id = randomUUID();
  queueJob(tx, profiles, {
    ...{ id, prompt, agentId: null, instructions: '', cwd: task.cwd },
    profile: worker?.profile ?? task.profile,
    folder: join(task.folder, 'jobs', id),
    isolate: brief.role === 'worker' && worker?.changesFiles === 1,
  });
  tx.insert('task_jobs', {
    ...{ id, taskId: task.id, role: brief.role },
    worker: worker?.seq,
    brief: JSON.stringify(brief),
  });
  return id;
}

/** Asks these jobs to stop. Any window then sees that through. */
export function askToEnd(tx: Transaction, jobs: TaskJobRow[], ending: Ending): TaskJobRow[] {
  for (const job of jobs) {
    // Work that has just finished only waits to be taken in.
    if (job.role !== 'side' && getJob(tx, job.id).state === 'review') continue;
    // A stop overrides a pause that is still under way, and nothing overrides a stop.
    if (job.ending === null || ending === 'stopped') tx.update('task_jobs', job.id, { ending });
    tx.update('jobs', job.id, { stopRequested: true });
  }
  return jobs;
}

/** Removes the jobs whose rows of `task_jobs` meet this condition. Their folders stay on disk. */
export function removeJobs(tx: Transaction, condition: string, value: string): void {
  const ids = `(SELECT id FROM task_jobs WHERE ${condition})`;
  tx.run(`DELETE FROM approvals WHERE jobId IN ${ids}`, value);
  tx.run(`DELETE FROM jobs WHERE id IN ${ids}`, value);
}

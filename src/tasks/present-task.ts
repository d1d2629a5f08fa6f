import type { Task } from '../protocol/tasks';
import { getTask, limitsOf, sourcesOf, type TaskRow, workerProfilesOf } from '../records/tasks';
import type { Reader } from '../storage/transaction';
import { hasNewsFromUser } from './events';
import { nodeAt } from './graph';
import { openJobs } from './task-jobs';

export function presentTask(reader: Reader, task: TaskRow): Task {
  const { id, title, state, stall, error, cwd, profile, rounds, createdAt } = task;
  return {
    ...{ id, title, state, stall, error, cwd, profile, rounds, createdAt },
    workerProfiles: workerProfilesOf(task),
    inherits: sourcesOf(reader, id),
    limits: limitsOf(task),
    offersRound: state !== 'running' && hasNewsFromUser(reader, id),
    jobs: openJobs(reader, id).map((job) => ({
      id: job.id,
      role: job.role,
      workerId: nodeAt(reader, job.worker)?.id ?? null,
    })),
    usage: { input: task.inputTokens, output: task.outputTokens, cost: task.cost },
  };
}

export const readTask = (reader: Reader, id: string) => presentTask(reader, getTask(reader, id));

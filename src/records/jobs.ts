import { MusterError } from '../protocol/errors';
import type { Job, JobState } from '../protocol/jobs';
import type { Reader } from '../storage/transaction';
import { findWorktree } from '../worktrees/records';
import type { Flag } from './agents';

export type JobRow = {
  seq: number;
  id: string;
  agentId: string | null;
  request: string | null;
  prompt: string;
  instructions: string;
  profile: string;
  provider: string;
  state: JobState;
  folder: string;
  /** Until the job has its worktree, this is the folder that it starts from. */
  cwd: string;
  isolate: Flag;
  worktreeId: string | null;
  hops: number;
  /** Further input launches the CLI again, in the same conversation. */
  launches: number;
  tokenHash: string | null;
  pid: number | null;
  processStart: string | null;
  runnerPid: number | null;
  runnerStart: string | null;
  stopRequested: Flag;
  sessionId: string | null;
  reply: string | null;
  error: string | null;
  inputTokens: number;
  outputTokens: number;
  cost: number | null;
  createdAt: string;
};

export const findJob = (reader: Reader, id: string | null) =>
  reader.get<JobRow>('SELECT * FROM jobs WHERE id = ?', id);

export function getJob(reader: Reader, id: string): JobRow {
  const job = findJob(reader, id);
  if (!job) throw new MusterError('not-found', 'job.notFound');
  return job;
}

export const liveJobs = (reader: Reader) =>
  reader.all<JobRow>("SELECT * FROM jobs WHERE state IN ('starting', 'running', 'blocked')");

export function presentJob(reader: Reader, job: JobRow): Job {
  const { id, agentId, prompt, profile, state, pid, cwd, folder, sessionId, reply, error, createdAt } = job;
  const worktree = findWorktree(reader, job.worktreeId);
  return {
    ...{ id, agentId, prompt, profile, state, pid, cwd, folder, sessionId, reply, error, createdAt },
    worktree: worktree && !worktree.removedAt ? { path: worktree.path, branch: worktree.branch } : null,
    stopRequested: job.stopRequested === 1,
    usage: { input: job.inputTokens, output: job.outputTokens, cost: job.cost },
  };
}

export const readJob = (reader: Reader, id: string) => presentJob(reader, getJob(reader, id));

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { readAgent } from '../agents/roster';
import { MusterError } from '../protocol/errors';
import type { Job } from '../protocol/jobs';
import { type ProfileSettings, resolveProfile } from '../providers/profiles';
import { getAgent } from '../records/agents';
import { findJob, getJob, type JobRow, presentJob } from '../records/jobs';
import { fingerprint, isRepeat, now } from '../records/requests';
import type { Transaction } from '../storage/transaction';
import { requireShortChain } from '../team/notifications';
import { hopsOf } from '../work/queue';
import { addInput } from './states';

export type NewJob = Pick<
  JobRow,
  'id' | 'agentId' | 'prompt' | 'instructions' | 'profile' | 'folder' | 'cwd'
> & {
  isolate: boolean;
  hops?: number;
  request?: string;
};

const QUEUED_LIMIT = 100;

/** Queues a job. Some window launches it when fewer than the limit are running. */
export function queueJob(tx: Transaction, profiles: ProfileSettings, job: NewJob): JobRow {
  const { provider } = resolveProfile(profiles, job.profile);
  tx.insert('jobs', { ...job, provider: provider.id, state: 'queued', createdAt: now() });

  const row = getJob(tx, job.id);
  addInput(tx, row, job.prompt);
  return row;
}

type JobRequest = { agentId: string; prompt: string; profile?: string | undefined; id?: string | undefined };

/** An agent's job uses that agent's coding settings, and starts from its latest commit. */
export function createAgentJob(
  tx: Transaction,
  profiles: ProfileSettings,
  input: JobRequest,
  byAgent: boolean,
): Job {
  const { agentId, prompt, id = randomUUID() } = input;
  const agent = getAgent(tx, agentId);
  const request = fingerprint([agentId, prompt, input.profile]);
  const existing = findJob(tx, id);
  if (isRepeat(existing, request)) return presentJob(tx, existing);

  const hops = byAgent ? hopsOf(tx, agentId) + 1 : 0;
  requireShortChain(hops, agentId);
  if (
    byAgent &&
    tx.all("SELECT 1 FROM jobs WHERE state = 'queued' AND +agentId = ?", agentId).length >= QUEUED_LIMIT
  ) {
    throw new MusterError('invalid', 'job.tooMany', { limit: QUEUED_LIMIT });
  }

  const job = queueJob(tx, profiles, {
    ...{ id, agentId, request, prompt, hops },
    profile: input.profile ?? agent.codingProfile ?? agent.profile,
    instructions: agent.codingInstructions,
    folder: join(agent.home, 'jobs', id),
    cwd: readAgent(tx, agentId).cwd,
    isolate: true,
  });
  return presentJob(tx, job);
}

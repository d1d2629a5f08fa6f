import { createAgent } from '../agents/create';
import type { Lifecycle } from '../agents/host';
import { withAgent } from '../agents/lock';
import { bringBack } from '../agents/reopen';
import { readAgent } from '../agents/roster';
import type { Handlers } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import { isJobLive, type JobEntry, type jobActions } from '../protocol/jobs';
import { nameFromPrompt } from '../protocol/naming';
import { getAgent } from '../records/agents';
import { getJob, type JobRow, presentJob, readJob } from '../records/jobs';
import { bySeq, toPageBySeq } from '../storage/paging';
import { writeChained } from '../team/notifications';
import { listChanges } from '../worktrees/changes';
import { findWorktree } from '../worktrees/records';
import { createAgentJob } from './create';
import { readLog } from './files';
import { completeJob, sendToJob, stopJob, withJob } from './finish';

export function jobHandlers(life: Lifecycle): Handlers<typeof jobActions> {
  const { store, host } = life;
  const after = (id: string, step: Promise<void>) => step.then(() => readJob(store.read, id));

  return {
    'jobs.create': (input, caller) =>
      writeChained(store, (tx) => createAgentJob(tx, host.profiles(), input, caller !== undefined)),
    'jobs.get': ({ id }) => readJob(store.read, id),
    'jobs.log': ({ id }) => readLog(getJob(store.read, id)),
    'jobs.send': ({ id, text }) => after(id, sendToJob(life, id, text)),
    'jobs.stop': ({ id }) => after(id, stopJob(life, id)),
    'jobs.complete': ({ id }) => after(id, completeJob(life, id)),
    'jobs.openConversation': async ({ id }) => readAgent(store.read, await openConversation(life, id)),

    async 'jobs.changes'({ id }) {
      const worktree = findWorktree(store.read, getJob(store.read, id).worktreeId);
      if (!worktree || worktree.removedAt) throw new MusterError('not-found', 'job.noWorktree');
      return { root: worktree.path, ...(await listChanges(worktree)) };
    },

    'jobs.list'({ agentId, newestFirst, limit, cursor }) {
      getAgent(store.read, agentId);
      const { range, from } = bySeq(newestFirst, cursor);
      const rows = store.read.all<JobRow>(
        `SELECT * FROM jobs WHERE agentId = ? AND ${range} LIMIT ?`,
        agentId,
        from,
        limit + 1,
      );
      return toPageBySeq(rows, limit, (row) => presentJob(store.read, row));
    },

    'jobs.history'({ id, limit, cursor }) {
      const rows = store.read.all<JobEntry & { seq: number }>(
        'SELECT seq, id, state, text, createdAt FROM job_entries WHERE jobId = ? AND seq > ? ORDER BY seq LIMIT ?',
        getJob(store.read, id).id,
        Number(cursor ?? 0),
        limit + 1,
      );
      return toPageBySeq(rows, limit, ({ seq, ...entry }) => entry);
    },
  };
}

/** A conversation in a terminal is an agent, so the job's becomes one, in the job's own folder. */
function openConversation(life: Lifecycle, id: string): Promise<string> {
  const { store } = life;
  return withJob(store, id, async ({ state, sessionId, prompt, cwd, profile }) => {
    if (isJobLive(state) || state === 'queued') throw new MusterError('conflict', 'job.stillRuns');
    if (sessionId === null) throw new MusterError('launch-failed', 'job.noConversation');

    const existing = store.read.get<{ id: string }>('SELECT id FROM agents WHERE sessionId = ?', sessionId);
    if (existing)
      return (await withAgent(store, existing.id, () => bringBack(life, existing.id, false))).agent.id;
    return createAgent(life, { name: nameFromPrompt(prompt) || profile, cwd, profile, isolate: false }, '', {
      id: sessionId,
    });
  });
}

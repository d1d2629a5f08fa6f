import * as z from 'zod';
import { MusterError } from '../protocol/errors';
import type { Job } from '../protocol/jobs';
import { Prompt } from '../protocol/turns';
import { findJob } from '../records/jobs';
import { agentTool } from './tool';

const brief = ({ id, state, prompt, worktree }: Job) => ({
  id,
  state,
  prompt: prompt.slice(0, 200),
  worktree,
});

export const jobTools = [
  agentTool(
    'start_job',
    'Runs a coding task in the background, in a new worktree made from your latest commit (commit first what it needs; outside a repository, in your own folder). It sees nothing of your conversation. Returns at once; its outcome arrives as a new message.',
    { prompt: Prompt },
    async ({ prompt }, { call, agentId }) => brief(await call('jobs.create', { agentId, prompt })),
  ),

  agentTool(
    'check_jobs',
    'Lists your latest jobs. With an id, returns that job with its report and last steps.',
    { id: z.string().optional() },
    async ({ id }, { call, read, agentId }) => {
      if (id === undefined) {
        return {
          jobs: (await call('jobs.list', { agentId, newestFirst: true, limit: 20 })).items.map(brief),
        };
      }
      if (findJob(read, id)?.agentId !== agentId) throw new MusterError('not-found', 'job.notFound');

      const [job, log] = await Promise.all([call('jobs.get', { id }), call('jobs.log', { id })]);
      const lastSteps = log.slice(-10).map(({ kind, text }) => `${kind}: ${text.slice(0, 500)}`);
      return { ...brief(job), report: job.reply?.slice(0, 20_000), error: job.error, lastSteps };
    },
  ),
];

import * as z from 'zod';
import { action, Id, NewId, pageOf, paging } from './action';
import { Agent, Usage } from './agents';
import { Prompt } from './turns';
import { Change } from './worktrees';

export const JobState = z.enum([
  'queued',
  'starting',
  'running',
  'blocked',
  'review',
  'completed',
  'failed',
  'uncertain',
  'cancelled',
]);
export type JobState = z.infer<typeof JobState>;

export const Job = z.object({
  id: z.string(),
  agentId: z.string().nullable(),
  prompt: z.string(),
  profile: z.string(),
  state: JobState,
  pid: z.number().nullable(),
  cwd: z.string(),
  worktree: z.object({ path: z.string(), branch: z.string() }).nullable(),
  /** Holds its prompts and its output. */
  folder: z.string(),
  sessionId: z.string().nullable(),
  stopRequested: z.boolean(),
  reply: z.string().nullable(),
  error: z.string().nullable(),
  usage: Usage,
  createdAt: z.iso.datetime(),
});
export type Job = z.infer<typeof Job>;

/** An input that the job was given, or a state that it reached. */
export const JobEntry = z.object({
  id: z.string(),
  state: JobState.nullable(),
  text: z.string(),
  createdAt: z.iso.datetime(),
});
export type JobEntry = z.infer<typeof JobEntry>;

export const JobStep = z.object({ kind: z.enum(['input', 'text', 'tool', 'error']), text: z.string() });
export type JobStep = z.infer<typeof JobStep>;

export const jobActions = {
  'jobs.create': action({ agentId: Id, prompt: Prompt, profile: Id.optional(), id: NewId.optional() }, Job),
  'jobs.get': action({ id: Id }, Job),
  'jobs.list': action({ agentId: Id, newestFirst: z.boolean().default(false), ...paging }, pageOf(Job)),
  'jobs.history': action({ id: Id, ...paging }, pageOf(JobEntry)),
  'jobs.log': action({ id: Id }, z.array(JobStep)),
  'jobs.changes': action(
    { id: Id },
    z.object({
      root: z.string(),
      fork: z.string(),
      changes: z.array(Change),
    }),
  ),
  'jobs.send': action({ id: Id, text: Prompt }, Job),
  'jobs.stop': action({ id: Id }, Job),
  'jobs.complete': action({ id: Id }, Job),
  'jobs.openConversation': action({ id: Id }, Agent),
};

export const isJobLive = (state: JobState) =>
  state === 'starting' || state === 'running' || state === 'blocked';
export const isJobOver = (state: JobState) => state === 'completed' || state === 'cancelled';

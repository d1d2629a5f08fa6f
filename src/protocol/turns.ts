import * as z from 'zod';
import { action, filledText, Id, NewId, pageOf, paging } from './action';

export const PROMPT_LIMIT = 200_000;
export const Prompt = filledText(PROMPT_LIMIT);

export const TurnState = z.enum([
  'queued',
  'running',
  'steering',
  'completed',
  'failed',
  'cancelled',
  'interrupted',
]);
export type TurnState = z.infer<typeof TurnState>;

/** `cli` is a turn that the CLI began by itself, as when its background work ends. An `answer` is a delegation's outcome. */
export const TurnSource = z.enum([
  'user',
  'terminal',
  'cli',
  'message',
  'delegation',
  'answer',
  'job',
  'automation',
  'reflection',
  'muster',
]);
export type TurnSource = z.infer<typeof TurnSource>;

export const Turn = z.object({
  id: z.string(),
  agentId: z.string(),
  text: z.string(),
  reply: z.string().nullable(),
  state: TurnState,
  stopRequested: z.boolean(),
  source: TurnSource,
  /** The colleague who sent it, by the name that it had then. */
  sender: z.object({ id: z.string(), name: z.string() }).nullable(),
  awaitsConsent: z.boolean(),
  attachments: z.array(z.object({ name: z.string(), path: z.string() })),
  /** Why it failed, in the CLI's words. */
  error: z.string().nullable(),
  withdrawn: z.object({ reason: z.string(), at: z.iso.datetime() }).optional(),
  createdAt: z.iso.datetime(),
  endedAt: z.iso.datetime().nullable(),
});
export type Turn = z.infer<typeof Turn>;

export const turnActions = {
  'turns.send': action(
    {
      agentId: Id,
      text: Prompt,
      steer: z.boolean().default(false),
      attachments: z.array(Id).max(20).default([]),
      id: NewId.optional(),
    },
    Turn,
  ),
  'turns.list': action(
    { agentId: Id, state: TurnState.optional(), newestFirst: z.boolean().default(false), ...paging },
    pageOf(Turn),
  ),
  'turns.update': action({ id: Id, text: Prompt }, Turn),
  'turns.stop': action({ id: Id }, Turn),
};

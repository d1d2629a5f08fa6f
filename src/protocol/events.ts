import * as z from 'zod';
import { StatusDetail } from './agents';

const SessionId = z.string().min(1).max(200);

/** Tokens or dollars, within what the store can add up. */
export const Spent = z.number().min(0).max(1e12);

/** What a CLI's run reports, in the same words for every provider. */
export const RunEvent = z.discriminatedUnion('type', [
  /** The conversation in use. `spoken` says whether it holds anything to resume, where that is known. */
  z.object({
    type: z.literal('session'),
    id: SessionId,
    spoken: z.boolean().optional(),
    transcript: z.string().optional(),
  }),
  z.object({
    type: z.literal('status'),
    status: z.enum(['idle', 'working', 'waiting', 'unknown']),
    detail: StatusDetail.optional(),
  }),
  /** A prompt from Muster entered the conversation. */
  z.object({ type: z.literal('entered'), turnId: z.string() }),
  /** A prompt that Muster did not send entered the conversation. */
  z.object({ type: z.literal('prompted'), text: z.string(), source: z.enum(['terminal', 'cli']) }),
  /** A prompt from Muster did not enter. With an `error` it failed; without, it may be sent again. */
  z.object({ type: z.literal('refused'), turnId: z.string(), error: z.string().optional() }),
  /** The prompt is in the CLI's input box, and the terminal must press Enter. */
  z.object({ type: z.literal('staged'), turnId: z.string() }),
  /** The CLI finished with every prompt that has entered. */
  z.object({
    type: z.literal('ended'),
    outcome: z.enum(['completed', 'failed', 'interrupted']),
    reply: z.string().optional(),
    error: z.string().optional(),
  }),
  /** The CLI asks for permission. `detail` is the exact command or edit. `id` is the provider's own. */
  z.object({
    type: z.literal('approval'),
    id: z.string(),
    tool: z.string(),
    detail: z.string(),
    answerable: z.boolean(),
  }),
  /** The request was answered in the terminal, or withdrawn. Leaving `waiting` ends them all. */
  z.object({ type: z.literal('approvalEnded'), id: z.string() }),
  /** Tokens and dollars spent since the last report. */
  z.object({
    type: z.literal('usage'),
    input: Spent,
    output: Spent,
    cost: Spent.optional(),
  }),
  /** The user is leaving the CLI on purpose. */
  z.object({ type: z.literal('goodbye') }),
]);
export type RunEvent = z.infer<typeof RunEvent>;

/** What a bridge posts. Numbers rise, so that a batch which is posted twice counts once. */
export const EventBatch = z.object({ events: z.array(z.object({ number: z.int(), event: RunEvent })) });
export type EventBatch = z.infer<typeof EventBatch>;

export type PromptOrder = { turnId: string; attempt: number; text: string; steer: boolean };

/** All that Muster wants of a run right now. It is repeated until the run's events show it done. */
export type Orders = {
  /** Only Muster and the run know this id, so a stranger on the port cannot give orders. */
  runId: string;
  version: string;
  prompts: PromptOrder[];
  /** The turns that the user asked to stop. */
  stop: string[];
  /** The requests that are still open, with the user's answer once there is one. */
  approvals: { id: string; allow: boolean | null }[];
};

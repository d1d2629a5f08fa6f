import * as z from 'zod';
import { action, filledText, Id, NewId, pageOf, paging, text } from './action';
import { Scope, StatusDetail } from './agents';
import { Approval } from './approvals';
import { Prompt, Turn } from './turns';

export const Delegation = z.object({
  id: z.string(),
  from: z.string(),
  to: z.string(),
  fromName: z.string(),
  toName: z.string(),
  state: z.enum(['outstanding', 'answered', 'failed', 'cancelled']),
  /** The turn that carries it out. */
  turnId: z.string(),
  text: z.string(),
  createdAt: z.iso.datetime(),
});
export type Delegation = z.infer<typeof Delegation>;

const about = { id: z.string(), agentId: z.string().nullable(), agentName: z.string() };

/** One thing that needs the user. */
export const Need = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('approval'), ...about, approval: Approval }),
  z.object({ kind: z.literal('waiting'), ...about, detail: StatusDetail.nullable() }),
  z.object({
    kind: z.literal('consent'),
    ...about,
    colleague: z.string(),
    profiles: z.string(),
    text: z.string(),
  }),
  z.object({ kind: z.enum(['failure', 'cutOff']), ...about, text: z.string(), queued: z.number() }),
  z.object({ kind: z.literal('setup'), ...about, failed: z.boolean() }),
  z.object({ kind: z.literal('held'), ...about, queued: z.number() }),
  z.object({ kind: z.enum(['answer', 'notification', 'chain']), ...about, text: z.string() }),
  z.object({
    kind: z.literal('job'),
    ...about,
    state: z.enum(['review', 'failed', 'uncertain']),
    text: z.string(),
  }),
]);
export type Need = z.infer<typeof Need>;

export const SearchHit = z.object({
  turnId: z.string(),
  agentId: z.string(),
  agentName: z.string(),
  archived: z.boolean(),
  excerpt: z.string(),
  createdAt: z.iso.datetime(),
  /** A cursor at which `turns.list`, newest first, begins with this turn. */
  at: z.string(),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const teamActions = {
  'messages.send': action({ from: Id, to: Id, text: Prompt, id: NewId.optional() }, Turn),
  'messages.read': action({ agentId: Id }, z.object({ messages: z.array(Turn), more: z.boolean() })),
  'delegations.create': action({ from: Id, to: Id, text: Prompt, id: NewId.optional() }, Delegation),
  'delegations.list': action(
    { agentId: Id, newestFirst: z.boolean().default(false), ...paging },
    pageOf(Delegation),
  ),
  'delegations.cancel': action({ id: Id }, Delegation),
  'consents.answer': action({ id: Id, allow: z.boolean() }, z.void()),
  'notifications.create': action({ agentId: Id, text: filledText(2000) }, z.object({ id: z.string() })),
  'notifications.dismiss': action({ id: Id }, z.void()),
  'needs.get': action({ scope: Scope.default('all') }, z.array(Need)),
  'agents.continue': action({ ids: z.array(Id).max(1000) }, z.object({ continued: z.array(z.string()) })),
  'turns.search': action({ query: text(500), ...paging }, pageOf(SearchHit)),
};

import * as z from 'zod';
import { action, filledText, Id, pageOf, paging, text } from './action';
import { Soul } from './agents';

export const FILE_LIMIT_MB = 20;
export const MEMORY_LIMIT = 200_000;

const SoulText = z.object({ text: z.string(), revision: z.number() });
export type SoulText = z.infer<typeof SoulText>;

export const SoulChange = z.object({
  id: z.string(),
  revision: z.number(),
  before: z.string(),
  text: z.string(),
  /** `file` is an edit of soul.md itself. */
  author: z.enum(['user', 'agent', 'file']),
  reason: z.string(),
  createdAt: z.iso.datetime(),
});
export type SoulChange = z.infer<typeof SoulChange>;

const MemoryText = z.object({ text: z.string(), revision: z.string() });

export const AgentFile = z.object({
  id: z.string(),
  kind: z.enum(['attachment', 'artifact']),
  name: z.string(),
  path: z.string(),
  size: z.number(),
  createdAt: z.iso.datetime(),
});
export type AgentFile = z.infer<typeof AgentFile>;

export const Blocker = z.object({
  kind: z.enum(['turn', 'process', 'job', 'delegation', 'worker']),
  id: z.string(),
  label: z.string(),
});
export type Blocker = z.infer<typeof Blocker>;

export const DeletionPlan = z.object({
  removes: z.record(z.string(), z.number()),
  retains: z.array(z.string()),
  blockers: z.array(Blocker),
});
export type DeletionPlan = z.infer<typeof DeletionPlan>;

const Revision = z.int().min(0);
const Path = filledText(4096);

/** What an agent owns, and its deletion. */
export const belongingActions = {
  'soul.get': action({ agentId: Id }, SoulText),
  'soul.update': action(
    { agentId: Id, text: Soul, revision: Revision, reason: text(500).default('') },
    SoulText,
  ),
  'soul.undo': action({ agentId: Id, revision: Revision }, SoulText),
  'soul.history': action({ agentId: Id, ...paging }, pageOf(SoulChange)),
  'memory.get': action({ agentId: Id }, MemoryText),
  'memory.update': action({ agentId: Id, text: text(MEMORY_LIMIT), revision: z.string() }, MemoryText),
  'files.attach': action({ agentId: Id, path: Path }, AgentFile),
  'files.publish': action({ agentId: Id, path: Path }, AgentFile),
  'files.list': action({ agentId: Id, ...paging }, pageOf(AgentFile)),
  'agents.previewDelete': action({ id: Id }, DeletionPlan),
  'agents.delete': action({ id: Id, name: z.string() }, z.void()),
};

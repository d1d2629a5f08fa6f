import * as z from 'zod';
import { action, filledText, Id, NewId, pageOf, paging, text } from './action';
import { PROMPT_LIMIT, Turn } from './turns';

const AgentName = filledText(200).trim();
export const Soul = text(16_000);
const Folder = filledText(4096);
const Branch = filledText(200);

export const AgentState = z.enum(['active', 'restorable', 'archived']);
export type AgentState = z.infer<typeof AgentState>;

export const AgentStatus = z.enum(['starting', 'idle', 'working', 'waiting', 'unknown', 'stopped']);
export type AgentStatus = z.infer<typeof AgentStatus>;

/** What an agent waits for, or why its status is unknown. */
export const StatusDetail = z.enum([
  'approval',
  'question',
  'dialog',
  'startup',
  'signedOut',
  'noSignal',
  'cutOff',
]);
export type StatusDetail = z.infer<typeof StatusDetail>;

/** Tokens, and the cost in US dollars where the CLI reports it. */
export const Usage = z.object({ input: z.number(), output: z.number(), cost: z.number().nullable() });
export type Usage = z.infer<typeof Usage>;

export const Agent = z.object({
  id: z.string(),
  name: z.string(),
  profile: z.string(),
  state: AgentState,
  status: AgentStatus,
  statusDetail: StatusDetail.nullable(),
  queueHeld: z.boolean(),
  cwd: z.string(),
  /** The repository's main folder, or the plain folder, that it belongs to. */
  project: z.string(),
  worktree: z.object({ path: z.string(), branch: z.string() }).nullable(),
  /** It had a worktree, and now runs in the base repository. */
  worktreeGone: z.boolean(),
  home: z.string(),
  sessionId: z.string().nullable(),
  pid: z.number().nullable(),
  acceptsPrompts: z.boolean(),
  unread: z.boolean(),
  queued: z.number(),
  usage: Usage,
  /** What its jobs use: a profile, if not its own, and standing instructions. */
  coding: z.object({ profile: z.string().nullable(), instructions: z.string() }),
  canSteer: z.boolean(),
  /** The latest turn to have left the queue, with its texts cut to a few lines. */
  lastTurn: Turn.nullable(),
  createdAt: z.iso.datetime(),
  closedAt: z.iso.datetime().nullable(),
});
export type Agent = z.infer<typeof Agent>;

export const Reopened = z.object({
  outcome: z.enum(['restored', 'already-live']),
  conversation: z.enum(['resumed', 'new']),
  worktreeGone: z.boolean(),
  agent: Agent,
});
export type Reopened = z.infer<typeof Reopened>;

export const RestoreReport = z.object({
  restored: z.array(z.string()),
  alreadyLive: z.array(z.string()),
  failed: z.array(z.object({ id: z.string(), reason: z.string() })),
});
export type RestoreReport = z.infer<typeof RestoreReport>;

/** `window` keeps to the projects that are open in the window that is asked. */
export const Scope = z.enum(['window', 'all']);
export type Scope = z.infer<typeof Scope>;

export const PastConversation = z.object({
  sessionId: z.string(),
  profile: z.string(),
  title: z.string(),
  cwd: z.string(),
  updatedAt: z.string(),
});
export type PastConversation = z.infer<typeof PastConversation>;

export const ProfileInfo = z.object({
  name: z.string(),
  /** What its CLI cannot do. */
  limits: z.array(z.enum(['steer', 'approvals', 'jobApprovals', 'cost', 'move'])),
});
export type ProfileInfo = z.infer<typeof ProfileInfo>;

export const agentActions = {
  'agents.create': action(
    {
      name: AgentName,
      cwd: Folder.optional(),
      profile: Id.optional(),
      isolate: z.boolean().optional(),
      branch: Branch.optional(),
      base: Branch.optional(),
      existingBranch: Branch.optional(),
      soul: Soul.optional(),
      prompt: text(PROMPT_LIMIT).optional(),
      id: NewId.optional(),
    },
    Agent,
  ),
  'agents.propose': action(
    { cwd: Folder.optional() },
    z.object({
      name: z.string(),
      inRepository: z.boolean(),
      /** The profiles whose CLI is installed, the one last used first. */
      profiles: z.array(z.string()),
    }),
  ),
  'conversations.find': action({ cwd: Folder.optional() }, z.array(PastConversation)),
  'agents.adopt': action({ profile: Id, sessionId: Id, cwd: Folder, name: AgentName.optional() }, Agent),
  'profiles.get': action({}, z.array(ProfileInfo)),
  'agents.get': action({ id: Id }, Agent),
  'agents.list': action(
    { state: AgentState.optional(), query: text(1000).optional(), scope: Scope.default('all'), ...paging },
    pageOf(Agent),
  ),
  'agents.roster': action({ scope: Scope.default('all') }, z.array(Agent)),
  'agents.update': action(
    {
      id: Id,
      name: AgentName.optional(),
      profile: Id.optional(),
      branch: Branch.optional(),
      codingProfile: Id.nullish(),
      codingInstructions: Soul.optional(),
      queueHeld: z.boolean().optional(),
      unread: z.boolean().optional(),
    },
    Agent,
  ),
  'agents.close': action({ id: Id }, Agent),
  'agents.reopen': action({ id: Id, fresh: z.boolean().default(false) }, Reopened),
  'agents.isolate': action({ id: Id }, Agent),
  'agents.restoreTeam': action({}, RestoreReport),
};

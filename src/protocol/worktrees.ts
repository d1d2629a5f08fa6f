import * as z from 'zod';
import { action, filledText, Id, pageOf, paging, text } from './action';
import { Turn } from './turns';

export const Change = z.object({ path: z.string(), status: z.enum(['added', 'deleted', 'modified']) });
export type Change = z.infer<typeof Change>;

/** Until it is `done`, the agent's queue waits. `asking` is for a command that the user has not yet seen. */
export const SetupState = z.enum(['asking', 'due', 'running', 'failed', 'done']);
export type SetupState = z.infer<typeof SetupState>;

const Files = z.array(z.string());

/** What a card shows of a worktree. */
export const WorktreeStatus = z.object({
  base: z.string(),
  ports: z.object({ first: z.number(), last: z.number() }).nullable(),
  setup: z.object({ state: SetupState, command: z.string(), output: z.string() }),
  changes: z.object({ files: z.number(), added: z.number(), deleted: z.number() }),
  baseConflicts: Files,
  collisions: z.array(z.object({ agentId: z.string(), name: z.string(), files: Files })),
});
export type WorktreeStatus = z.infer<typeof WorktreeStatus>;

export const Checkpoint = z.object({
  id: z.string(),
  turnId: z.string().nullable(),
  /** An `undo` is taken before Muster itself changes the files. */
  kind: z.enum(['start', 'before', 'after', 'undo']),
  /** The start of its turn's prompt. */
  prompt: z.string(),
  /** What it could not save. */
  skipped: Files,
  /** Why it saved nothing. */
  error: z.string().nullable(),
  createdAt: z.iso.datetime(),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

/** What a restore or a retraction would do. */
export const Preview = z.object({
  changes: z.array(Change),
  /** Files that are in the way, and that no checkpoint holds. */
  leftAlone: Files,
  conflicts: Files,
  /** The user or other agents work in this folder too. */
  shared: z.boolean(),
  /** False for a turn that has no checkpoints. */
  saved: z.boolean(),
});
export type Preview = z.infer<typeof Preview>;

export const Diff = z.object({
  root: z.string(),
  from: z.string(),
  to: z.string(),
  changes: z.array(Change),
});
export type Diff = z.infer<typeof Diff>;

export const Review = Diff.extend({
  /** Names the content. A merge that is given it brings this, or nothing. */
  tree: z.string(),
  base: z.string(),
  conflicts: Files,
  /** Nested repositories, which no commit can hold. */
  skipped: Files,
  message: z.string(),
  /** The files have changed since the user last opened the review. */
  outdated: z.boolean(),
});
export type Review = z.infer<typeof Review>;

/** Why a worktree holds something that is nowhere else. */
export const Loss = z.enum(['changes', 'ignored', 'commits', 'operation', 'history']);
export type Loss = z.infer<typeof Loss>;

export const WorktreeEntry = z.object({
  /** The worktree's id, or the removal's. */
  id: z.string(),
  kind: z.enum(['worktree', 'removal']),
  branch: z.string(),
  path: z.string(),
  project: z.string(),
  agent: z.object({ id: z.string(), name: z.string() }).nullable(),
  agentDeleted: z.boolean(),
  inUse: z.boolean(),
  bytes: z.number(),
  standing: z.enum([...Loss.options, 'integrated', 'unknown']),
  createdAt: z.iso.datetime(),
});
export type WorktreeEntry = z.infer<typeof WorktreeEntry>;

/** Whose worktree is meant. Exactly one must be given. */
const owner = { agentId: Id.optional(), jobId: Id.optional() };
export type Owner = { agentId?: string | undefined; jobId?: string | undefined };

const commit = { message: filledText(20_000).optional(), reviewed: Id.optional() };
const Place = z.object({ path: z.string(), branch: z.string() });

const LineComment = z.strictObject({
  path: filledText(4096),
  line: z.int().min(1),
  /** The line is one of the base's, on the diff's left side. */
  old: z.boolean().default(false),
  code: text(2000).default(''),
  text: filledText(10_000),
});
export type LineComment = z.output<typeof LineComment>;

export const worktreeActions = {
  'worktrees.get': action({ agentId: Id }, WorktreeStatus.nullable()),
  'worktrees.branches': action(
    { cwd: filledText(4096) },
    z.array(z.object({ name: z.string(), free: z.boolean() })),
  ),
  'worktrees.setUp': action({ agentId: Id, command: z.string() }, z.void()),
  'worktrees.skipSetup': action({ agentId: Id }, z.void()),

  'worktrees.review': action({ ...owner, seen: z.boolean().default(false) }, Review),
  'worktrees.comment': action({ ...owner, comments: z.array(LineComment).min(1).max(200) }, z.void()),
  'worktrees.merge': action(
    { ...owner, ...commit, squash: z.boolean().default(false), close: z.boolean().default(false) },
    z.object({ commit: z.string() }),
  ),
  'worktrees.update': action(owner, z.object({ commit: z.string() })),
  'worktrees.handConflict': action(owner, z.void()),
  'worktrees.push': action(
    { ...owner, ...commit },
    z.object({ remote: z.string(), url: z.string().nullable() }),
  ),
  'collisions.list': action(
    paging,
    pageOf(z.object({ agentIds: z.tuple([z.string(), z.string()]), files: Files })),
  ),

  'worktrees.list': action(paging, pageOf(WorktreeEntry)),
  'worktrees.remove': action(
    { agentId: Id.optional(), id: Id.optional() },
    z.object({ removalId: z.string() }),
  ),
  'worktrees.restore': action({ removalId: Id }, Place),
  'worktrees.discard': action({ removalId: Id }, z.void()),
  'worktrees.clearSafe': action({}, z.object({ cleared: z.number() })),
  'worktrees.canRebuild': action({ agentId: Id }, z.boolean()),
  'worktrees.rebuild': action({ agentId: Id }, Place),

  'checkpoints.list': action(
    { agentId: Id, newestFirst: z.boolean().default(false), ...paging },
    pageOf(Checkpoint),
  ),
  'checkpoints.ofTurn': action(
    { id: Id },
    z.object({ before: Checkpoint, after: Checkpoint, changedFiles: z.number() }).nullable(),
  ),
  'checkpoints.previewRestore': action({ id: Id }, Preview),
  'checkpoints.restore': action({ id: Id }, z.object({ undoId: z.string(), leftAlone: Files })),
  'turns.diff': action({ id: Id }, Diff),
  'turns.previewRetract': action({ id: Id }, Preview),
  'turns.retract': action({ id: Id, reason: filledText(2000) }, Turn),
};

/** What a webview may ask of the editor about worktrees. */
export const worktreeEditorActions = {
  'editor.review': action(owner, z.void()),
  'editor.showTurn': action({ id: Id }, z.void()),
  'editor.push': action({ ...owner, ...commit }, z.void()),
};

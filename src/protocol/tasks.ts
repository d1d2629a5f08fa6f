import * as z from 'zod';
import { action, filledText, Id, NewId, pageOf, paging } from './action';
import { Scope, Usage } from './agents';
import {
  GraphEdge,
  GraphNode,
  graphActions,
  NodeKind,
  NodeText,
  ReadTool,
  Reason,
  TaskFile,
  Title,
  WorkerState,
} from './graph';

export const MOST_INHERITED = 8;

/** `rounds` and `minutes` count from the start, and anew from each resume. */
export const Limits = z.strictObject({
  rounds: z.int().min(1).max(1000).default(20),
  workers: z.int().min(1).max(64).default(3),
  minutes: z.number().positive().max(10_080).default(120),
  /** For each job: a worker, a round, a digest or a side answer. */
  jobMinutes: z.number().positive().max(1440).default(20),
});
export type Limits = z.infer<typeof Limits>;

export const Task = z.object({
  id: z.string(),
  title: z.string(),
  state: z.enum(['running', 'paused', 'done', 'stalled']),
  stall: z.enum(['idle', 'rounds', 'time', 'planner']).nullable(),
  error: z.string().nullable(),
  cwd: z.string(),
  profile: z.string(),
  /** The profiles that the planner may give to workers. */
  workerProfiles: z.array(z.string()),
  inherits: z.array(z.string()),
  limits: Limits,
  rounds: z.number(),
  /** The planner has yet to hear what the user did, and will once the task is resumed. */
  offersRound: z.boolean(),
  /** The jobs that have not ended. */
  jobs: z.array(
    z.object({
      id: z.string(),
      role: z.enum(['planner', 'worker', 'side', 'digest']),
      workerId: z.string().nullable(),
    }),
  ),
  usage: Usage,
  createdAt: z.iso.datetime(),
});
export type Task = z.infer<typeof Task>;

export const Worker = GraphNode.extend({
  state: WorkerState,
  inherited: z.boolean(),
  /** It rests only on withdrawn output. */
  recheck: z.boolean(),
  jobId: z.string().nullable(),
});
export type Worker = z.infer<typeof Worker>;

export const DeleteMode = z.enum(['retract', 'permanent']);
export type DeleteMode = z.infer<typeof DeleteMode>;

export const Spare = z.object({
  id: z.string(),
  why: z.enum(['shared', 'digest', 'origin', 'retracted', 'otherBasis', 'otherTask']),
});
export type Spare = z.infer<typeof Spare>;

const Effects = z.object({
  removes: z.array(z.string()),
  marks: z.array(z.string()),
  spares: z.array(Spare),
  /** The goals that will be open again. */
  reopens: z.array(z.string()),
  blockers: z.array(z.object({ kind: z.literal('worker'), id: z.string(), label: z.string() })),
});
export type Effects = z.infer<typeof Effects>;

/** How many nodes of each list a preview gives the text of. */
export const PREVIEWED = 20;

/** The effects of a permanent delete, with those of a retraction beside them. */
const Preview = Effects.extend({
  state: WorkerState,
  retract: Effects,
  texts: z.array(z.object({ id: z.string(), kind: NodeKind, text: z.string() })),
});

export const TaskDeletionPlan = z.object({
  /** How many of each go with it. */
  removes: z.object({ nodes: z.number(), workers: z.number(), jobs: z.number() }),
  /** Inherited nodes that only its workers still stand behind. */
  marks: z.array(z.string()),
  /** Its workers' worktrees. */
  retains: z.array(z.string()),
  /** A `task` is itself, while it runs, or one that inherits from it. */
  blockers: z.array(z.object({ kind: z.enum(['task', 'job']), id: z.string(), label: z.string() })),
});
export type TaskDeletionPlan = z.infer<typeof TaskDeletionPlan>;

export const SideMessage = z.object({
  id: z.string(),
  role: z.enum(['question', 'answer', 'failure']),
  text: z.string(),
});
export type SideMessage = z.infer<typeof SideMessage>;

const TraceStep = GraphNode.pick({ text: true, withdrawn: true, warning: true }).extend({ step: z.number() });

const setUp = {
  cwd: filledText(4096),
  profile: Id.optional(),
  workerProfiles: z.array(Id).max(20).default([]),
  inherits: z.array(Id).max(MOST_INHERITED).default([]),
  limits: Limits.prefault({}),
};
export type TaskSetUp = z.output<z.ZodObject<typeof setUp>>;

const worker = { taskId: Id, id: Id };

export const taskActions = {
  'tasks.create': action(
    {
      title: Title,
      goal: NodeText,
      facts: z.array(NodeText).max(100).default([]),
      id: NewId.optional(),
      ...setUp,
    },
    Task,
  ),
  'tasks.import': action({ file: z.unknown(), ...setUp }, Task),
  'tasks.get': action({ id: Id }, Task),
  'tasks.list': action(
    { scope: Scope.default('all'), newestFirst: z.boolean().default(false), ...paging },
    pageOf(Task),
  ),
  'tasks.pause': action({ id: Id }, Task),
  'tasks.resume': action({ id: Id }, Task),
  'tasks.previewDelete': action({ id: Id }, TaskDeletionPlan),
  'tasks.delete': action({ id: Id }, z.void()),
  'tasks.add': action({ taskId: Id, kind: z.enum(['goal', 'hint']), text: NodeText }, GraphNode),
  'tasks.export': action({ id: Id }, TaskFile),
  'tasks.report': action({ id: Id }, z.object({ markdown: z.string() })),
  'tasks.read': action({ taskId: Id, tool: ReadTool, input: z.unknown().optional() }, z.looseObject({})),
  'tasks.picture': action(
    { taskId: Id, around: Id.optional() },
    z.object({ nodes: z.array(GraphNode), edges: z.array(GraphEdge), partial: z.boolean() }),
  ),
  'nodes.list': action({ taskId: Id, kind: NodeKind, ...paging }, pageOf(GraphNode)),

  'workers.list': action({ taskId: Id, ...paging }, pageOf(Worker)),
  'workers.get': action(worker, Worker),
  'workers.output': action({ ...worker, ...paging }, pageOf(GraphNode)),
  'workers.trace': action({ ...worker, ...paging }, pageOf(TraceStep)),
  'workers.stop': action(worker, Worker),
  'workers.pause': action(worker, Worker),
  'workers.resume': action(worker, Worker),
  'workers.rerun': action(worker, Worker),
  'workers.ask': action({ ...worker, text: NodeText }, z.object({ jobId: z.string() })),
  'workers.conversation': action({ ...worker, ...paging }, pageOf(SideMessage)),
  'workers.previewDelete': action(worker, Preview),
  'workers.delete': action(
    { ...worker, mode: DeleteMode, reason: Reason, expectedState: WorkerState },
    z.object({ removed: z.array(z.string()) }),
  ),
  ...graphActions,
};

import * as z from 'zod';
import { action, filledText, Id, paging, text } from './action';

export const NodeKind = z.enum(['goal', 'intent', 'fact', 'finding', 'hint', 'digest']);
export type NodeKind = z.infer<typeof NodeKind>;

export const EdgeKind = z.enum(['spawns', 'derived_from', 'yields', 'proves', 'covers']);
export type EdgeKind = z.infer<typeof EdgeKind>;

export const WorkerState = z.enum([
  'pending',
  'running',
  'paused',
  'done',
  'blocked',
  'exhausted',
  'stopped',
  'retracted',
]);
export type WorkerState = z.infer<typeof WorkerState>;

export const canRerun = (state: WorkerState) =>
  state === 'blocked' || state === 'exhausted' || state === 'stopped';

/** What deleting a worker does to it. Both the dialog and the planner's instruction say this. */
export const fateOf = (state: WorkerState) =>
  state === 'done' || canRerun(state) ? 'withdrawn' : 'cancelled';

export const NodeText = filledText(8000);
export const Reason = filledText(1000);
export const Title = filledText(200);
export const STEP_LENGTH = 4000;

const Withdrawn = z.object({ reason: Reason, at: filledText(100) });
const NodeId = filledText(200);

/** A node as every reader gets it. */
export const GraphNode = z.object({
  id: z.string(),
  kind: NodeKind,
  text: z.string(),
  origin: z.literal(true).optional(),
  inherited: z.boolean().optional(),
  met: z.boolean().optional(),
  state: WorkerState.optional(),
  blockedReason: z.string().optional(),
  withdrawn: Withdrawn.optional(),
  warning: z.string().optional(),
});
export type GraphNode = z.infer<typeof GraphNode>;

export const GraphEdge = z.object({ from: NodeId, to: NodeId, kind: EdgeKind });
export type GraphEdge = z.infer<typeof GraphEdge>;

export const TaskFile = z.object({
  format: z.literal('muster-task'),
  version: z.literal(1),
  title: Title,
  nodes: z.array(
    z.object({
      id: NodeId,
      kind: NodeKind,
      text: text(8000),
      origin: z.literal(true).optional(),
      state: WorkerState.optional(),
      blockedReason: Reason.optional(),
      trace: z.array(text(STEP_LENGTH)).optional(),
      withdrawn: Withdrawn.optional(),
      /** An intent whose basis was all withdrawn or removed. */
      recheck: z.literal(true).optional(),
    }),
  ),
  edges: z.array(GraphEdge),
});
export type TaskFile = z.infer<typeof TaskFile>;

export const FILE_LIMITS = { nodes: 200_000, edges: 600_000, characters: 64_000_000 };

export const OverviewSection = z.enum([
  'goals',
  'hints',
  'withdrawals',
  'recheck',
  'findings',
  'workers',
  'facts',
  'digests',
]);
export type OverviewSection = z.infer<typeof OverviewSection>;

const page = { limit: paging.limit.unwrap().default(30), cursor: paging.cursor };

export const readInputs = {
  graph_overview: z.strictObject({ section: OverviewSection.optional(), ...page }),
  list_facts: z.strictObject(page),
  list_findings: z.strictObject(page),
  node_detail: z.strictObject({ id: Id, ...page }),
  get_worker_output: z.strictObject({ id: Id, ...page }),
  expand_digest: z.strictObject({ id: Id, ...page }),
  get_worker_trace: z.strictObject({ id: Id, ...page }),
  search_all_worker_traces: z.strictObject({ query: filledText(500), ...page }),
};
export type ReadTool = keyof typeof readInputs;
export const ReadTool = z.enum(Object.keys(readInputs) as [ReadTool]);

const Added = z.object({ id: z.string() });

/** What a task's planner and workers write. The calling job names the task, so these are theirs alone. */
export const graphActions = {
  'graph.addIntent': action(
    {
      text: NodeText,
      derivedFrom: z.array(Id).max(50).default([]),
      changesFiles: z.boolean().default(false),
      profile: Id.optional(),
    },
    Added,
  ),
  'graph.addSubgoal': action({ text: NodeText, parent: Id }, Added),
  'graph.prove': action({ goal: Id, proofs: z.array(Id).min(1).max(50) }, Added),
  'graph.record': action({ kind: z.enum(['fact', 'finding']), text: NodeText }, Added),
  'graph.confirm': action({ id: Id }, Added),
  'graph.block': action({ reason: Reason }, Added),
};

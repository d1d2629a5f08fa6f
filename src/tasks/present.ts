// The one place where a node becomes something that a model or the user reads, and so gets its mark.
import type { GraphNode } from '../protocol/graph';
import type { Worker } from '../protocol/tasks';
import { type Graph, isMet, type NodeRow, type WorkerRow } from './graph';

// These words are for a model, so they are not in the catalogue.
const WARNING = 'The user withdrew this. Do not rely on it.';
const DIGEST_WARNING =
  'This digest covers output that the user withdrew. Do not rely on it; expand it to see what still holds.';

export const EXCERPT = 500;
export const WHOLE = 16_000;

/** Cuts text to what takes `most` characters in JSON, where one character can take six. */
export function clip(text: string, most: number): string {
  const sizeOf = (part: string) => JSON.stringify(part).length - 2;
  let kept = text.slice(0, most);
  while (sizeOf(kept) > most) kept = kept.slice(0, Math.floor((kept.length * most) / sizeOf(kept)));
  return kept.length === text.length ? text : `${kept.toWellFormed()}…`;
}

export function markOf(node: NodeRow): Pick<GraphNode, 'withdrawn' | 'warning'> {
  if (node.withdrawnAt === null) return {};
  return {
    withdrawn: { reason: node.withdrawnReason ?? '', at: node.withdrawnAt },
    warning: node.kind === 'digest' ? DIGEST_WARNING : WARNING,
  };
}

export function present({ reader, taskId }: Graph, node: NodeRow, length = EXCERPT): GraphNode {
  return {
    id: node.id,
    kind: node.kind,
    ...markOf(node),
    text: clip(node.text, length),
    ...(node.origin === 1 && { origin: true }),
    ...(node.taskId !== taskId && { inherited: true }),
    ...(node.kind === 'goal' && { met: isMet(reader, node) }),
    ...(node.state !== null && { state: node.state }),
    ...(node.reason !== null && { blockedReason: clip(node.reason, Math.min(length, 2000)) }),
  };
}

export const presentWorker = (graph: Graph, worker: WorkerRow): Worker => ({
  ...present(graph, worker, WHOLE),
  state: worker.state,
  inherited: worker.taskId !== graph.taskId,
  recheck: worker.unfounded === 1 && worker.withdrawnAt === null,
  jobId: worker.jobId,
});

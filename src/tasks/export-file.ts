import type { GraphEdge, TaskFile } from '../protocol/graph';
import { getTask } from '../records/tasks';
import type { Reader } from '../storage/transaction';
import { ownNodes } from './graph';
import { markOf } from './present';

/** The task's own nodes and edges. An edge may end at a node that it inherits. */
export function exportTask(reader: Reader, taskId: string): TaskFile {
  const { title } = getTask(reader, taskId);
  const nodes = ownNodes(reader, taskId).map((node) => {
    const { seq, id, kind, text, state, reason } = node;
    const { withdrawn } = markOf(node);
    const steps = state
      ? reader.all<{ text: string }>('SELECT text FROM trace_steps WHERE worker = ? ORDER BY seq', seq)
      : [];
    return {
      ...{ id, kind, text },
      ...(node.origin === 1 && { origin: true as const }),
      ...(state && { state }),
      ...(reason && { blockedReason: reason }),
      ...(steps.length > 0 && { trace: steps.map((step) => step.text) }),
      ...(node.unfounded === 1 && { recheck: true as const }),
      ...(withdrawn && { withdrawn }),
    };
  });
  const edges = reader.all<GraphEdge>(
    `SELECT a.id AS "from", b.id AS "to", edges.kind
     FROM edges JOIN nodes AS a ON a.seq = source JOIN nodes AS b ON b.seq = target
     WHERE edges.taskId = ? ORDER BY edges.seq`,
    taskId,
  );
  return { format: 'muster-task', version: 1, title, nodes, edges };
}

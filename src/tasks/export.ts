import type { Word } from '../locale/translator';
import type { GraphEdge, NodeKind, TaskFile } from '../protocol/graph';
import { defuse } from '../providers/keys';
import { getTask } from '../records/tasks';
import type { Reader } from '../storage/transaction';
import { graphOf, type NodeRow, proofsOf } from './graph';
import { markOf, present, WHOLE } from './present';

const ownNodes = (reader: Reader, taskId: string) =>
  reader.all<NodeRow>('SELECT * FROM nodes WHERE taskId = ? ORDER BY seq', taskId);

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

/** Others' text stays text: one line, with nothing that Markdown would act on. */
const literal = (text: string) =>
  defuse(text)
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>#|~&!$]/g, '\\$&');

export function reportOn(reader: Reader, t: Word, taskId: string): string {
  const [task, graph] = [getTask(reader, taskId), graphOf(reader, taskId)];
  const nodes = ownNodes(reader, taskId);

  function standingOf(node: NodeRow): string {
    if (node.kind !== 'goal') return node.state ? t(`workerState.${node.state}`) : '';
    const proofs = proofsOf(reader, node).map(({ id }) => id);
    return proofs.length > 0 ? t('goal.provedBy', { ids: proofs }) : t('goal.standing', { met: 'false' });
  }

  function lineOf(node: NodeRow): string {
    const { id, text, withdrawn } = present(graph, node, WHOLE);
    const [shown, standing] = [literal(text), literal(standingOf(node))];
    if (withdrawn)
      return `- (${literal(id)}) ~~${shown}~~ **${literal(t('node.withdrawnBecause', withdrawn))}**`;
    return `- (${literal(id)}) ${shown}${standing && ` — *${standing}*`}`;
  }

  const section = (heading: string, listed: NodeRow[]) =>
    listed.length > 0 ? [`## ${heading}`, listed.map(lineOf).join('\n')] : [];

  const kinds: NodeKind[] = ['goal', 'finding', 'fact', 'hint', 'intent'];
  const holding = (kind: NodeKind) => nodes.filter((node) => node.kind === kind && node.withdrawnAt === null);
  const parts = [
    `# ${literal(task.title)}`,
    [
      t(`taskState.${task.state}`),
      t('task.rounds', { count: task.rounds }),
      t('usage.tokens', { tokens: task.inputTokens + task.outputTokens }),
    ].join(' · '),
    ...kinds.flatMap((kind) => section(t(`nodes.${kind}`), holding(kind))),
    ...section(
      t('task.withdrawnHeading'),
      nodes.filter(({ kind, withdrawnAt }) => withdrawnAt !== null && kind !== 'digest'),
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}

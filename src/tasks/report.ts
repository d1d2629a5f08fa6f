import type { Word } from '../locale/translator';
import type { NodeKind } from '../protocol/graph';
import { defuse } from '../providers/keys';
import { getTask } from '../records/tasks';
import type { Reader } from '../storage/transaction';
import { graphOf, type NodeRow, ownNodes, proofsOf } from './graph';
import { present, WHOLE } from './present';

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

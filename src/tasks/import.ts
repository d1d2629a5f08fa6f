import { readFile, stat } from 'node:fs/promises';
import type { Lifecycle } from '../agents/host';
import { parseInput } from '../protocol/dispatch';
import { type MessageKey, type MessageParams, MusterError, reasonOf } from '../protocol/errors';
import { type EdgeKind, FILE_LIMITS, type NodeKind, TaskFile } from '../protocol/graph';
import type { TaskSetUp } from '../protocol/tasks';
import { now } from '../records/requests';
import type { TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { makeTask } from './create';
import { addEdge, among, findNode, type Graph, graphOf, lastSeq } from './graph';
import { addStep } from './trace';

type FileNode = TaskFile['nodes'][number];
type End = { seq: number; id: string; kind: NodeKind; origin: boolean; inherited: boolean };
type Link = { source: number; target: number };

const ENDS: Record<EdgeKind, [from: NodeKind[], to: NodeKind[]]> = {
  spawns: [['fact', 'goal'], ['goal']],
  derived_from: [['fact', 'finding', 'hint'], ['intent']],
  yields: [['intent'], ['fact', 'finding']],
  proves: [['fact', 'finding'], ['goal']],
  covers: [['digest'], ['fact', 'intent']],
};

const LARGEST_FILE = 200_000_000;

const malformed = (key: MessageKey, params: MessageParams) =>
  new MusterError('invalid', key, params, { field: 'file' });

/** What a file holds, for `importTask` to check. */
export async function readTaskFile(path: string): Promise<unknown> {
  if ((await stat(path)).size > LARGEST_FILE)
    throw malformed('taskFile.tooLarge', { what: 'bytes', limit: LARGEST_FILE });
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)));
  } catch (error) {
    throw malformed('taskFile.unreadable', { reason: reasonOf(error) });
  }
}

export function importTask(life: Lifecycle, { file: given, ...setUp }: TaskSetUp & { file?: unknown }) {
  const file = checkFile(given);
  const noReason = life.t.unmarked('reason.retractedEarlier');
  return makeTask(life, { ...setUp, title: file.title }, (tx, task) => fill(tx, task, file, noReason));
}

function checkFile(given: unknown): TaskFile {
  // Counting first spares a file that is far too large the check of each entry.
  for (const what of ['nodes', 'edges'] as const) {
    const list = (given as Partial<TaskFile> | null | undefined)?.[what];
    if (Array.isArray(list) && list.length > FILE_LIMITS[what])
      throw malformed('taskFile.tooLarge', { what, limit: FILE_LIMITS[what] });
  }

  const file = parseInput(TaskFile, given, 'file');
  const characters = file.nodes.reduce(
    (sum, { text, trace = [] }) => trace.reduce((more, step) => more + step.length + 1, sum + text.length),
    0,
  );
  if (characters > FILE_LIMITS.characters)
    throw malformed('taskFile.tooLarge', { what: 'characters', limit: FILE_LIMITS.characters });

  for (const node of file.nodes) {
    const field = misplacedField(node);
    if (field) throw malformed('taskFile.misplaced', { id: node.id, field });
  }
  return file;
}

function misplacedField(node: FileNode): string | undefined {
  if (node.origin && node.kind !== 'fact') return 'origin';
  if (node.withdrawn && (node.origin || node.kind === 'goal' || node.kind === 'hint')) return 'withdrawn';
  if (node.kind === 'intent') return undefined;
  return (['state', 'trace', 'blockedReason', 'recheck'] as const).find((field) => node[field] !== undefined);
}

function fill(tx: Transaction, task: TaskRow, file: TaskFile, noReason: string): void {
  const [graph, first] = [graphOf(tx, task.id), lastSeq(tx) + 1];
  const edges = resolveEdges(graph, file, first);

  for (const [index, node] of file.nodes.entries()) {
    const { id, kind, text, origin, blockedReason, recheck, trace = [] } = node;
    const seq = first + index;
    const withdrawn = node.withdrawn ?? (node.state === 'retracted' ? { reason: noReason, at: now() } : null);
    const state = withdrawn ? 'retracted' : node.state === 'running' ? 'paused' : (node.state ?? 'pending');
    tx.insert('nodes', {
      ...{ seq, taskId: task.id, id, kind, text, origin, reason: blockedReason, unfounded: recheck },
      ...{ withdrawnReason: withdrawn?.reason, withdrawnAt: withdrawn?.at },
      state: kind === 'intent' ? state : undefined,
    });
    for (const step of trace) addStep(tx, seq, step);
  }
  for (const { source, kind, target } of edges) addEdge(tx, task.id, source, kind, target);
  deriveMarks(tx, first);
}

/** Checks the file's graph, together with those that it inherits. Its nodes will be numbered from `first`. */
function resolveEdges(graph: Graph, file: TaskFile, first: number) {
  const inherited = (id: string): End | undefined => {
    const node = graph.scope.length > 1 ? findNode(graph, id) : undefined;
    return node && { ...node, origin: node.origin === 1, inherited: true };
  };

  const own = new Map<string, End>();
  for (const [index, { id, kind, origin = false }] of file.nodes.entries()) {
    if (own.has(id) || inherited(id)) throw malformed('taskFile.duplicate', { id });
    own.set(id, { seq: first + index, id, kind, origin, inherited: false });
  }

  const edges = file.edges.map((edge) => {
    const [from, to] = [edge.from, edge.to].map((id) => own.get(id) ?? inherited(id));
    if (!from || !to) throw malformed('taskFile.dangling', { ...edge, id: from ? edge.to : edge.from });

    const [sources, targets] = ENDS[edge.kind];
    const author = edge.kind === 'yields' || edge.kind === 'covers' ? from : to;
    if (author.inherited) throw new MusterError('read-only', 'node.inherited', { id: author.id });
    const isStray = edge.kind === 'spawns' && from.kind === 'fact' && !from.origin;
    if (!sources.includes(from.kind) || !targets.includes(to.kind) || isStray)
      throw malformed('taskFile.wrongEnds', edge);
    return { source: from.seq, target: to.seq, kind: edge.kind };
  });

  const theirs = edges.some(({ target }) => target < first)
    ? graph.reader.all<Link>(
        `SELECT source, target FROM edges WHERE ${among('taskId')}`,
        JSON.stringify(graph.scope),
      )
    : [];
  const cycle = findCycle([...edges, ...theirs]);
  if (cycle.length > 0) {
    const id = file.nodes[(cycle.find((seq) => seq >= first) ?? first) - first]?.id ?? '';
    throw malformed('taskFile.cycle', { id });
  }
  return edges;
}

/** The nodes of one cycle, if there is any. */
function findCycle(links: Link[]): number[] {
  const [targets, edgesLeft] = [new Map<number, number[]>(), new Map<number, number>()];
  for (const { source, target } of links) {
    if (!targets.has(source)) targets.set(source, []);
    targets.get(source)?.push(target);
    edgesLeft.set(target, (edgesLeft.get(target) ?? 0) + 1);
  }

  const free = [...targets.keys()].filter((seq) => !edgesLeft.has(seq));
  for (const seq of free) {
    for (const target of targets.get(seq) ?? []) {
      const left = (edgesLeft.get(target) ?? 0) - 1;
      edgesLeft.set(target, left);
      if (left === 0) free.push(target);
    }
  }

  // Each node that is left has a source that is left, so walking backwards must come round.
  const back = new Map(links.filter(({ source }) => edgesLeft.get(source)).map((l) => [l.target, l.source]));
  const walk = new Set<number>();
  let at: number | undefined = back.keys().next().value;
  for (; at !== undefined && !walk.has(at); at = back.get(at)) walk.add(at);
  return at === undefined ? [] : [...walk].slice([...walk].indexOf(at));
}

/** A file need only say which workers are retracted. What follows from that is marked here. */
function deriveMarks(tx: Transaction, first: number): void {
  const linked = (near: string, far: string, kind: string, withdrawn: boolean) =>
    `FROM edges CROSS JOIN nodes AS other ON other.seq = edges.${far}
     WHERE edges.${near} = nodes.seq AND edges.kind = '${kind}' AND other.withdrawnAt IS ${withdrawn ? 'NOT' : ''} NULL`;
  const onlyWithdrawn = (kind: string) =>
    `EXISTS (SELECT 1 ${linked('target', 'source', kind, true)}) AND NOT EXISTS (SELECT 1 ${linked('target', 'source', kind, false)})`;
  const markFrom = (others: string) =>
    `UPDATE nodes SET (withdrawnReason, withdrawnAt) = (SELECT other.withdrawnReason, other.withdrawnAt ${others} ORDER BY edges.seq LIMIT 1)
     WHERE seq >= ? AND withdrawnAt IS NULL`;

  const covered = linked('source', 'target', 'covers', true);
  const statements = [
    `${markFrom(linked('target', 'source', 'yields', true))} AND origin = 0 AND ${onlyWithdrawn('yields')}`,
    `${markFrom(covered)} AND kind = 'digest' AND EXISTS (SELECT 1 ${covered})`,
    `UPDATE nodes SET unfounded = 1 WHERE seq >= ? AND ${onlyWithdrawn('derived_from')}`,
    "UPDATE nodes SET folded = 1 WHERE seq >= ? AND EXISTS (SELECT 1 FROM edges WHERE target = nodes.seq AND kind = 'covers')",
  ];
  for (const sql of statements) tx.run(sql, first);
}

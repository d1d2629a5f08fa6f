import { MusterError } from '../protocol/errors';
import type { EdgeKind, NodeKind, WorkerState } from '../protocol/graph';
import type { Flag } from '../records/agents';
import { getTask, sourcesOf, type TaskRow } from '../records/tasks';
import type { Fields, Reader, Transaction } from '../storage/transaction';

export type NodeRow = {
  seq: number;
  taskId: string;
  id: string;
  kind: NodeKind;
  text: string;
  origin: Flag;
  /** The round in which it was last made, confirmed or built on. */
  warmRound: number;
  /** A digest of its own task stands in for it. */
  folded: Flag;
  withdrawnReason: string | null;
  withdrawnAt: string | null;
  state: WorkerState | null;
  /** Why it is blocked. */
  reason: string | null;
  profile: string | null;
  changesFiles: Flag;
  /** The user paused this very worker, so resuming the task leaves it paused. */
  held: Flag;
  unfounded: Flag;
  jobId: string | null;
  /** The window that is deleting it. */
  fence: string | null;
};
export type WorkerRow = NodeRow & { state: WorkerState };

/** A task's graph, with those that it inherits. */
export type Graph = { reader: Reader; taskId: string; scope: string[] };

export const graphOf = (reader: Reader, taskId: string): Graph => ({
  reader,
  taskId,
  scope: [getTask(reader, taskId).id, ...sourcesOf(reader, taskId)],
});

export const among = (column: string, slot = '?') => `${column} IN (SELECT value FROM json_each(${slot}))`;
export const seqsOf = (nodes: { seq: number }[]) => JSON.stringify(nodes.map(({ seq }) => seq));

export const nodeAt = (reader: Reader, seq: number | null) =>
  reader.get<NodeRow>('SELECT * FROM nodes WHERE seq = ?', seq);

export const ownNodes = (reader: Reader, taskId: string) =>
  reader.all<NodeRow>('SELECT * FROM nodes WHERE taskId = ? ORDER BY seq', taskId);

export const findNode = ({ reader, scope }: Graph, id: string) =>
  reader.get<NodeRow>(`SELECT * FROM nodes WHERE id = ? AND ${among('taskId')}`, id, JSON.stringify(scope));

export function getNode(graph: Graph, id: string, kinds?: NodeKind[]): NodeRow {
  const node = findNode(graph, id);
  if (!node) throw new MusterError('not-found', 'node.notFound', { id });
  if (kinds && !kinds.includes(node.kind))
    throw new MusterError('invalid', 'node.wrongKind', { id, kind: node.kind, kinds });
  return node;
}

export const getWorker = (graph: Graph, id: string) => getNode(graph, id, ['intent']) as WorkerRow;

/** The worker, if this task may change it: its own, not deleted, and not being deleted. */
export function writableWorker(graph: Graph, id: string): WorkerRow {
  const { reader, taskId } = graph;
  if (reader.get('SELECT 1 FROM removed_workers WHERE id = ? AND taskId = ?', id, taskId))
    throw new MusterError('deleted', 'worker.deleted');

  const worker = getWorker(graph, id);
  if (worker.taskId !== taskId) throw new MusterError('read-only', 'node.inherited', { id });
  if (worker.state === 'retracted') throw new MusterError('deleted', 'worker.deleted');
  if (worker.fence !== null) throw new MusterError('conflict', 'worker.beingDeleted');
  return worker;
}

export const workersIn = (reader: Reader, taskId: string, state: WorkerState, limit = -1) =>
  reader.all<WorkerRow>(
    'SELECT * FROM nodes INDEXED BY nodes_by_state WHERE taskId = ? AND state = ? ORDER BY seq LIMIT ?',
    taskId,
    state,
    limit,
  );

export const isDeleting = (reader: Reader, taskId: string) =>
  reader.get('SELECT 1 FROM nodes INDEXED BY fenced_nodes WHERE taskId = ? AND fence IS NOT NULL', taskId) !==
  undefined;

export const blockerOf = ({ id, text }: NodeRow) => ({
  kind: 'worker' as const,
  id,
  label: text.slice(0, 80),
});

/** The proofs that still hold a goal. */
export const proofsOf = (reader: Reader, goal: NodeRow, limit = -1) =>
  reader.all<{ seq: number; id: string }>(
    `SELECT nodes.seq, nodes.id FROM edges JOIN nodes ON nodes.seq = source
     WHERE target = ? AND edges.kind = 'proves' AND +edges.taskId = ? AND withdrawnAt IS NULL LIMIT ?`,
    goal.seq,
    goal.taskId,
    limit,
  );

export const isMet = (reader: Reader, goal: NodeRow) => proofsOf(reader, goal, 1).length > 0;

export function allGoalsMet(reader: Reader, taskId: string): boolean {
  const goals = reader.all<NodeRow>("SELECT * FROM nodes WHERE taskId = ? AND kind = 'goal'", taskId);
  return goals.length > 0 && goals.every((goal) => isMet(reader, goal));
}

export const lastSeq = (reader: Reader) =>
  reader.get<{ seq: number }>("SELECT seq FROM sqlite_sequence WHERE name = 'nodes'")?.seq ?? 0;

const LETTERS = { goal: 'g', intent: 'w', fact: 'f', finding: 'x', hint: 'h', digest: 'd' };

/** An id is new in every task, so that no task which inherits this one can already have it. */
export function addNode(tx: Transaction, task: TaskRow, kind: NodeKind, text: string, more: Fields = {}) {
  const seq = lastSeq(tx) + 1;
  const isTaken = (id: string) =>
    tx.get('SELECT 1 FROM nodes WHERE id = ?1 UNION ALL SELECT 1 FROM removed_workers WHERE id = ?1', id);
  let id = `${LETTERS[kind]}${seq}`;
  for (let tries = 2; isTaken(id); tries += 1) id = `${LETTERS[kind]}${seq}-${tries}`;

  tx.insert('nodes', { seq, taskId: task.id, id, kind, text, warmRound: task.rounds, ...more });
  return nodeAt(tx, seq) as NodeRow;
}

export function addEdge(tx: Transaction, taskId: string, source: number, kind: EdgeKind, target: number) {
  tx.run(
    'INSERT OR IGNORE INTO edges (taskId, source, kind, target) VALUES (?, ?, ?, ?)',
    taskId,
    source,
    kind,
    target,
  );
}

export function setNode(tx: Transaction, { seq }: { seq: number }, fields: Partial<NodeRow>): void {
  const slots = Object.keys(fields).map((column) => `${column} = ?`);
  tx.run(`UPDATE nodes SET ${slots.join()} WHERE seq = ?`, ...Object.values(fields), seq);
}

export const leadsTo = (reader: Reader, from: NodeRow, to: NodeRow) =>
  reader.get(
    `WITH RECURSIVE above (seq) AS (SELECT ? UNION SELECT source FROM edges JOIN above ON target = above.seq)
     SELECT 1 FROM above WHERE seq = ? LIMIT 1`,
    to.seq,
    from.seq,
  ) !== undefined;

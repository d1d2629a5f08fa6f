// Each query walks an index from the cursor, so a page costs the same in a graph of any size.
import type { Paging } from '../protocol/action';
import type { EdgeKind, NodeKind } from '../protocol/graph';
import { isUnspaced, wordsOf } from '../records/words';
import { bySeq } from '../storage/paging';
import type { Reader } from '../storage/transaction';
import { among, type Graph, type NodeRow } from './graph';

export type Selection = { index: string; where: string };

export const ofKind = (kind: NodeKind): Selection => ({ index: 'nodes_by_kind', where: `kind = '${kind}'` });
export const unfolded = (kind: NodeKind): Selection => ({
  index: 'unfolded_nodes',
  where: `kind = '${kind}' AND folded = 0`,
});
export const WITHDRAWN: Selection = { index: 'withdrawn_nodes', where: 'withdrawnAt IS NOT NULL' };
export const UNFOUNDED: Selection = {
  index: 'unfounded_nodes',
  where: 'unfounded = 1 AND withdrawnAt IS NULL',
};

/** Like the others here, this returns one row more than the limit if there is a next page. */
export function selectNodes(
  { reader, scope }: Graph,
  { index, where }: Selection,
  { limit, cursor }: Paging,
  newestFirst = false,
): NodeRow[] {
  const { range, from } = bySeq(newestFirst, cursor);
  const sql = `SELECT * FROM nodes INDEXED BY ${index} WHERE taskId = ? AND ${where} AND ${range} LIMIT ?`;
  return scope
    .flatMap((taskId) => reader.all<NodeRow>(sql, taskId, from, limit + 1))
    .sort((a, b) => (newestFirst ? b.seq - a.seq : a.seq - b.seq))
    .slice(0, limit + 1);
}

export type Neighbour = NodeRow & { edgeSeq: number; edge: EdgeKind; direction: 'in' | 'out' };

export function neighbours(
  { reader, scope }: Graph,
  node: NodeRow,
  directions: Neighbour['direction'][],
  { limit, cursor }: Paging,
): Neighbour[] {
  const along = (direction: Neighbour['direction']) => {
    const [near, far] = direction === 'out' ? ['source', 'target'] : ['target', 'source'];
    return reader.all<Neighbour>(
      `SELECT nodes.*, edges.seq AS edgeSeq, edges.kind AS edge, '${direction}' AS direction
       FROM edges INDEXED BY edges_${direction} CROSS JOIN nodes ON nodes.seq = ${far}
       WHERE ${near} = ?1 AND edges.seq > ?2 AND ${among('edges.taskId', '?3')} AND ${among('+nodes.taskId', '?3')}
       ORDER BY edges.seq LIMIT ?4`,
      node.seq,
      Number(cursor ?? 0),
      JSON.stringify(scope),
      limit + 1,
    );
  };
  return directions
    .flatMap(along)
    .sort((a, b) => a.edgeSeq - b.edgeSeq)
    .slice(0, limit + 1);
}

export const traceOf = (reader: Reader, worker: NodeRow, { limit, cursor }: Paging) =>
  reader.all<{ step: number; text: string }>(
    'SELECT seq AS step, text FROM trace_steps WHERE worker = ? AND seq > ? ORDER BY seq LIMIT ?',
    worker.seq,
    Number(cursor ?? 0),
    limit + 1,
  );

/** The steps that hold every word of the query, newest first, each with its worker. */
export function searchTraces({ reader, scope }: Graph, query: string, { limit, cursor }: Paging) {
  // Words hold only lower-case letters and digits, so none can be read as an operator.
  const words = wordsOf(query, false).map((word) =>
    isUnspaced(word) && [...word].length === 1 ? `${word}*` : word,
  );
  if (words.length === 0) return [];
  return reader.all<NodeRow & { step: number; stepText: string }>(
    `SELECT nodes.*, trace_steps.seq AS step, trace_steps.text AS stepText
     FROM trace_words CROSS JOIN trace_steps ON trace_steps.seq = docid CROSS JOIN nodes ON nodes.seq = worker
     WHERE words MATCH ? AND docid < ? AND ${among('+nodes.taskId')} ORDER BY docid DESC LIMIT ?`,
    words.join(' '),
    Number(cursor ?? Number.MAX_SAFE_INTEGER),
    JSON.stringify(scope),
    limit + 1,
  );
}

import type { GraphEdge } from '../protocol/graph';
import { among, type Graph, getNode, type NodeRow, seqsOf } from './graph';
import { present } from './present';
import { neighbours, ofKind, selectNodes, unfolded } from './queries';

const MOST_DRAWN = 40;
const MOST_OF_ONE_NODE = 12;
const LABEL = 200;

/** As much of the graph as can be read at once: what lies around one node, or else around the latest work. */
export function pictureOf(graph: Graph, around: string | undefined) {
  const latest = [ofKind('goal'), unfolded('intent'), ofKind('digest'), ofKind('finding')].flatMap(
    (selection) => selectNodes(graph, selection, { limit: 5 }, true),
  );
  const drawn = new Map<number, NodeRow>(
    (around === undefined ? latest : [getNode(graph, around)]).map((node) => [node.seq, node]),
  );

  // The map grows while it is walked, which makes this breadth first.
  for (const node of drawn.values()) {
    const limit = node.id === around ? MOST_DRAWN : MOST_OF_ONE_NODE;
    for (const other of neighbours(graph, node, ['in', 'out'], { limit })) {
      const isFoldedAway = other.edge === 'covers' && other.direction === 'out' && node.id !== around;
      if (drawn.size < MOST_DRAWN && !isFoldedAway && !drawn.has(other.seq)) drawn.set(other.seq, other);
    }
  }

  const nodes = [...drawn.values()].sort((a, b) => a.seq - b.seq);
  const edges = graph.reader.all<GraphEdge>(
    `SELECT a.id AS "from", b.id AS "to", edges.kind
     FROM nodes AS a CROSS JOIN nodes AS b CROSS JOIN edges INDEXED BY edges_once
     WHERE ${among('a.seq', '?1')} AND ${among('b.seq', '?1')} AND target = b.seq AND source = a.seq
       AND edges.kind IN ('spawns', 'derived_from', 'yields', 'proves', 'covers') AND ${among('edges.taskId', '?2')}`,
    seqsOf(nodes),
    JSON.stringify(graph.scope),
  );
  const further = graph.reader.get(
    `SELECT 1 FROM nodes WHERE ${among('taskId')} LIMIT 1 OFFSET ?`,
    JSON.stringify(graph.scope),
    nodes.length,
  );
  return { nodes: nodes.map((node) => present(graph, node, LABEL)), edges, partial: further !== undefined };
}

import type { DeleteMode, Effects, Spare } from '../protocol/tasks';
import type { Flag } from '../records/agents';
import type { Reader } from '../storage/transaction';
import { among, blockerOf, type NodeRow, nodeAt, proofsOf, seqsOf } from './graph';

/** Just what the walk needs, as it may pass a great many nodes. */
type Reached = Pick<NodeRow, 'seq' | 'id' | 'taskId' | 'kind' | 'state' | 'origin' | 'withdrawnAt'>;
const REACHED = 'nodes.seq, nodes.id, nodes.taskId, nodes.kind, state, origin, withdrawnAt';

const MAY_GO = "(origin = 0 AND state IS NOT 'retracted' AND nodes.taskId = ?2)";

export type Plan = {
  removes: Reached[];
  marks: Reached[];
  spares: (Spare & { seq: number })[];
  reopens: NodeRow[];
  /** Other workers in the cascade that are running. */
  running: NodeRow[];
  /** The surviving intents that will rest on nothing that holds. */
  unfounded: Reached[];
};

const targetsOf = (reader: Reader, sources: Reached[], kind: string) =>
  reader.all<Reached>(
    `SELECT DISTINCT ${REACHED} FROM edges CROSS JOIN nodes ON nodes.seq = target
     WHERE ${among('source')} AND +edges.kind = ?`,
    seqsOf(sources),
    kind,
  );

const hasEdge = (reader: Reader, { seq }: Reached, kind: string) =>
  reader.get('SELECT 1 FROM edges WHERE target = ? AND kind = ? LIMIT 1', seq, kind) !== undefined;

/**
 * Follows the edges out of these nodes, and on through each node that has no other edge coming in.
 * Returns a row for each edge. The rows come as one text, as sql.js is slow to hand over many.
 */
function walkFrom(reader: Reader, taskId: string, starts: Reached[]) {
  const walked = reader.get<{ rows: string }>(
    `WITH RECURSIVE walk (seq, passes, mayGo) AS (
       SELECT value, 1, NULL FROM json_each(?1)
       UNION ALL
       SELECT nodes.seq, ${MAY_GO} AND NOT EXISTS (
           SELECT 1 FROM edges AS other WHERE other.target = nodes.seq AND other.seq <> edges.seq), ${MAY_GO}
       FROM walk CROSS JOIN edges ON source = walk.seq CROSS JOIN nodes ON nodes.seq = target
       WHERE passes AND +edges.kind IN ('yields', 'derived_from'))
     SELECT json_group_array(json_object('seq', nodes.seq, 'id', id, 'taskId', taskId, 'kind', kind,
       'state', state, 'origin', origin, 'withdrawnAt', withdrawnAt, 'passed', passes, 'mayGo', mayGo)) AS rows
     FROM walk CROSS JOIN nodes ON nodes.seq = walk.seq WHERE mayGo IS NOT NULL`,
    seqsOf(starts),
    taskId,
  );
  return JSON.parse(walked?.rows ?? '[]') as (Reached & { passed: Flag; mayGo: Flag })[];
}

/** The worker and what it alone supports, and the nodes at which that walk stopped. No depth needs a stack. */
function cascade(reader: Reader, worker: NodeRow): { removes: Reached[]; stoppedAt: Reached[] } {
  const removes: Reached[] = [worker];
  const waiting = new Map<number, { node: Reached; edgesLeft: number }>();

  for (const starts: Reached[] = [worker]; starts.length > 0; ) {
    for (const node of walkFrom(reader, worker.taskId, starts.splice(0))) {
      if (node.passed) {
        removes.push(node);
        continue;
      }
      const edgesLeft = (waiting.get(node.seq)?.edgesLeft ?? incomingCount(reader, node)) - 1;
      waiting.set(node.seq, { node, edgesLeft });
      if (edgesLeft === 0 && node.mayGo) {
        waiting.delete(node.seq);
        removes.push(node);
        starts.push(node);
      }
    }
  }
  return { removes, stoppedAt: [...waiting.values()].map(({ node }) => node) };
}

const incomingCount = (reader: Reader, { seq }: Reached) =>
  reader.get<{ count: number }>('SELECT count(*) AS count FROM edges WHERE target = ?', seq)?.count ?? 0;

/** Works out what a deletion does, and changes nothing. The dialog shows this; the deletion does it. */
export function planDeletion(reader: Reader, worker: NodeRow, mode: DeleteMode): Plan {
  const { removes, stoppedAt } =
    mode === 'permanent'
      ? cascade(reader, worker)
      : { removes: [], stoppedAt: targetsOf(reader, [worker], 'yields') };
  const fallen = new Set([worker, ...removes].map(({ seq }) => seq));

  /** Whether an edge of this kind comes from a node that will still hold. */
  const isHeldBy = (kind: string, { seq }: Reached) =>
    reader
      .all<{ source: number }>(
        `SELECT source FROM edges CROSS JOIN nodes ON nodes.seq = source
         WHERE target = ? AND edges.kind = ? AND withdrawnAt IS NULL`,
        seq,
        kind,
      )
      .some(({ source }) => !fallen.has(source));

  const orphans = new Set(
    stoppedAt.filter((node) => node.kind !== 'intent' && node.origin === 0 && !isHeldBy('yields', node)),
  );
  const output = [...(mode === 'retract' ? [worker] : []), ...orphans].filter(
    ({ withdrawnAt }) => withdrawnAt === null,
  );
  for (const { seq } of output) fallen.add(seq);

  const lost = [...removes, ...output];
  const digests = reader.all<Reached>(
    `SELECT DISTINCT ${REACHED} FROM edges CROSS JOIN nodes ON nodes.seq = source
     WHERE ${among('target')} AND edges.kind = 'covers' AND withdrawnAt IS NULL`,
    seqsOf(lost),
  );

  function whySpared(node: Reached): Spare['why'] {
    if (node.origin === 1) return 'origin';
    if (node.state === 'retracted') return 'retracted';
    if (node.kind !== 'intent' && !orphans.has(node)) return 'shared';
    if (node.taskId !== worker.taskId) return 'otherTask';
    if (hasEdge(reader, node, 'covers')) return 'digest';
    return node.kind === 'intent' ? 'otherBasis' : 'retracted';
  }

  const whole = ({ seq }: Reached) => nodeAt(reader, seq) as NodeRow;
  return {
    removes,
    marks: [...output, ...digests],
    spares: stoppedAt
      .filter((node) => mode === 'permanent' || !orphans.has(node))
      .map((node) => ({ seq: node.seq, id: node.id, why: whySpared(node) })),
    running: removes.filter(({ seq, state }) => state === 'running' && seq !== worker.seq).map(whole),
    reopens: targetsOf(reader, lost, 'proves')
      .map(whole)
      .filter((goal) => {
        const proofs = proofsOf(reader, goal);
        return proofs.length > 0 && proofs.every(({ seq }) => fallen.has(seq));
      }),
    unfounded: (mode === 'permanent' ? stoppedAt.filter(({ kind }) => kind === 'intent') : [])
      .concat(targetsOf(reader, output, 'derived_from'))
      .filter((intent) => !fallen.has(intent.seq) && !isHeldBy('derived_from', intent)),
  };
}

const idsOf = (nodes: { id: string }[]) => nodes.map(({ id }) => id);

export const effectsOf = ({ removes, marks, spares, reopens, running }: Plan): Effects => ({
  removes: idsOf(removes),
  marks: idsOf(marks),
  spares: spares.map(({ id, why }) => ({ id, why })),
  reopens: idsOf(reopens),
  blockers: running.map(blockerOf),
});

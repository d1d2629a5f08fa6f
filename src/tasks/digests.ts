import { NodeText } from '../protocol/graph';
import type { ProfileSettings } from '../providers/profiles';
import { storable } from '../records/requests';
import type { TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { addEdge, addNode, among, type NodeRow, nodeAt, setNode } from './graph';
import { digestPrompt } from './prompts';
import { type Brief, openJobs, queueTaskJob } from './task-jobs';

export type DigestBrief = Extract<Brief, { role: 'digest' }>;

const COLD_ROUNDS = 3;
const FEWEST_MEMBERS = 10;
const MOST_MEMBERS = 60;
const REWRITES_IN_A_ROUND = 2;

/** Starts, beside a round, the rewriting of marked digests, or else a new digest of what has gone cold. */
export function startCompaction(tx: Transaction, profiles: ProfileSettings, task: TaskRow): void {
  if (openJobs(tx, task.id).some(({ role }) => role === 'digest')) return;
  const queue = (members: NodeRow[], rewrites?: number) =>
    queueTaskJob(tx, profiles, task, {
      brief: { role: 'digest', members: members.map(({ seq }) => seq), rewrites },
      prompt: digestPrompt(members),
    });

  const marked = tx.all<NodeRow>(
    "SELECT * FROM nodes WHERE taskId = ? AND kind = 'digest' AND +withdrawnAt IS NOT NULL ORDER BY seq LIMIT ?",
    task.id,
    REWRITES_IN_A_ROUND,
  );
  for (const digest of marked) {
    const members = tx.all<NodeRow>(
      `SELECT nodes.* FROM edges CROSS JOIN nodes ON nodes.seq = target
       WHERE source = ? AND withdrawnAt IS NULL ORDER BY edges.seq LIMIT ?`,
      digest.seq,
      MOST_MEMBERS,
    );
    if (members.length > 0) {
      queue(members, digest.seq);
    } else {
      uncover(tx, digest.seq);
      tx.run('DELETE FROM nodes WHERE seq = ?', digest.seq);
    }
  }
  if (marked.length > 0) return;

  const cold = tx.all<NodeRow>(
    `SELECT * FROM nodes INDEXED BY unfolded_nodes
     WHERE taskId = ? AND kind IN ('fact', 'intent') AND folded = 0 AND warmRound <= ? AND origin = 0
       AND withdrawnAt IS NULL AND unfounded = 0 AND coalesce(state, 'done') = 'done' ORDER BY seq LIMIT ?`,
    task.id,
    task.rounds - 1 - COLD_ROUNDS,
    MOST_MEMBERS,
  );
  if (cold.length >= FEWEST_MEMBERS) queue(cold);
}

function uncover(tx: Transaction, digest: number): void {
  tx.run(
    `UPDATE nodes SET folded = EXISTS (
       SELECT 1 FROM edges WHERE target = nodes.seq AND kind = 'covers' AND source <> ?1 AND taskId = nodes.taskId)
     WHERE seq IN (SELECT target FROM edges WHERE source = ?1)`,
    digest,
  );
  tx.run('DELETE FROM edges WHERE source = ?', digest);
}

/** Takes the digest in whole, or not at all if any of what it was written from is gone or withdrawn. */
export function commitDigest(tx: Transaction, task: TaskRow, brief: DigestBrief, reply: string): void {
  const text = NodeText.safeParse(storable(reply).trim()).data;
  const members = tx.all<NodeRow>(
    `SELECT * FROM nodes WHERE ${among('seq')} AND withdrawnAt IS NULL`,
    JSON.stringify(brief.members),
  );
  if (text === undefined || members.length < brief.members.length) return;

  const digest =
    brief.rewrites === undefined ? addNode(tx, task, 'digest', text) : nodeAt(tx, brief.rewrites);
  if (!digest) return;
  uncover(tx, digest.seq);
  setNode(tx, digest, { text, withdrawnAt: null, withdrawnReason: null });
  for (const member of members) {
    addEdge(tx, task.id, digest.seq, 'covers', member.seq);
    if (member.taskId === task.id) setNode(tx, member, { folded: 1 });
  }
}

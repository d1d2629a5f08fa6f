import type { Caller, Handlers } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { graphActions, NodeKind } from '../protocol/graph';
import { getJob } from '../records/jobs';
import { getTask, type TaskRow, workerProfilesOf } from '../records/tasks';
import type { Store } from '../storage/store';
import type { Transaction } from '../storage/transaction';
import {
  addEdge,
  addNode,
  allGoalsMet,
  type Graph,
  getNode,
  graphOf,
  leadsTo,
  type NodeRow,
  nodeAt,
  setNode,
} from './graph';
import { findTaskJob, type TaskJobRow } from './task-jobs';

const MOST_WRITES = { planner: 40, worker: 200 };

type Writing = { tx: Transaction; task: TaskRow; graph: Graph; job: TaskJobRow };

/** A node that may be built on. Using it keeps it from going cold. */
function use({ tx, task, graph }: Writing, id: string, kinds: NodeKind[]): NodeRow {
  const node = getNode(graph, id, kinds);
  if (node.withdrawnReason !== null)
    throw new MusterError('deleted', 'node.withdrawn', { id, reason: node.withdrawnReason });
  if (node.taskId === task.id) setNode(tx, node, { warmRound: task.rounds });
  return node;
}

function ownGoal({ task, graph }: Writing, id: string): NodeRow {
  const goal = getNode(graph, id, ['goal']);
  if (goal.taskId !== task.id) throw new MusterError('read-only', 'node.inherited', { id });
  return goal;
}

const workerOf = ({ tx, job }: Writing) => nodeAt(tx, job.worker) as NodeRow;

export function graphHandlers(store: Store): Handlers<typeof graphActions> {
  /** Whether the job may still write is checked under the lock, as a call can arrive late. */
  const write = (
    role: 'planner' | 'worker',
    caller: Caller | undefined,
    body: (writing: Writing) => NodeRow,
  ) =>
    store.write((tx) => {
      const job = findTaskJob(tx, caller?.id ?? null);
      if (job?.role !== role) throw new MusterError('invalid', 'graph.notYours', { role });
      if (job.settled || getJob(tx, job.id).stopRequested) throw new MusterError('conflict', 'job.over');
      if (job.writes >= MOST_WRITES[role])
        throw new MusterError('invalid', 'graph.tooManyWrites', { limit: MOST_WRITES[role] });

      tx.update('task_jobs', job.id, { writes: job.writes + 1 });
      const { id } = body({ tx, job, task: getTask(tx, job.taskId), graph: graphOf(tx, job.taskId) });
      return { id };
    });

  return {
    'graph.addIntent': ({ text, derivedFrom, changesFiles, profile }, caller) =>
      write('planner', caller, (writing) => {
        const { tx, task } = writing;
        // Another profile may have wider permissions than the user meant this task to have.
        const allowed = [task.profile, ...workerProfilesOf(task)];
        if (profile !== undefined && !allowed.includes(profile))
          throw new MusterError('invalid', 'graph.profileNotAllowed', { names: allowed });

        const basis = derivedFrom.map((id) => use(writing, id, ['fact', 'finding', 'hint']));
        // The task would end with this round, and the worker would never start.
        if (allGoalsMet(tx, task.id)) throw new MusterError('conflict', 'graph.noOpenGoal');

        const intent = addNode(tx, task, 'intent', text, { state: 'pending', changesFiles, profile });
        for (const { seq } of basis) addEdge(tx, task.id, seq, 'derived_from', intent.seq);
        return intent;
      }),

    'graph.addSubgoal': ({ text, parent }, caller) =>
      write('planner', caller, (writing) => {
        const { tx, task } = writing;
        const above = ownGoal(writing, parent);
        const goal = addNode(tx, task, 'goal', text);
        addEdge(tx, task.id, above.seq, 'spawns', goal.seq);
        return goal;
      }),

    'graph.prove': ({ goal: id, proofs }, caller) =>
      write('planner', caller, (writing) => {
        const goal = ownGoal(writing, id);
        for (const proof of proofs)
          addEdge(writing.tx, goal.taskId, use(writing, proof, ['fact', 'finding']).seq, 'proves', goal.seq);
        return goal;
      }),

    'graph.record': ({ kind, text }, caller) =>
      write('worker', caller, (writing) => {
        const { tx, task } = writing;
        const [worker, node] = [workerOf(writing), addNode(tx, task, kind, text)];
        addEdge(tx, task.id, worker.seq, 'yields', node.seq);
        setNode(tx, worker, { warmRound: task.rounds });
        return node;
      }),

    'graph.confirm': ({ id }, caller) =>
      write('worker', caller, (writing) => {
        const [worker, node] = [workerOf(writing), use(writing, id, ['fact', 'finding'])];
        if (leadsTo(writing.tx, node, worker)) throw new MusterError('invalid', 'graph.cycle', { id });
        addEdge(writing.tx, worker.taskId, worker.seq, 'yields', node.seq);
        return node;
      }),

    'graph.block': ({ reason }, caller) =>
      write('worker', caller, (writing) => {
        writing.tx.update('task_jobs', writing.job.id, { blockedBy: reason });
        return workerOf(writing);
      }),
  };
}

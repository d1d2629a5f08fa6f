import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { profilesByUse } from '../agents/create';
import type { Lifecycle } from '../agents/host';
import { isFolder } from '../agents/launch';
import { MusterError } from '../protocol/errors';
import type { TaskSetUp } from '../protocol/tasks';
import { resolveProfile } from '../providers/profiles';
import { isDeleted } from '../records/agents';
import { fingerprint, isRepeat, now } from '../records/requests';
import { findTask, getTask, type TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { projectOf } from '../worktrees/repository';
import { tellPlanner } from './events';
import { addEdge, addNode, among } from './graph';
import { clip, EXCERPT } from './present';
import { reopenIfUnmet, runTask } from './states';

type NewTask = TaskSetUp & { title: string; id?: string | undefined };

/** Makes a paused task and fills it, in one transaction. Returns its id. */
export async function makeTask(
  life: Lifecycle,
  input: NewTask,
  fill: (tx: Transaction, task: TaskRow) => void,
): Promise<string> {
  const { store, host } = life;
  const { id = randomUUID(), title, cwd, workerProfiles } = input;
  const profile = input.profile ?? (await profilesByUse(life))[0];
  if (!profile) throw new MusterError('launch-failed', 'profile.noneInstalled');
  for (const name of [profile, ...workerProfiles]) resolveProfile(host.profiles(), name);
  if (!isAbsolute(cwd))
    throw new MusterError('invalid', 'agent.relativeFolder', { folder: cwd }, { field: 'cwd' });
  if (!(await isFolder(cwd))) throw new MusterError('launch-failed', 'launch.noFolder', { folder: cwd });
  const [real, project, request] = [await realpath(cwd), await projectOf(cwd), fingerprint(input)];

  await store.write((tx) => {
    if (isDeleted(tx, id)) throw new MusterError('deleted', 'taskDelete.deleted');
    if (isRepeat(findTask(tx, id), request)) return;
    const sources = [...new Set(input.inherits)].map((source) => getTask(tx, source).id);
    if (sources.length > 1) requireDistinctIds(tx, sources);

    tx.insert('tasks', {
      ...{ id, request, title, cwd: real, project, profile, state: 'paused', createdAt: now() },
      folder: join(host.home(), 'tasks', id),
      workerProfiles: JSON.stringify(workerProfiles),
      limits: JSON.stringify(input.limits),
    });
    for (const sourceId of sources) tx.insert('task_sources', { taskId: id, sourceId });
    fill(tx, getTask(tx, id));
  });
  return id;
}

function requireDistinctIds(tx: Transaction, sources: string[]): void {
  const twice = tx.get<{ id: string }>(
    `SELECT id FROM nodes WHERE ${among('taskId')} GROUP BY id HAVING count(*) > 1 LIMIT 1`,
    JSON.stringify(sources),
  );
  if (twice) throw new MusterError('invalid', 'task.sourcesClash', twice, { field: 'inherits' });
}

export const createTask = (life: Lifecycle, input: NewTask & { goal: string; facts: string[] }) =>
  makeTask(life, input, (tx, task) => {
    const goal = addNode(tx, task, 'goal', input.goal);
    for (const text of input.facts)
      addEdge(tx, task.id, addNode(tx, task, 'fact', text, { origin: true }).seq, 'spawns', goal.seq);
    runTask(tx, task, 'The task has just been created.');
  });

export function addFromUser(tx: Transaction, taskId: string, kind: 'goal' | 'hint', text: string) {
  const node = addNode(tx, getTask(tx, taskId), kind, text);
  tellPlanner(
    tx,
    taskId,
    `The user added the ${kind} ${node.id}: ${JSON.stringify(clip(text, EXCERPT))}`,
    true,
  );
  reopenIfUnmet(tx, taskId);
  return node;
}

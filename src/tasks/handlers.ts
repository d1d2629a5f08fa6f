import type { Lifecycle } from '../agents/host';
import { IN_PROJECTS, type Projects } from '../agents/roster';
import type { Handlers } from '../protocol/action';
import type { taskActions } from '../protocol/tasks';
import { getTask, type TaskRow } from '../records/tasks';
import { bySeq, toPage, toPageBySeq } from '../storage/paging';
import { addFromUser, createTask } from './create';
import { deleteTask, planTaskDeletion } from './delete-task';
import { deleteWorker, previewDeletion } from './delete-worker';
import { exportTask } from './export-file';
import { getWorker, graphOf, type WorkerRow } from './graph';
import { importTask } from './import';
import { pictureOf } from './picture';
import { markOf, present, presentWorker, WHOLE } from './present';
import { presentTask, readTask } from './present-task';
import { neighbours, ofKind, selectNodes, traceOf } from './queries';
import { runReadTool } from './read-tools';
import { reportOn } from './report';
import { settleJobs } from './settle';
import { askAbout, listSideMessages } from './side-conversation';
import { haltTask, runTask } from './states';
import { haltWorker, rerunWorker, resumeWorker, type WorkerRef } from './workers';
import { graphHandlers } from './writes';

export function taskHandlers(life: Lifecycle, projects: () => Projects): Handlers<typeof taskActions> {
  const { store, host, t } = life;
  const { read } = store;
  const workerAt = ({ taskId, id }: WorkerRef) => getWorker(graphOf(read, taskId), id);
  const readWorker = (ref: WorkerRef) => presentWorker(graphOf(read, ref.taskId), workerAt(ref));
  const after = (ref: WorkerRef, step: Promise<void>) => step.then(() => readWorker(ref));

  return {
    ...graphHandlers(store),
    'tasks.create': async (input) => readTask(read, await createTask(life, input)),
    'tasks.import': async (input) => readTask(read, await importTask(life, input)),
    'tasks.get': ({ id }) => readTask(read, id),
    'tasks.previewDelete': ({ id }) => planTaskDeletion(read, id),
    'tasks.delete': ({ id }) => deleteTask(life, id),
    'tasks.export': ({ id }) => exportTask(read, id),
    'tasks.report': ({ id }) => ({ markdown: reportOn(read, t.unmarked, id) }),
    'tasks.read': ({ taskId, tool, input }) => runReadTool(graphOf(read, taskId), tool, input),
    'tasks.picture': ({ taskId, around }) => pictureOf(graphOf(read, taskId), around),
    'tasks.add': ({ taskId, kind, text }) =>
      store.write((tx) => present(graphOf(tx, taskId), addFromUser(tx, taskId, kind, text), WHOLE)),

    async 'tasks.pause'({ id }) {
      const jobs = await store.write((tx) =>
        getTask(tx, id).state === 'done' ? [] : haltTask(tx, id, { state: 'paused' }),
      );
      await settleJobs(life, jobs);
      return readTask(read, id);
    },

    'tasks.resume': ({ id }) =>
      store.write((tx) => {
        runTask(tx, getTask(tx, id), 'The user resumed the task.');
        return readTask(tx, id);
      }),

    'tasks.list'({ scope, newestFirst, limit, cursor }) {
      const { range, from } = bySeq(newestFirst, cursor);
      const rows = read.all<TaskRow>(
        `SELECT * FROM tasks WHERE ${IN_PROJECTS} AND ${range} LIMIT ?`,
        JSON.stringify(scope === 'window' ? projects() : []),
        from,
        limit + 1,
      );
      return toPageBySeq(rows, limit, (task) => presentTask(read, task));
    },

    'nodes.list'({ taskId, kind, ...page }) {
      const graph = graphOf(read, taskId);
      const rows = selectNodes(graph, ofKind(kind), page);
      return toPageBySeq(rows, page.limit, (node) => present(graph, node, WHOLE));
    },

    'workers.get': readWorker,
    'workers.stop': (ref) => after(ref, haltWorker(life, ref, 'stopped')),
    'workers.pause': (ref) => after(ref, haltWorker(life, ref, 'paused')),
    'workers.resume': (ref) =>
      after(
        ref,
        store.write((tx) => resumeWorker(tx, ref)),
      ),
    'workers.rerun': (ref) => after(ref, rerunWorker(life, ref)),
    'workers.ask': ({ text, ...ref }) =>
      store.write((tx) => ({ jobId: askAbout(tx, host.profiles(), ref, text) })),
    'workers.conversation': (input) => listSideMessages(read, workerAt(input), input),
    'workers.previewDelete': (ref) => previewDeletion(read, ref),
    'workers.delete': async (request) => ({ removed: await deleteWorker(life, request) }),

    'workers.list'({ taskId, ...page }) {
      const graph = graphOf(read, taskId);
      const rows = selectNodes(graph, ofKind('intent'), page) as WorkerRow[];
      return toPageBySeq(rows, page.limit, (worker) => presentWorker(graph, worker));
    },

    'workers.output'({ taskId, id, ...page }) {
      const graph = graphOf(read, taskId);
      return toPage(
        neighbours(graph, getWorker(graph, id), ['out'], page),
        page.limit,
        ({ edgeSeq }) => edgeSeq,
        (node) => present(graph, node, WHOLE),
      );
    },

    'workers.trace'(input) {
      const worker = workerAt(input);
      return toPage(
        traceOf(read, worker, input),
        input.limit,
        ({ step }) => step,
        (step) => ({ ...step, ...markOf(worker) }),
      );
    },
  };
}

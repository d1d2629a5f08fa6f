import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { until } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

const KINDS = { g: 'goal', w: 'intent', f: 'fact', o: 'fact', x: 'finding', h: 'hint', d: 'digest' };

/** An id's first letter is its kind: goal, worker, fact, origin fact, finding (x), hint or digest. */
export function nodeOf(id, more = {}) {
  const extra = { o: { origin: true }, w: { state: 'done', trace: [`step of ${id}`] } }[id[0]];
  return { id, kind: KINDS[id[0]], text: `text of ${id}`, ...extra, ...more };
}

export function edgeOf(from, to) {
  const byTarget = to[0] === 'w' ? 'derived_from' : 'go'.includes(from[0]) ? 'spawns' : 'proves';
  return { from, to, kind: { w: 'yields', d: 'covers' }[from[0]] ?? byTarget };
}

/** A task file from paths such as `w1>f1>w2 d1>f1`. `fields` adds to nodes; `null` leaves one out. */
export function fileOf(paths, fields = {}) {
  const walks = paths.split(' ').map((path) => path.split('>'));
  const ids = [...new Set(walks.flat())].filter((id) => fields[id] !== null);
  return {
    ...{ format: 'muster-task', version: 1, title: 'Checkout' },
    nodes: ids.map((id) => nodeOf(id, fields[id])),
    edges: walks.flatMap((walk) => walk.slice(1).map((to, index) => edgeOf(walk[index], to))),
  };
}

/** Shorthands for one task, through one window. */
export function drive({ call }, taskId) {
  const get = () => call('tasks.get', { id: taskId });
  const worker = (verb, id, more = {}) => call(`workers.${verb}`, { taskId, id, ...more });
  const read = (tool, input) => call('tasks.read', { taskId, tool, input });
  const taken = new Set();

  return {
    ...{ id: taskId, get, worker, read },
    node: (id) => read('node_detail', { id }),
    resume: () => call('tasks.resume', { id: taskId }),
    pause: () => call('tasks.pause', { id: taskId }),
    hint: (text = 'Look again') => call('tasks.add', { taskId, kind: 'hint', text }),
    file: () => call('tasks.export', { id: taskId }),
    reaches: (state) => until(() => get().then((task) => task.state === state && task), get),
    workerIs: (id, state) => until(() => worker('get', id).then((each) => each.state === state && each), get),
    remove: (id, mode, expectedState = 'done', reason = 'Made up') =>
      worker('delete', id, { mode, reason, expectedState }),

    /** The next job in this role, once its CLI runs. */
    async next(role, workerId) {
      const isWanted = (job) =>
        job.role === role && !taken.has(job.id) && (!workerId || job.workerId === workerId);
      const { id } = await until(async () => (await get()).jobs.find(isWanted), get);
      taken.add(id);
      const { folder: home } = await call('jobs.get', { id });
      const prompt = await until(() => toySaw({ home }, 'prompt')[0], get);
      const order = (what) => appendFileSync(join(home, 'orders.jsonl'), `${JSON.stringify(what)}\n`);
      return {
        ...{ id, home, prompt, order, ...(await toolsOf({ home })) },
        job: () => call('jobs.get', { id }),
        async end(say, exit = 0) {
          order({ say, exit });
          await until(async () => !(await get()).jobs.some((job) => job.id === id), get);
        },
      };
    },
  };
}

export async function setUp() {
  const world = createWorld();
  const jobArgs = [join(root, 'test', 'tasks', 'puppet.mjs')];
  world.profiles.puppet = { provider: 'custom', command: process.execPath, jobArgs };
  const window = await world.openWindow();
  const where = { cwd: world.repo, profile: 'puppet' };
  const importFile = async (file, more = {}) =>
    drive(window, (await window.call('tasks.import', { file, ...where, ...more })).id);

  return {
    ...{ world, window, importFile },
    load: (paths, fields, more) => importFile(fileOf(paths, fields), more),
    async create(more = {}) {
      const input = { title: 'Checkout', goal: 'Find why checkout is slow', ...where, ...more };
      return drive(window, (await window.call('tasks.create', input)).id);
    },
  };
}

export const idsOf = ({ items }) => items.map(({ id }) => id);
export const overviewIn = ({ prompt }) => JSON.parse(prompt.split('\n').at(-1));

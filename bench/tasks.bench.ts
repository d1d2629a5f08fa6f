import { ReadTool } from '../src/protocol/graph';
import { createWorld } from '../test/support/world';
import { drive, edgeOf, fileOf, nodeOf } from '../test/tasks/support';
import { compare, summarize, time, upTo } from './measure';

const outputId = (index) => `${index % 2 ? 'x' : 'f'}${index}`;

/** Each shape hangs from w0. Beside it, a digest covers a tenth of the nodes. */
const SHAPES = {
  wide: (size) => upTo(size).map((index) => edgeOf('w0', outputId(index))),
  deep: (size) =>
    upTo(size / 2).flatMap((index) => [
      edgeOf(`w${index}`, outputId(index)),
      edgeOf(outputId(index), `w${index + 1}`),
    ]),
};

const INPUTS = {
  node_detail: { id: 'w0' },
  get_worker_output: { id: 'w0' },
  expand_digest: { id: 'd0' },
  get_worker_trace: { id: 'w0' },
  search_all_worker_traces: { query: 'step' },
};

async function measure(shape, size) {
  const world = createWorld();
  const window = await world.openWindow();
  const edges = [...SHAPES[shape](size * 0.9), ...upTo(size / 10).map((index) => edgeOf('d0', `f-${index}`))];
  const trace = upTo(size / 10).map((index) => `step ${index}`);
  const nodes = [...new Set(edges.flatMap(({ from, to }) => [from, to]))].map((id) =>
    nodeOf(id, id === 'w0' ? { trace } : {}),
  );
  const file = { ...fileOf('g0'), nodes, edges };
  const task = drive(
    window,
    (await window.call('tasks.import', { file, cwd: world.repo, profile: 'toy' })).id,
  );

  const times = {};
  times['cascade (preview)'] = (await time(3, () => task.worker('previewDelete', 'w0'))).median;
  for (const tool of ReadTool.options)
    times[tool] = (await time(100, () => task.read(tool, INPUTS[tool]))).median;
  times['cascade (delete)'] = (await time(1, () => task.remove('w0', 'permanent'))).median;
  await window.quit();
  return times;
}

/** A graph can be deleted only once, so each figure is the median over three graphs. */
async function medianOfThree(shape, size) {
  const runs = [await measure(shape, size), await measure(shape, size), await measure(shape, size)];
  return Object.fromEntries(
    Object.keys(runs[0]).map((what) => [what, summarize(runs.map((times) => times[what])).median]),
  );
}

export default async function () {
  // The first graph warms the engine up.
  await measure('deep', 2000);
  for (const shape of Object.keys(SHAPES)) {
    const [small, large] = [await medianOfThree(shape, 10_000), await medianOfThree(shape, 100_000)];
    for (const what of Object.keys(large))
      compare(
        `${shape}, ${what}, 100,000 nodes`,
        large[what],
        '10,000',
        small[what],
        what.startsWith('cascade') ? 12 : 2,
      );
  }
}

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { edgeOf, fileOf, idsOf, nodeOf, setUp } from './support';

const MAY_LEAD_TO = { w: 'fxo', f: 'wg', x: 'wg', o: 'w', h: 'w', d: 'fw', g: '' };

/** Edges lead from earlier nodes to later ones, or from a digest, so there is no cycle. */
const scenarios = fc.record({
  letters: fc.array(fc.constantFrom(...'wwwwfffxxohdg'), { minLength: 4, maxLength: 16, size: 'max' }),
  coins: fc.array(fc.nat(9), { minLength: 256, maxLength: 256 }),
  density: fc.integer({ min: 2, max: 6 }),
  deletions: fc.array(fc.tuple(fc.nat(), fc.constantFrom('retract', 'permanent')), {
    minLength: 1,
    maxLength: 4,
  }),
});

function graphOf({ letters, coins, density }) {
  const ids = letters.map((letter, index) => `${letter}${index}`);
  const edges = ids.flatMap((from, a) =>
    ids
      .filter((to, b) => (a < b || from[0] === 'd') && MAY_LEAD_TO[from[0]].includes(to[0]))
      .filter((to) => coins[a * 16 + ids.indexOf(to)] < (from[0] === 'd' ? 2 : density))
      .map((to) => edgeOf(from, to)),
  );
  return { ids, edges };
}

/** The rules as the manual words them, with no thought of speed. */
function referenceOf({ ids, edges: all }) {
  const [removed, marks] = [new Set(), new Map()];
  const edges = () => all.filter(({ from, to }) => !removed.has(from) && !removed.has(to));
  const sources = (id, kind) =>
    all.filter((edge) => edge.to === id && edge.kind === kind).map(({ from }) => from);
  const holds = (id) => !removed.has(id) && !marks.has(id);
  const allFell = (some) => some.length > 0 && !some.some(holds);
  const left = (letters) => ids.filter((id) => letters.includes(id[0]) && !removed.has(id));

  function cascade(worker) {
    const added = new Set([worker]);
    const joins = (id) => {
      const incoming = edges().filter(({ to }) => to === id);
      return (
        !added.has(id) &&
        !(id[0] === 'w' && marks.has(id)) &&
        incoming.some(({ kind }) => kind === 'yields' || kind === 'derived_from') &&
        incoming.every(({ from }) => added.has(from))
      );
    };
    for (let next = left('wfx').find(joins); next; next = left('wfx').find(joins)) added.add(next);
    return [...added];
  }

  return {
    workers: () => left('w').filter(holds),
    remove(worker, mode, reason) {
      const gone = mode === 'permanent' ? cascade(worker) : [];
      for (const id of gone) removed.add(id);
      if (mode === 'retract') marks.set(worker, reason);
      for (const id of left('fx').filter(holds)) if (allFell(sources(id, 'yields'))) marks.set(id, reason);
      for (const id of left('d').filter(holds))
        if (all.some(({ from, to }) => from === id && !holds(to))) marks.set(id, reason);
      return gone.sort();
    },
    state: () => ({
      marks: left('wfxohdg').map((id) => [id, marks.get(id)]),
      edges: edges(),
      met: left('g').filter((id) => sources(id, 'proves').some(holds)),
      recheck: left('w').filter((id) => holds(id) && allFell(sources(id, 'derived_from'))),
    }),
  };
}

async function stateOf(task) {
  const [{ nodes, edges }, { goals, recheck }] = [await task.file(), await task.read('graph_overview')];
  return {
    marks: nodes.map(({ id, withdrawn }) => [id, withdrawn?.reason]),
    edges,
    met: goals.items.flatMap(({ id, met }) => (met ? [id] : [])).reverse(),
    recheck: idsOf(recheck).reverse(),
  };
}

describe('the cascade and the marks', () => {
  it('agree with a plain model and with their preview, and survive an export, on random graphs', async () => {
    const { importFile } = await setUp();
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      const graph = graphOf(scenario);
      const task = await importFile({
        ...fileOf('g'),
        nodes: graph.ids.map((id) => nodeOf(id)),
        edges: graph.edges,
      });
      const model = referenceOf(graph);

      for (const [index, [pick, mode]] of scenario.deletions.entries()) {
        const [worker, reason] = [model.workers()[pick % model.workers().length], `reason ${index}`];
        if (!worker) break;
        const [preview, { met }] = [await task.worker('previewDelete', worker), model.state()];
        const { removed } = await task.remove(worker, mode, 'done', reason);
        assert.deepEqual(removed.toSorted(), model.remove(worker, mode, reason));
        const after = model.state();
        assert.deepEqual(await stateOf(task), after);

        const { removes, marks, reopens } = mode === 'retract' ? preview.retract : preview;
        assert.deepEqual(removes, removed);
        assert.deepEqual(
          marks.sort(),
          after.marks.flatMap(([id, why]) => (why === reason ? [id] : [])).sort(),
        );
        assert.deepEqual(reopens.sort(), met.filter((id) => !after.met.includes(id)).sort());
      }
      assert.deepEqual(await stateOf(await importFile(await task.file())), model.state());
    });
    await fc.assert(property, { seed: 20_270_102, numRuns: 150 });
  });
});

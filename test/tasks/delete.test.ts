import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { identify } from '../../src/processes/table';
import { fateOf } from '../../src/protocol/graph';
import { until } from '../support/scratch';
import { t } from '../support/world';
import { idsOf, overviewIn, setUp } from './support';

const MODES = ['retract', 'permanent'];
const PROMISES = {
  withdrawn: ['done', 'blocked', 'exhausted', 'stopped'],
  'cancelled and replanned': ['pending', 'running', 'paused'],
};

/** Every node or hit in a tool's result, by id, with the reason of its mark. */
function marksIn(result, found = {}) {
  if (typeof result !== 'object' || result === null) return found;
  const id = result.id ?? result.workerId;
  if (id) found[id] = result.withdrawn?.reason ?? null;
  if (result.withdrawn) assert.match(result.warning, /Do not rely on it/);
  for (const value of Object.values(result)) marksIn(value, found);
  return found;
}

describe('deleting a worker’s output', () => {
  for (const mode of MODES) {
    for (const [promise, states] of Object.entries(PROMISES)) {
      for (const state of states) {
        it(`${mode}, ${state}: the planner is told what the dialog promised, “${promise}”`, async () => {
          const { load } = await setUp();
          const task = await load('g1 w1>f1', { w1: { state: state === 'running' ? 'stopped' : state } });
          if (state === 'running') await task.worker('rerun', 'w1');

          const preview = await task.worker('previewDelete', 'w1');
          const dialog = t('output.fate', { fate: fateOf(preview.state) });
          await task.remove('w1', mode, state);
          const { offersRound, jobs } = await task.get();
          assert.deepEqual([offersRound, jobs], [true, []]);

          await task.resume();
          const news = /^- The user .* worker w1 .*$/m.exec((await task.next('planner')).prompt)[0];
          for (const words of Object.keys(PROMISES)) {
            assert.equal(dialog.includes(`is ${words}`), words === promise, dialog);
            assert.equal(news.includes(`is ${words}`), words === promise, news);
          }
          assert.match(news, mode === 'retract' ? /retracted.*"Made up"/ : /permanently deleted.*"Made up"/);
        });
      }
    }
  }

  it('marks a retraction in all eight tools, through a digest and for an heir, and nothing else', async () => {
    const { load } = await setUp();
    const task = await load('w1>f1 w1>x1 w1>f2 w2>f2 w2>x2 d1>f1 d1>f2 x1>w3');
    const heir = await load('g9', {}, { inherits: [task.id] });
    const before = await task.read('get_worker_output', { id: 'w2' });
    await task.remove('w1', 'retract');
    assert.deepEqual(await task.read('get_worker_output', { id: 'w2' }), before);

    const reads = [
      ['graph_overview', {}, 'w1 f1 x1 d1'],
      ['list_facts', {}, 'f1'],
      ['list_findings', {}, 'x1'],
      ['node_detail', { id: 'f1' }, 'f1 w1 d1'],
      ['get_worker_output', { id: 'w1' }, 'w1 f1 x1'],
      ['expand_digest', { id: 'd1' }, 'd1 f1'],
      ['get_worker_trace', { id: 'w1' }, 'w1'],
      ['search_all_worker_traces', { query: 'STEP' }, 'w1'],
    ];
    for (const reader of [task, heir]) {
      for (const [tool, input, ids] of reads) {
        const marked = Object.entries(marksIn(await reader.read(tool, input))).filter(([, why]) => why);
        assert.deepEqual(
          marked.sort(),
          ids
            .split(' ')
            .map((id) => [id, 'Made up'])
            .sort(),
          tool,
        );
      }
      assert.deepEqual(idsOf((await reader.read('graph_overview')).recheck), ['w3']);
    }
  });

  it('refuses a blank reason, an inherited worker, and one that is deleted', async () => {
    const { load } = await setUp();
    const task = await load('w1 w2 w3');
    const heir = await load('g9', {}, { inherits: [task.id] });
    await task.remove('w1', 'retract');
    await task.remove('w2', 'permanent');
    for (const mode of MODES) {
      await assert.rejects(task.remove('w3', mode, 'done', ' \n'), { code: 'invalid' });
      await assert.rejects(heir.remove('w3', mode), { code: 'read-only' });
      for (const id of ['w1', 'w2']) await assert.rejects(task.remove(id, mode), { code: 'deleted' });
    }
  });

  it('says why it spares each node, counting an heir’s edges', async () => {
    const { load } = await setUp();
    const task = await load('w1>f1>w2>f2 w1>f3 w4>f3 w1>f4 d1>f4 w1>o1 f1>w5 h1>w5 f1>w6 w1>f5', {
      w6: { state: 'retracted' },
    });
    const heir = await load('w8>f5 f1>w9', { f5: null, f1: null }, { inherits: [task.id] });
    const { removes, spares, marks } = await task.worker('previewDelete', 'w1');
    assert.deepEqual(Object.fromEntries(spares.map(({ id, why }) => [id, why])), {
      ...{ f3: 'shared', f4: 'digest', f5: 'shared', o1: 'origin' },
      ...{ w5: 'otherBasis', w6: 'retracted', w9: 'otherTask' },
    });
    assert.deepEqual(
      [removes, marks],
      [
        ['w1', 'f1', 'w2', 'f2'],
        ['f4', 'd1'],
      ],
    );
    assert.deepEqual((await task.remove('w1', 'permanent')).removed, removes);
    assert.deepEqual(idsOf((await heir.read('graph_overview')).recheck), ['w9']);
    assert.deepEqual((await task.read('search_all_worker_traces', { query: 'w2' })).items, []);

    await heir.remove('w8', 'retract');
    assert.ok((await task.node('f5')).withdrawn);
  });

  it('opens a goal again in a task that was done, offers a round, and takes no withdrawn proof', async () => {
    const { load } = await setUp();
    const task = await load('w1>x1>g1 w2>x2>g1');
    await task.resume();
    await (await task.next('planner')).end();
    await task.reaches('done');
    await task.remove('w1', 'retract');
    assert.equal((await task.get()).state, 'done');
    await task.remove('w2', 'permanent');
    const { state, offersRound, jobs } = await task.get();
    assert.deepEqual([state, offersRound, jobs, (await task.node('g1')).met], ['paused', true, [], false]);

    await task.resume();
    const planner = await task.next('planner');
    await assert.rejects(planner.call('prove_goal', { goal: 'g1', proofs: ['x1'] }), /Made up/);
    await assert.rejects(planner.call('add_intent', { text: 'Go', derivedFrom: ['x1'] }), /Made up/);
  });

  it('never drops in silence the intent that checks a proof again', async () => {
    const { load } = await setUp();
    const task = await load('w1>x1>w2>x2>g1');
    await task.remove('w1', 'retract');
    await task.resume();
    const planner = await task.next('planner');
    assert.deepEqual(idsOf(overviewIn(planner).recheck), ['w2']);

    await assert.rejects(planner.call('add_intent', { text: 'Check x2' }), /add_subgoal/);
    await planner.call('add_subgoal', { text: 'x2 holds without x1', parent: 'g1' });
    await planner.call('add_intent', { text: 'Check x2' });
    await planner.end();
    assert.match((await task.next('worker')).prompt, /Check x2/);
  });

  it('marks each step that the API lists of a retracted worker’s trace', async () => {
    const task = await (await setUp()).load('w1>x1 w2>x2');
    await task.remove('w1', 'retract');
    const markIn = async (id) => (await task.worker('trace', id)).items[0].withdrawn?.reason;
    assert.deepEqual([await markIn('w1'), await markIn('w2')], ['Made up', undefined]);
  });

  it('replaces a round that began without the mark, even if that was the last allowed', async () => {
    const { load } = await setUp();
    const task = await load('g1 w1>x1', {}, { limits: { rounds: 1 } });
    await task.resume();
    const stale = await task.next('planner');
    await task.remove('w1', 'retract');
    const fresh = await task.next('planner');
    assert.equal((await stale.job()).state, 'cancelled');
    assert.equal(overviewIn(fresh).findings.items[0].withdrawn.reason, 'Made up');
  });

  it('leaves a running worker untouched if it refuses, and otherwise ends it first', async () => {
    const { load } = await setUp();
    const task = await load('w1', { w1: { state: 'stopped' } });
    await task.worker('rerun', 'w1');
    const worker = await task.next('worker');
    await assert.rejects(task.remove('w1', 'permanent', 'stopped'), { code: 'conflict' });
    const fact = await worker.call('record_fact', { text: 'Still here' });

    const { pid } = await until(() => worker.job().then((job) => job.pid && job));
    assert.deepEqual((await task.remove('w1', 'permanent', 'running')).removed, ['w1', fact.id]);
    assert.deepEqual([await identify(pid), existsSync(worker.home)], [undefined, false]);
    await assert.rejects(worker.job(), { code: 'not-found' });
  });
});

import assert from 'node:assert/strict';
import { identify } from '../../src/processes/table';
import { haveSettled } from '../../src/tasks/events';
import { claudeRig } from '../providers/claude/rig';
import { setUp as setUpCli } from '../providers/conformance/setup';
import { until } from '../support/scratch';
import { drive, idsOf, overviewIn, setUp } from './support';

const pending = { state: 'pending', trace: [] };

describe('a task', () => {
  it('is planned, worked on within its cap, and proved, once across two windows and a reload', async () => {
    const { world, window, create } = await setUp();
    const second = await world.openWindow();
    const { id } = await create({ facts: ['It takes 9 s'], limits: { workers: 2 } });
    let task = drive(second, id);

    const planner = await task.next('planner');
    const { goals, facts } = overviewIn(planner);
    assert.equal(facts.items[0].text, 'It takes 9 s');
    assert.ok(!(await planner.names()).includes('record_fact'));
    await assert.rejects(planner.call('add_intent', { text: 'Sneak', profile: 'toy' }), /only puppet/);
    const workers = [];
    for (const text of ['One', 'Two', 'Three'])
      workers.push((await planner.call('add_intent', { text, derivedFrom: idsOf(facts) })).id);
    await planner.end();

    const [one, two] = [await task.next('worker', workers[0]), await task.next('worker', workers[1])];
    assert.equal((await task.worker('get', workers[2])).state, 'pending');
    await task.worker('stop', workers[2]);
    const finding = await one.call('record_finding', { text: 'No index' });
    await two.call('confirm', finding);
    await assert.rejects(two.call('confirm', { id: facts.items[0].id }), /cycle/);
    await two.call('report_blocked', { reason: 'No access' });
    one.order({ say: 'Reading the schema' });
    await until(async () => (await task.worker('trace', workers[0])).items.length === 1);
    const waiting = await task.next('planner');

    await second.quit();
    task = drive(
      await world.reload(window, async () => {
        one.order({ say: 'Found it', exit: 0 });
        two.order({ exit: 0 });
      }),
      id,
    );
    await task.workerIs(workers[0], 'done');
    await task.workerIs(workers[1], 'blocked');
    waiting.order({ exit: 0 });
    await until(async () => (await task.get()).rounds === 3);
    const last = await task.next('planner');
    assert.match(last.prompt, new RegExp(`${workers[0]} is done`));
    await last.call('prove_goal', { goal: goals.items[0].id, proofs: [finding.id] });
    await last.end();

    assert.equal((await task.reaches('done')).rounds, 3);
    assert.equal((await task.worker('get', workers[1])).blockedReason, 'No access');
    const trace = await task.read('get_worker_trace', { id: workers[0] });
    assert.deepEqual(trace.items, [{ text: 'Reading the schema' }, { text: 'Found it' }]);
  });

  it('gathers events into one round at a time, and stalls at its cap of rounds', async () => {
    const { create } = await setUp();
    const task = await create({ limits: { rounds: 2 } });
    const first = await task.next('planner');
    await task.hint('Try the cache');
    await task.hint('Try the database');
    await first.end();

    const second = await task.next('planner');
    assert.match(second.prompt, /triggered this round:\n- .*cache"\n- .*database"\n\n/);
    await task.hint();
    await second.end();
    const { stall, rounds, offersRound } = await task.reaches('stalled');
    assert.deepEqual([stall, rounds, offersRound], ['rounds', 2, true]);
  });

  it('waits for a quiet second before a round, but never longer than ten', () => {
    const isDue = (times, now) =>
      haveSettled(
        times.map((at) => ({ at })),
        now,
      );
    assert.deepEqual(
      [isDue([0, 900], 1500), isDue([0, 900], 1900), isDue([0, 9900], 10_000)],
      [false, true, true],
    );
  });

  it('keeps the events of a round that fails, and waits for the user', async () => {
    const { create } = await setUp();
    const task = await create();
    await (await task.next('planner')).end('', 3);
    assert.match((await task.reaches('stalled')).error, /exit 3/);

    await task.resume();
    const again = await task.next('planner');
    assert.match(again.prompt, /just been created/);
    await again.end();
    assert.equal((await task.reaches('stalled')).stall, 'idle');
  });

  it('ends a worker that is out of time, and a task that is', async () => {
    const { load } = await setUp();
    const short = await load('g1 w1', { w1: pending }, { limits: { jobMinutes: 0.01 } });
    const brief = await load('g1 w1', { w1: pending }, { limits: { minutes: 0.02 } });
    await Promise.all([short.resume(), brief.resume()]);
    await short.workerIs('w1', 'exhausted');
    assert.equal((await brief.reaches('stalled')).stall, 'time');
    await brief.workerIs('w1', 'paused');
  });

  it('pauses its workers, and resumes all but those that were paused by name', async () => {
    const { load } = await setUp();
    const task = await load('g1 w1 w2', { w1: pending, w2: { state: 'running' } });
    assert.equal((await task.worker('get', 'w2')).state, 'paused');
    await task.resume();
    const [one] = [await task.next('worker', 'w1'), await task.next('worker', 'w2')];
    const { pid } = await until(() => one.job().then((job) => job.pid && job));

    assert.equal((await task.worker('pause', 'w2')).state, 'paused');
    assert.deepEqual((await task.pause()).jobs, []);
    assert.equal(await identify(pid), undefined);
    await task.resume();
    assert.match((await task.next('worker', 'w1')).prompt, /An earlier run/);
    assert.equal((await task.worker('get', 'w2')).state, 'paused');
  });

  it('lets nothing spend past its caps by another door', async () => {
    const { window, load } = await setUp();
    const stopped = { state: 'stopped' };
    const task = await load('g1 w1 w2 w3', { w1: stopped, w2: stopped }, { limits: { workers: 1 } });
    const { jobId } = await task.worker('rerun', 'w1');
    await assert.rejects(task.worker('rerun', 'w2'), { code: 'blocked' });
    await assert.rejects(task.worker('rerun', 'w3'), { code: 'conflict' });
    await assert.rejects(window.call('jobs.send', { id: jobId, text: 'More' }), { code: 'invalid' });
    await assert.rejects(window.call('graph.addIntent', { text: 'More' }), { code: 'invalid' });

    await task.resume();
    const planner = await task.next('planner');
    for (let count = 0; count < 40; count += 1) await planner.call('add_intent', { text: 'More' });
    await assert.rejects(planner.call('add_intent', { text: 'More' }), /40 times/);
  });

  it('gives a worktree and a review only to a worker that changes files', async () => {
    const { world, create } = await setUp();
    const task = await create();
    const planner = await task.next('planner');
    const intents = [true, false].map((changesFiles) =>
      planner.call('add_intent', { text: 'Go', changesFiles }),
    );
    const jobs = [];
    for (const { id } of await Promise.all(intents)) {
      const worker = await task.next('worker', id);
      await worker.end();
      jobs.push(await worker.job());
    }
    assert.deepEqual(
      jobs.map(({ state, cwd }) => [state, cwd === world.repo]),
      [
        ['review', false],
        ['completed', true],
      ],
    );
  });

  it('keeps a side conversation with its worker', async () => {
    const { load } = await setUp();
    const task = await load('w1>f1');
    await task.worker('ask', 'w1', { text: 'Why?' });
    const side = await task.next('side');
    assert.equal((await side.names()).length, 8);
    await side.end('Because.');

    await task.worker('ask', 'w1', { text: 'Sure?' });
    const again = await task.next('side');
    assert.match(again.prompt, /Why\?[\s\S]*Because\.[\s\S]*Sure\?/);
    await again.end('', 1);
    const { items } = await task.worker('conversation', 'w1');
    assert.deepEqual(
      items.map(({ role }) => role),
      ['question', 'answer', 'question', 'failure'],
    );
  });

  it('asks for a worker’s approval by name, and keeps its tokens once it is deleted', async () => {
    const { window, model, world } = await setUpCli(claudeRig);
    const intent = JSON.stringify({ text: 'Make a file' });
    model.addRule(({ prompt }) =>
      prompt.includes('round 1;') ? `[[call add_intent ${intent}]]` : undefined,
    );
    model.addRule(({ prompt }) => (prompt.startsWith('Make a file') ? '[[run touch made.txt]]' : undefined));
    const input = {
      title: 'Checkout',
      goal: 'Why?',
      cwd: world.repo,
      profile: 'claude',
      limits: { rounds: 1 },
    };
    const task = drive(window, (await window.call('tasks.create', input)).id);

    const need = await until(async () => (await window.needs('approval'))[0], task.get);
    assert.equal(need.agentName, 'Checkout · w2');
    await window.call('approvals.answer', { id: need.id, allow: false });
    const { usage } = await task.reaches('stalled');
    assert.equal(usage.output, 40);
    await task.remove('w2', 'permanent');
    assert.deepEqual((await task.get()).usage, usage);
  });
});

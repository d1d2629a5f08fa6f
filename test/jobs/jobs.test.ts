import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { endFamily } from '../../src/processes/family';
import { identify } from '../../src/processes/table';
import { commit, read, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start();
  return {
    ...{ ...world, window, agent },
    startJob: (prompt, more = {}) => window.call('jobs.create', { agentId: agent.id, prompt, ...more }),
    /** A command that waits until `open` is called. */
    gate: `until [ -e ${world.folder}/open ]; do sleep 0.02; done`,
    open: () => write(world.folder, { open: '' }),
  };
}

describe('a job', () => {
  it('runs in its own worktree from its agent’s commit, is recorded, and its agent hears the outcome', async () => {
    const { window, agent, startJob } = await setUp();
    commit(agent.cwd, { 'mine.txt': 'from the agent' });
    const queued = await startJob('cat mine.txt; echo new > made.txt');
    assert.equal(queued.state, 'queued');

    const job = await window.jobIn(queued, 'review');
    assert.deepEqual(
      [job.reply, job.pid, existsSync(join(agent.cwd, 'made.txt'))],
      ['from the agent', null, false],
    );
    await window.call('agents.update', { id: agent.id, branch: 'renamed' });
    assert.deepEqual((await window.call('jobs.changes', { id: job.id })).changes, [
      { path: 'made.txt', status: 'added' },
    ]);
    await until(() => toySaw(agent, 'prompt')[0]?.endsWith('from the agent'));
    assert.equal((await window.needs('job')).length, 1);

    assert.equal((await window.call('jobs.complete', { id: job.id })).state, 'completed');
    assert.equal(read(job.worktree.path, 'made.txt'), 'new\n');
    const { items } = await window.call('jobs.history', { id: job.id });
    assert.deepEqual(
      items.map(({ state }) => state),
      [null, 'starting', 'running', 'review', 'completed'],
    );
    await assert.rejects(window.call('jobs.stop', { id: job.id }), { code: 'conflict' });
  });

  it('fails with its exit code and its error output, or with the reason that it could not start', async () => {
    const { window, startJob, profiles } = await setUp();
    assert.equal(
      (await window.jobIn(await startJob('echo Broken >&2; exit 3'), 'failed')).error,
      'exit 3: Broken',
    );
    profiles.missing = { command: 'no-such-cli' };
    assert.match(
      (await window.jobIn(await startJob('true', { profile: 'missing' }), 'failed')).error,
      /no-such-cli/,
    );
  });

  it('waits for room, counted across windows, and is launched once', async () => {
    const { window, agent, startJob, openWindow, limits, gate, open } = await setUp();
    limits.jobs = 2;
    await openWindow();
    const jobs = [];
    for (const name of ['a', 'b', 'c', 'd']) jobs.push(await startJob(`${gate} # ${name}`));
    for (const job of jobs.slice(0, 2)) await window.jobIn(job, 'running');

    const { items } = await window.call('jobs.list', { agentId: agent.id });
    assert.deepEqual(
      items.map(({ state }) => state),
      ['running', 'running', 'queued', 'queued'],
    );
    assert.equal((await window.call('jobs.stop', { id: jobs[3].id })).state, 'cancelled');
    open();
    for (const job of jobs.slice(0, 3)) await window.jobIn(job, 'review');
    assert.deepEqual(
      toySaw(agent, 'job')
        .map((prompt) => prompt.at(-1))
        .sort(),
      ['a', 'b', 'c'],
    );
  });

  it('survives a reload, and its exit code is known though no window saw it', async () => {
    const { window, startJob, reload, gate, open } = await setUp();
    const job = await window.jobIn(await startJob(`${gate}; exit 7`), 'running');
    const next = await reload(window, async () => {
      open();
      await until(async () => !(await identify(job.pid)));
    });
    assert.equal((await next.jobIn(job, 'failed')).error, 'exit 7');
  });

  it('is uncertain when nobody saw it end, and is launched again only by further input', async () => {
    const { window, agent, startJob, reload, gate, open } = await setUp();
    const job = await window.jobIn(await startJob(gate), 'running');
    await until(() => toySaw(agent, 'job').length === 1);
    const next = await reload(window, async () => {
      const runner = Number(read(`/proc/${job.pid}/stat`).split(') ')[1].split(' ')[1]);
      process.kill(runner, 'SIGKILL');
      await endFamily({ id: job.id, root: undefined });
    });

    await next.jobIn(job, 'uncertain');
    await until(() => toySaw(agent, 'prompt')[0]?.includes('nobody saw'));
    assert.equal(toySaw(agent, 'job').length, 1);

    open();
    await next.call('jobs.send', { id: job.id, text: 'echo again' });
    assert.equal((await next.jobIn(job, 'review')).reply, 'again');
  });

  it('is cancelled only once its processes are gone, and cannot be completed while one lives', async () => {
    const { window, startJob } = await setUp();
    const job = await window.jobIn(
      await startJob('trap "" TERM; setsid sleep 600 >/dev/null 2>&1 & echo $!'),
      'review',
    );
    await assert.rejects(window.call('jobs.complete', { id: job.id }), { code: 'blocked' });

    const stopping = window.call('jobs.stop', { id: job.id });
    const meanwhile = await until(() =>
      window.call('jobs.get', { id: job.id }).then((each) => each.stopRequested && each),
    );
    assert.equal(meanwhile.state, 'review');
    assert.equal((await stopping).state, 'cancelled');
    assert.equal(await identify(Number(job.reply)), undefined);
  });

  it('takes input while it runs, and gets it next', async () => {
    const { window, startJob, gate, open } = await setUp();
    const job = await window.jobIn(await startJob(`${gate}; echo first`), 'running');
    await window.call('jobs.send', { id: job.id, text: 'echo second' });
    open();
    assert.equal((await window.jobIn(job, 'review')).reply, 'second');
  });

  it('is started and checked through tools by its own agent only, and its token dies with it', async () => {
    const { window, agent, gate, open } = await setUp();
    const [own, others] = [await toolsOf(agent), await toolsOf(await window.start({ name: 'Other' }))];
    const job = await own.call('start_job', { prompt: `${gate}; echo Report` });
    await assert.rejects(others.call('check_jobs', { id: job.id }), /not found/);
    assert.deepEqual((await others.call('check_jobs')).jobs, []);

    const [url, token] = await until(() => toySaw(agent, 'jobAccess')[0]);
    const orders = () => fetch(`${url}/orders`, { headers: { authorization: `Bearer ${token}` } });
    assert.equal((await orders()).status, 200);
    open();
    await window.jobIn(job, 'review');
    assert.equal((await own.call('check_jobs', { id: job.id })).report, 'Report');
    assert.equal((await orders()).status, 401);
  });
});

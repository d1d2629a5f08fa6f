// Times everyday actions through each door: the API, an agent's tools and the view.
import { once } from 'node:events';
import { watch } from 'node:fs';
import { write } from '../test/support/scratch';
import { toolsOf } from '../test/support/tools';
import { inHost, settle } from './editor';
import { summarize, time, timeOnce, upTo } from './measure';
import { sentence } from './seed';

const ROUNDS = 15;
const SLOW_ROUNDS = 5;

/** The median time of an action inside the host, over these inputs. */
export async function timeCall(window, name, inputs) {
  const samples = await inHost(
    window,
    async ({ muster }, call) => {
      const times = [];
      for (const input of call.inputs) {
        await new Promise(setImmediate);
        const started = performance.now();
        await muster.exports.call(call.name, input);
        times.push(performance.now() - started);
      }
      return times;
    },
    { name, inputs },
  );
  return summarize(samples).median;
}

async function byApi({ window, repo }, { id }) {
  const own = () => ({ agentId: id });
  const inputs = {
    'agents.get': () => ({ id }),
    'agents.roster': () => ({ scope: 'window' }),
    'agents.propose': () => ({ cwd: repo }),
    'agents.update': () => ({ id, name: sentence(2) }),
    'agents.previewDelete': () => ({ id }),
    'needs.get': () => ({}),
    'approvals.list': () => ({}),
    'collisions.list': () => ({}),
    'tasks.list': () => ({}),
    'worktrees.list': () => ({}),
    'soul.update': (revision) => ({ ...own(), revision, text: sentence(50) }),
    'automations.create': () => ({ ...own(), prompt: sentence(9), schedule: { cron: '0 0 1 7 *' } }),
  };
  for (const name of [
    ...['turns.list', 'jobs.list', 'delegations.list', 'files.list', 'checkpoints.list', 'automations.list'],
    ...['soul.history', 'memory.get', 'datasets.list', 'worktrees.get', 'worktrees.review'],
  ]) {
    inputs[name] = own;
  }

  const times = {};
  const { revision } = await window.call('soul.get', own());
  for (const [name, input] of Object.entries(inputs)) {
    times[name] = await timeCall(
      window,
      name,
      upTo(ROUNDS).map((round) => input(revision + round)),
    );
  }
  return times;
}

/** The steps of an agent's life, each of which needs the one before. */
async function lifeSteps({ window, repo }) {
  const samples = {};
  async function step(name, input) {
    let result: { id: string };
    const ms = await timeOnce(async () => {
      result = await window.call(name, input);
    });
    samples[name] = [...(samples[name] ?? []), ms];
    return result;
  }

  for (const round of upTo(SLOW_ROUNDS)) {
    const name = `Passing ${round}`;
    const { id } = await step('agents.create', { name, profile: 'toy', cwd: repo });
    const agent = await window.reach({ id }, { status: 'idle' });
    await window.ask(agent, sentence(9));
    const { items } = await window.call('checkpoints.list', { agentId: id });
    await step('checkpoints.restore', { id: items[0].id });
    write(agent.cwd, { [`${id}.txt`]: sentence(40) });
    await step('worktrees.merge', { agentId: id });
    await step('agents.close', { id });
    await step('agents.reopen', { id });
    await step('agents.delete', { id, name });
  }
  return Object.fromEntries(Object.entries(samples).map(([name, each]) => [name, summarize(each).median]));
}

async function byTool({ window }, sender, receiver) {
  const tools = await toolsOf(sender);
  const inputs = {
    list_colleagues: () => ({}),
    read_inbox: () => ({}),
    read_soul: () => ({}),
    remember: () => ({ note: sentence(9) }),
    check_jobs: () => ({}),
    list_routines: () => ({}),
    write_rows: () => ({
      name: 'Sales',
      columns: [{ name: 'item', type: 'text' }],
      rows: [{ item: sentence(1) }],
    }),
    read_rows: () => ({ name: 'Sales' }),
    check_worktree: () => ({}),
  };
  const times = {};
  for (const [name, input] of Object.entries(inputs)) {
    times[`the tool ${name}`] = (await time(ROUNDS, () => tools.call(name, input()))).median;
  }

  // The toy CLI writes down each prompt as it arrives.
  const arrivals = watch(receiver.home);
  const deliveries = [];
  for (const _ of upTo(SLOW_ROUNDS)) {
    const send = () => tools.call('send_message', { to: receiver.name, text: sentence(12) });
    deliveries.push(await timeOnce(() => Promise.all([once(arrivals, 'change'), send()])));
    await settle(window);
  }
  arrivals.close();
  return { ...times, 'the tool send_message, until the other CLI has it': summarize(deliveries).median };
}

async function byView({ window }, { id }) {
  const pages = { openAgent: '[role=tabpanel]', showWorktrees: 'h1' };
  const times = {};
  for (const [command, drawn] of Object.entries(pages)) {
    const samples = [];
    for (const _ of upTo(SLOW_ROUNDS)) {
      await window.probe('command', `muster.${command}`, { agentIds: [id] });
      samples.push(await timeOnce(() => window.view.locator(drawn).first().waitFor()));
      await window.closePages();
    }
    times[`the page of ${command}`] = summarize(samples).median;
  }
  return times;
}

export async function timeActions(editor) {
  const { window } = editor;
  const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
  await window.ask(ada, sentence(9));
  await settle(window);
  return {
    ...(await byApi(editor, ada)),
    ...(await byTool(editor, ada, bo)),
    ...(await byView(editor, ada)),
    ...(await lifeSteps(editor)),
  };
}

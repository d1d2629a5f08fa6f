import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/scratch';
import { createWorld } from '../support/world';
import { ALWAYS, AT_REST, stateOf, twinsIn } from './lifecycle/invariants';
import { OPERATIONS } from './lifecycle/operations';
import { watchStore } from './lifecycle/orphans';
import { openMortalWindow, WINDOW_DIED } from './lifecycle/windows';
import { seed, sized } from './size';

const [LIVES, ROUNDS] = sized([1, 40], [12, 60]);
const WEIGHTED = Object.entries(OPERATIONS).flatMap(([name, { weight }]) => Array(weight).fill(name));

function seeded(key) {
  let draws = 0;
  const next = () => createHash('sha256').update(`${key} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return { chance: (odds) => next() < odds, pick: (items) => items[Math.floor(next() * items.length)] };
}

/** One operation, or several that overlap, each in either window. */
function planRound(context) {
  const { random } = context;
  const round = [];
  for (
    let size = random.pick([1, 1, 2, 3, 4]);
    round.length < size || round.every(({ loss }) => loss?.steps);
  ) {
    const name = random.pick(WEIGHTED);
    const planned = OPERATIONS[name].plan(context);
    if (planned)
      round.push({ name, at: random.pick([0, 1]), delayMs: random.pick([0, 0, 5, 20, 80]), ...planned });
  }
  // A window that is to die some steps into an operation needs one.
  const doomed = round.find(({ loss }) => loss?.steps);
  const victim = round.find(({ loss }) => !loss);
  if (doomed && victim) victim.at = doomed.at;
  return round.sort((a, b) => Number(b === doomed) - Number(a === doomed));
}

async function perform({ windows }, operation) {
  const { at, delayMs, loss, run } = operation;
  if (loss?.steps) return windows[at].dieAt(loss.steps).catch(() => {});
  await sleep(delayMs);
  if (loss) return windows[at].kill();
  operation.error = await run(windows[at]).then(
    () => undefined,
    (error) => error,
  );
}

async function replaceLostWindows({ world, windows, open }, round) {
  const losses = new Map(round.filter(({ loss }) => loss).map(({ at, loss }) => [at, loss]));
  await Promise.all(
    [...losses].map(async ([at, { terminalsReturn }]) => {
      const lost = windows[at];
      // Its step may be one that comes after the answer, such as a prompt's delivery.
      await Promise.race([lost.died, sleep(150)]);
      await lost.kill();
      const returning = terminalsReturn ? world.pty.pids().filter(lost.terminals.has) : [];
      windows[at] = open(returning);
      await Promise.all([windows[at].ready, ...lost.terminalsAsked]);
    }),
  );
}

function checkAnswers(round) {
  for (const { name, agent, error, refusals = [], races = [] } of round) {
    const isGone = agent?.state === 'deleted';
    const allowed = isGone ? ['deleted'] : [...refusals];
    if (round.length > 1) allowed.push(...races);
    if (round.some(({ loss }) => loss)) allowed.push(WINDOW_DIED);
    if (round.some((other) => other.name === 'delete')) allowed.push('deleted');
    if (error) assert.ok(allowed.includes(error.code), `${name} failed: ${error.stack}`);
    else assert.ok(!isGone || name === 'delete', `deleted owns nothing: ${name} was accepted`);
  }
}

/** Alone, an operation has one outcome. Of several, any may have been the last, and a lost window cuts steps short. */
function allowedStates(round, agent) {
  if (agent.state === 'deleted') return ['deleted'];
  const leadsOf = ({ leads = [] }) => leads.filter(([each]) => each === agent).map(([, state]) => state);
  const done = round.filter(({ error }) => !error).flatMap(leadsOf);
  if (done.includes('deleted')) return ['deleted'];

  const allowed = done.length > 0 ? done : [agent.state];
  if (round.some(({ loss }) => loss)) allowed.push(agent.state, ...round.flatMap(leadsOf), 'restorable');
  // A deletion that loses a race after it has ended the CLI leaves the agent restorable.
  if (round.length > 1 && round.flatMap(leadsOf).includes('deleted')) allowed.push('restorable');
  if (round.some(({ mayRevive }) => mayRevive) && allowed.includes('restorable')) allowed.push('active');
  return allowed;
}

async function comeToRest(context, round) {
  const { model, store } = context;
  let failure;
  async function isAtRest() {
    await store.refresh();
    for (const check of ALWAYS) check(context);
    const before = model.agents.map((agent) => stateOf(store, agent));
    try {
      for (const check of AT_REST) await check(context);
      await store.refresh();
      for (const [at, agent] of model.agents.entries()) {
        const [state, allowed] = [stateOf(store, agent), allowedStates(round, agent)];
        assert.ok(
          state === before[at] && allowed.includes(state),
          `one state: ${agent.name} is ${state}, not ${allowed}`,
        );
      }
      return true;
    } catch (error) {
      failure = error;
      return false;
    }
  }
  await until(isAtRest, () => failure.stack);
  for (const check of ALWAYS) check(context);
  for (const agent of model.agents) agent.state = stateOf(store, agent);
}

async function playRound(context, history) {
  const round = planRound(context);
  await Promise.all(round.map((operation) => perform(context, operation)));
  await replaceLostWindows(context, round);
  history.push(round.map(describeOperation).join(' | '));

  assert.deepEqual(context.world.errors, []);
  checkAnswers(round);
  await comeToRest(context, round);
  assert.deepEqual(context.world.errors, []);
}

const describeOperation = ({ name, agent, at, delayMs, loss, error }) =>
  [
    name,
    agent?.name,
    loss && JSON.stringify(loss),
    `in ${at} +${delayMs}ms`,
    error && `-> ${error.key ?? error.code}`,
  ]
    .filter(Boolean)
    .join(' ');

describe('the whole lifecycle, at random over two windows', () => {
  for (let life = 0; life < LIVES; life += 1) {
    it(`keeps its promises for ${ROUNDS} rounds (seed ${seed}, life ${life})`, async () => {
      const world = createWorld();
      const random = seeded(`${seed} ${life}`);
      world.worktrees.spare = life % 2 === 1;
      const model = { agents: [], prompts: [], files: [], commits: [], started: [] };
      // A second process can only appear when one is started, so that is when to look.
      function onStart(home, process) {
        model.started.push({ home, process });
        world.errors.push(...twinsIn(model));
      }
      const open = (returning) => openMortalWindow(world, { returning, onStart });
      const windows = [open(), open()];
      await Promise.all(windows.map(({ ready }) => ready));

      let words = 0;
      const context = {
        world,
        windows,
        open,
        model,
        random,
        store: await watchStore(world),
        word: () => `word-${++words}-`,
      };
      const history = [];
      try {
        for (let round = 0; round < ROUNDS; round += 1) await playRound(context, history);
      } catch (error) {
        error.message += `\nafter round ${history.length}:\n${history.slice(-6).join('\n')}`;
        throw error;
      }
    });
  }
});

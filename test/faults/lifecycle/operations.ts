import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { liveRunOf } from '../../../src/records/runs';
import { commit, until, write } from '../../support/scratch';

const MOST_AGENTS = 4;
const isLiving = ({ state }) => state !== 'deleted';

/**
 * What a user can do. `plan` picks its subjects from the model, or nothing if there are none, and returns:
 * `run`; `leads`, the state in which it puts each agent; and `refusals`, the errors that are right answers.
 * `alone`, the model predicts the outcome exactly.
 */
export const OPERATIONS = {
  create: {
    weight: 3,
    plan({ model, world, random, word }) {
      if (model.agents.filter(isLiving).length >= MOST_AGENTS) return undefined;
      const agent = { id: randomUUID(), name: `A${model.agents.length}`, state: 'absent' };
      const [prompt, isolate] = [word(), random.chance(0.85)];
      model.agents.push(agent);
      return {
        leads: [[agent, 'active']],
        async run(window) {
          // Whether or not it is answered, a creation that was recorded has its prompt.
          model.prompts.push({ agent, text: prompt });
          const { id, name } = agent;
          await window.call('agents.create', { id, name, prompt, isolate, cwd: world.repo, profile: 'toy' });
        },
      };
    },
  },

  send: {
    weight: 6,
    plan: on(({ model, random, word }, agent) => {
      const [text, steer] = [random.chance(0.3) ? 'hang' : word(), random.chance(0.2)];
      return {
        async run(window) {
          const { id } = await window.send(agent, text, { steer: steer && text !== 'hang' });
          model.prompts.push({ agent, text, id });
        },
      };
    }),
  },

  stop: {
    weight: 3,
    plan({ store, random }) {
      const turn = random.pick(store.read.all('SELECT id FROM turns WHERE endedAt IS NULL ORDER BY seq'));
      return turn && { races: ['not-found'], run: (window) => window.call('turns.stop', turn) };
    },
  },

  delegate: {
    weight: 3,
    plan: on(({ model, random, word }, from) => {
      const to = random.pick(model.agents.filter((each) => each !== from && isKnown(each) && isLiving(each)));
      const text = word();
      return (
        to && {
          refusals: ['invalid'],
          races: ['conflict'],
          async run(window) {
            const { turnId } = await window.call('delegations.create', { from: from.id, to: to.id, text });
            model.prompts.push({ agent: to, text, id: turnId, from });
          },
        }
      );
    }),
  },

  close: {
    weight: 2,
    plan: on((_, agent) => ({ leads: [[agent, 'archived']], run: (window) => window.close(agent) })),
  },

  trash: {
    weight: 1,
    plan: onRunning(({ windows, store }, agent, run) => ({
      leads: [[agent, 'archived']],
      async run() {
        const window = windows.find(({ terminals }) => terminals.has(run.pid));
        window?.terminals.trash(run.pid);
        await until(() => !window?.alive || liveRunOf(store.read, agent.id)?.id !== run.id);
      },
    })),
  },

  kill: {
    weight: 2,
    plan: onRunning((_, agent, { pid }) => ({
      leads: [[agent, 'restorable']],
      races: ['ESRCH'],
      run: async () => process.kill(pid, 'SIGKILL'),
    })),
  },

  reopen: {
    weight: 5,
    plan: on((_, agent) => ({ leads: [[agent, 'active']], run: (window) => window.reopen(agent) })),
  },

  restore: {
    weight: 2,
    plan: ({ model }) => ({
      leads: model.agents.filter(({ state }) => state === 'restorable').map((agent) => [agent, 'active']),
      mayRevive: true,
      run: (window) => window.call('agents.restoreTeam', {}),
    }),
  },

  isolate: {
    weight: 1,
    plan: on((_, agent) => ({
      leads: [[agent, agent.state]],
      refusals: ['conflict', 'blocked'],
      run: (window) => window.call('agents.isolate', { id: agent.id }),
    })),
  },

  delete: {
    weight: 2,
    plan: on((_, agent) => ({
      leads: [[agent, 'deleted']],
      refusals: ['blocked'],
      run: (window) => window.call('agents.delete', { id: agent.id, name: agent.name }),
    })),
  },

  /** As its CLI would, so only while that runs, and before anything else in the round begins. */
  work: {
    weight: 2,
    plan: onRunning(({ model, store, random, word }, agent) => {
      const sql = 'SELECT path FROM worktrees JOIN agents ON worktreeId = worktrees.id WHERE agents.id = ?';
      const { path } = store.read.get(sql, agent.id) ?? {};
      if (!path || !existsSync(path)) return undefined;

      const [text, kind] = [word(), random.pick(['draft', 'ignored', 'commit'])];
      const file = kind === 'ignored' ? `${text}/.env` : text;
      if (kind === 'commit') model.commits.push(commit(path, { [file]: text }));
      else write(path, { [file]: text });
      model.files.push({ path, file, text });
      return { run: async () => {} };
    }),
  },

  /** The window dies now, or some steps into what it is doing. Its terminals return to the next one, or do not. */
  loseWindow: {
    weight: 3,
    plan({ random }) {
      const [steps, terminalsReturn] = [random.pick([0, 1, 1, 2, 3, 4, 6, 9]), random.chance(0.75)];
      return { loss: { steps, terminalsReturn }, run: async () => {} };
    },
  },
};

const isKnown = ({ state }) => state !== 'absent';

/** An operation on any agent, and now and then on one that has been deleted. */
function on(plan) {
  return (context) => {
    const { model, random } = context;
    const known = model.agents.filter(isKnown);
    const agent = random.pick(random.chance(0.1) ? known : known.filter(isLiving));
    const planned = agent && plan(context, agent);
    return planned && { agent, ...planned };
  };
}

function onRunning(plan) {
  return (context) => {
    const agent = context.random.pick(context.model.agents.filter(({ state }) => state === 'active'));
    const planned = agent && plan(context, agent, liveRunOf(context.store.read, agent.id));
    return planned && { agent, ...planned };
  };
}

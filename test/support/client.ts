import { until } from './scratch';

const isSettled = (turn) => !['queued', 'running', 'steering'].includes(turn.state);

/** Shorthands over the public API, wherever it runs. `explain` adds to the message of a wait that fails. */
export function clientOf(call, explain = (_agent) => '') {
  const get = ({ id }) => call('agents.get', { id });
  const turns = async ({ id }) => (await call('turns.list', { agentId: id, limit: 1000 })).items;

  const describe = (agent) => async () => {
    const latest = await get(agent);
    return `${JSON.stringify({ ...latest, turns: await turns(agent) }, undefined, 1)}\n${explain(latest)}`;
  };

  /** Waits until the agent has these fields, and returns it. */
  const reach = (agent, fields) =>
    until(async () => {
      const latest = await get(agent);
      return Object.entries(fields).every(([key, value]) => latest[key] === value) && latest;
    }, describe(agent));

  const turnWhere = (agent, test) => until(async () => (await turns(agent)).find(test), describe(agent));
  const send = ({ id }, text, more = {}) => call('turns.send', { agentId: id, text, ...more });
  const settled = ({ id, agentId }) =>
    turnWhere({ id: agentId }, (turn) => turn.id === id && isSettled(turn));

  return {
    ...{ call, get, turns, reach, turnWhere, send, settled },
    until: (agent, probe) => until(probe, describe(agent)),
    needs: (kind) => call('needs.get', {}).then((needs) => needs.filter((need) => need.kind === kind)),
    jobIn: ({ id }, state) =>
      until(
        () => call('jobs.get', { id }).then((job) => job.state === state && job),
        async () => [await call('jobs.get', { id }), await call('jobs.log', { id })],
      ),
    close: ({ id }) => call('agents.close', { id }),
    reopen: ({ id }, more = {}) => call('agents.reopen', { id, ...more }),

    /** Sends a prompt, and returns its turn once it has settled and the agent is idle. */
    async ask(agent, text) {
      const turn = await settled(await send(agent, text));
      await reach(agent, { status: 'idle' });
      return turn;
    },
  };
}

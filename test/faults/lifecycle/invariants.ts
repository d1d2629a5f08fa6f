import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { looksAlive } from '../../../src/processes/table';
import { findAgent, isDeleted } from '../../../src/records/agents';
import { liveRunOf } from '../../../src/records/runs';
import { git, read } from '../../support/scratch';
import { toySaw } from '../../support/toy';
import { findOrphans } from './orphans';

const STATES = ['active', 'restorable', 'archived'];

/** These name a deleted agent on purpose: its worktree and checkpoints stay, and so does what it sent to others. */
const MAY_NAME_DELETED = ['tombstones.id', 'worktrees.ownerId', 'checkpoints.agentId', 'turns.senderId'];

export const stateOf = (store, { id }) =>
  findAgent(store.read, id)?.state ?? (isDeleted(store.read, id) ? 'deleted' : 'absent');

function heardBy({ world }, { id }) {
  const agent = { home: join(world.home, 'agents', id) };
  return [...toySaw(agent, 'prompt'), ...toySaw(agent, 'steer')];
}

const processesOf = ({ started }, id) =>
  started
    .filter(({ home, process }) => home.endsWith(id) && process && looksAlive(process))
    .map(({ process }) => process.pid);

/** Names each agent that has more than one process. */
export const twinsIn = (model) =>
  model.agents
    .filter(({ id }) => processesOf(model, id).length > 1)
    .map(({ name }) => `one process: ${name} has more`);

/** These must hold at once, with no time to catch up. */
export const ALWAYS = [
  function deliveredAtMostOnce(context) {
    for (const agent of context.model.agents) {
      const words =
        heardBy(context, agent)
          .join(' ')
          .match(/word-\d+-/g) ?? [];
      assert.deepEqual(words, [...new Set(words)], `at most once: ${agent.name} heard ${words}`);
    }
  },

  function noWorkGone({ model, world }) {
    for (const { path, file, text } of model.files)
      assert.ok(
        existsSync(join(path, file)) && read(path, file) === text,
        `no work gone: ${file} in ${path}`,
      );
    const kept = model.commits.length > 0 ? git(world.repo, 'rev-list', '--branches') : '';
    for (const commit of model.commits) assert.ok(kept.includes(commit), `no work gone: commit ${commit}`);
  },
];

/** These hold once the windows have caught up with what happened, without any help. */
export const AT_REST = [
  async function oneState({ model, store, windows }) {
    for (const window of windows) {
      const lists = await Promise.all(
        STATES.map((state) => window.call('agents.list', { state, limit: 1000 })),
      );
      for (const agent of model.agents) {
        const listed = STATES.filter((_, at) => lists[at].items.some(({ id }) => id === agent.id));
        const state = stateOf(store, agent);
        assert.deepEqual(listed, STATES.includes(state) ? [state] : [], `one state: ${agent.name}`);
      }
    }

    for (const agent of model.agents.filter(({ state }) => state !== 'deleted')) {
      const [state, run] = [stateOf(store, agent), liveRunOf(store.read, agent.id)];
      const pids = processesOf(model, agent.id);
      const says = `one state: ${agent.name} is ${state}, with the run ${run?.pid} and the processes [${pids}]`;
      assert.deepEqual([pids, Boolean(run)], state === 'active' ? [[run?.pid], true] : [[], false], says);
      if (!run) continue;
      assert.ok(run.ending === null && !run.misplaced && run.status !== 'starting', says);
      assert.ok(
        windows.some(({ terminals }) => terminals.has(run.pid)),
        `one state: ${agent.name} has no terminal`,
      );
    }
  },

  function neverDroppedInSilence(context) {
    const { model, store } = context;
    const turnsOf = ({ id }) => store.read.all('SELECT * FROM turns WHERE agentId = ?', id);
    const exists = (agent) => STATES.includes(stateOf(store, agent));

    for (const { agent, text, id, from } of model.prompts.filter((prompt) => exists(prompt.agent))) {
      const turn = turnsOf(agent).find((each) => (id ? each.id === id : each.text === text));
      const says = `never dropped: ${text} for ${agent.name} is ${turn?.state}`;
      assert.ok(turn, says);
      if (turn.state === 'completed')
        assert.ok(
          heardBy(context, agent).some((each) => each.includes(text)),
          says,
        );
      if (!from || !exists(from) || !turn.endedAt) continue;

      const asked = model.prompts.filter((each) => each.from === from && each.agent === agent);
      const over = asked.filter((each) => turnsOf(agent).find((row) => row.id === each.id).endedAt);
      const answers = turnsOf(from).filter(
        ({ source, senderId }) => source === 'answer' && senderId === agent.id,
      );
      assert.ok(answers.length >= over.length, `${says}, and ${from.name} was not told`);
    }

    // A prompt that has not ended shows why: its agent is away, held, or at work on one that never ends.
    for (const agent of model.agents.filter(exists)) {
      const { state, queueHeld } = findAgent(store.read, agent.id);
      const waiting = turnsOf(agent).filter(({ endedAt }) => !endedAt);
      const hangs = waiting.some(
        (turn) => turn.text === 'hang' && turn.progress === 'entered' && !turn.stopRequested,
      );
      for (const { text, state: turnState, progress } of waiting) {
        const hasReason = hangs || (turnState === 'queued' && (state !== 'active' || queueHeld));
        assert.ok(hasReason, `never dropped: ${text} for ${agent.name} stays ${turnState} (${progress})`);
      }
    }
  },

  async function deletedOwnsNothing({ model, store, windows }) {
    const columns = store.read.all(
      `SELECT tables.name || '.' || columns.name AS name, tables.name AS source
       FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
       WHERE tables.type = 'table' AND columns.type = 'TEXT'`,
    );
    for (const agent of model.agents.filter((each) => stateOf(store, each) === 'deleted')) {
      for (const { name, source } of columns.filter((column) => !MAY_NAME_DELETED.includes(column.name))) {
        const row = store.read.get(`SELECT 1 FROM ${source} WHERE ${name} = ?`, agent.id);
        assert.ok(!row, `deleted owns nothing: ${agent.name} is in ${name}`);
      }
      assert.deepEqual(processesOf(model, agent.id), [], `deleted owns nothing: ${agent.name} runs`);
      await assert.rejects(windows[0].send(agent, 'anyone there?'), { code: 'deleted' });
    }
  },

  async function noOrphans({ world, store }) {
    const orphans = await findOrphans(world, store);
    assert.deepEqual(orphans, [], `no orphans: ${orphans}`);
  },
];

import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import markdownIt from 'markdown-it';
import * as z from 'zod';
import { conversationOf } from '../../src/agents/home';
import { actions } from '../../src/protocol/actions';
import { MusterError } from '../../src/protocol/errors';
import { claudeRig } from '../providers/claude/rig';
import { codexRig } from '../providers/codex/rig';
import { setUp as setUpCli } from '../providers/conformance/setup';
import { geminiRig } from '../providers/gemini/rig';
import { opencodeRig } from '../providers/opencode/rig';
import { git, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toyProfile, toySaw } from '../support/toy';
import { createWorld } from '../support/world';
import { fileOf } from '../tasks/support';
import { hostileTexts, piecesFor } from './hostile';
import { seed, sized } from './size';

const CONTROL = /(?![\n\t])\p{Cc}/u;

async function setUp(count) {
  const world = createWorld();
  // The toy's own job would run its prompt as a script.
  world.profiles.toy = { ...toyProfile, jobArgs: ['--eval', 'process.stdin.pipe(process.stdout)'] };
  const window = await world.openWindow();
  const canary = join(world.folder, 'canary');
  const everything = `${piecesFor(canary).join('')}z`;
  return { world, window, canary, everything, texts: hostileTexts(canary, count, seed) };
}

/** Posts an event as the agent's CLI would. */
const report = (agent, body) =>
  fetch(`${toySaw(agent, 'url').at(-1)}/events`, {
    method: 'POST',
    headers: { authorization: `Bearer ${toySaw(agent, 'token').at(-1)}` },
    body: JSON.stringify(body),
  });

describe('text stays text', () => {
  it('in the store: every field gives back what it was given, in another window too', async () => {
    const { world, window, texts } = await setUp(sized(64, 1000));
    const [{ call }, other] = [window, await world.openWindow()];
    const { id: agentId } = await window.close(await window.start({ isolate: false }));

    for (const text of texts) {
      const name = text.trim();
      const same = (got, wanted = text) => assert.equal(got, wanted);
      const last = async (action, input = { agentId }) => (await other.call(action, input)).items.at(-1);

      await call('agents.update', { id: agentId, name: text, codingInstructions: text });
      same((await other.get({ id: agentId })).name, name);
      same((await other.get({ id: agentId })).coding.instructions);

      const { id } = await call('turns.send', { agentId, text });
      same((await last('turns.list', { agentId, state: 'queued' })).text);
      await call('turns.stop', { id });

      const { revision } = await call('soul.get', { agentId });
      await call('soul.update', { agentId, revision, text: `${revision}`, reason: text });
      same((await last('soul.history', { agentId, limit: 1 })).reason);

      const automation = await call('automations.create', {
        agentId,
        prompt: text,
        schedule: { everySeconds: 9e4 },
      });
      same((await last('automations.list')).prompt);
      await call('automations.delete', { id: automation.id });

      const columns = [{ name: text, type: 'text' }];
      const dataset = await call('datasets.write', {
        agentId,
        name: text,
        columns,
        rows: [{ [name]: text }],
      });
      same((await other.call('datasets.get', { agentId, name: text })).name, name);
      same((await last('datasets.rows', { id: dataset.id }))[name]);
      await call('datasets.delete', { id: dataset.id });

      const nodes = [{ id: text, kind: 'intent', text, state: 'done', trace: [text] }];
      const file = { ...fileOf('g1'), title: text, nodes };
      const { id: taskId } = await call('tasks.import', { file, cwd: world.repo, profile: 'toy' });
      await call('workers.delete', {
        taskId,
        id: text,
        mode: 'retract',
        reason: text,
        expectedState: 'done',
      });
      const {
        title,
        nodes: [node],
      } = await other.call('tasks.export', { id: taskId });
      for (const got of [title, node.id, node.text, node.trace[0], node.withdrawn.reason]) same(got);
      await call('tasks.delete', { id: taskId });
    }
  });

  it('in a search: no query is an operator, and each finds only what holds its words', async () => {
    const { world, window, texts } = await setUp(sized(64, 1000));
    const agent = await window.close(await window.start({ name: 'Other', isolate: false }));
    const bystander = await window.send(agent, 'Nothing alike');

    for (const query of texts) {
      const turn = await window.send(agent, query);
      await window.call('turns.stop', { id: turn.id });
      const hits = (await window.call('turns.search', { query })).items.map(({ turnId }) => turnId);
      assert.deepEqual([hits[0], hits.includes(bystander.id)], [turn.id, false], JSON.stringify(query));

      const named = async (name) => {
        await window.call('agents.update', { id: agent.id, name });
        return (await window.call('agents.list', { query })).items.length;
      };
      assert.deepEqual([await named(query), await named('Other')], [1, 0], JSON.stringify(query));

      const file = fileOf('w1 w2', { w2: { trace: [query] } });
      const { id: taskId } = await window.call('tasks.import', { file, cwd: world.repo, profile: 'toy' });
      const found = await window.call('tasks.read', {
        taskId,
        tool: 'search_all_worker_traces',
        input: { query },
      });
      assert.deepEqual(
        found.items.map(({ workerId }) => workerId),
        ['w2'],
      );
    }
  });

  it('in a terminal: a prompt or a colleague’s mail arrives as one paste, with no control character', async () => {
    const { window, texts, everything, canary } = await setUp(sized(8, 300));
    const agent = await window.start({ isolate: false });
    const colleague = await window.start({ isolate: false, name: 'Mate\x1b[201~\rbye\r' });
    const tools = await toolsOf(colleague);

    const prompts = [everything, ...texts];
    for (const text of prompts) assert.equal((await window.ask(agent, text)).state, 'completed');
    const { id } = await tools.call('send_message', { to: agent.id, text: everything });
    await window.settled({ id, agentId: agent.id });

    const seen = toySaw(agent, 'prompt');
    assert.equal(seen.length, prompts.length + 1);
    for (const prompt of seen) assert.doesNotMatch(prompt, CONTROL);
    const printable = (text) => text.replace(/[\p{Cc}\u2400-\u2421\ufffd]/gu, '');
    assert.deepEqual(seen.slice(0, -1).map(printable), prompts.map(printable));
    assert.equal(existsSync(canary), false);
  });

  // The others escape a prompt by themselves, which a soak checks of their pinned versions.
  for (const rig of sized([opencodeRig], [claudeRig, codexRig, geminiRig, opencodeRig])) {
    it(`in the terminal of ${rig.provider}: a prompt’s escapes move nothing on the screen`, async () => {
      const { window, start, onScreen } = await setUpCli(rig);
      const agent = await start({ isolate: false });
      await window.ask(agent, 'Hello');
      await window.ask(agent, 'Keep plain\x1b[5Dwiped\x1b]0;title\x07\x1b[201~ ending');
      for (const text of ['ending', 'Keep plain', '0;title']) await onScreen(agent, text);
    });
  }

  it('in git: a name stays in its own folder and branch, and a prompt is a plain commit message', async () => {
    const { world, window, texts, canary } = await setUp(sized(2, 64));
    const fixed = ['../../-f\\..', `--output=${canary}`, '-\x1b]0;title\x07\x1b[2Jgone\rover'];

    for (const [index, text] of [...fixed, ...texts].entries()) {
      const agent = await window.start({ name: text });
      assert.equal(dirname(agent.worktree.path), join(world.home, 'worktrees', 'shop'));
      assert.match(agent.worktree.branch, /^muster\/[\p{L}\p{N}][\p{L}\p{N}-]*$/u);

      await window.ask(agent, text);
      write(agent.cwd, { [`-${index} :(glob)* "'\n.txt`]: 'new' });
      const { message } = await window.call('worktrees.review', { agentId: agent.id });
      await window.call('worktrees.merge', { agentId: agent.id, close: true });
      assert.equal(git(world.repo, 'log', '-1', '--format=%B'), message.trim());
      assert.doesNotMatch(message, CONTROL);
      assert.equal(readdirSync(world.repo).filter((name) => name.startsWith('-')).length, index + 1);
    }
    assert.equal(existsSync(canary), false);
  });

  it('on a command line: a conversation’s id that a CLI reports never becomes an option or an image', async () => {
    const { world, window } = await setUp(1);
    const ids = ['--allow-everything', '![x](x.png)'];
    for (const sessionId of ids) {
      const agent = await window.start({ isolate: false });
      await window.ask(agent, 'Hello');
      await report(agent, { status: 'idle', sessionId });
      await window.close(agent);
      await assert.rejects(window.reopen(agent), { code: 'launch-failed', details: { offer: 'fresh' } });
    }
    assert.equal(world.pty.pids().length, ids.length);
  });

  it('on disk: a path that a CLI reports is copied only if it is a transcript’s', () => {
    const copies = (transcript) => conversationOf({ home: '/home', transcript }, '../id').transcript?.copy;
    assert.equal(copies('/projects/id.jsonl'), join('/home', 'transcripts', '..%2Fid.jsonl'));
    assert.ok(copies('/chats/session-1-id.json'));
    for (const path of ['/user/.profile', '/shop/.claude/settings.json'])
      assert.equal(copies(path), undefined);
  });

  it('in a task’s report: Markdown finds no link, image, HTML, formula or escape in it', async () => {
    const { world, window, texts, everything } = await setUp(sized(64, 1000));
    const nodes = [everything, ...texts].map((text, index) => ({ id: `${index}`, kind: 'finding', text }));
    const file = { ...fileOf('g1'), title: texts[0], nodes };
    const { id } = await window.call('tasks.import', { file, cwd: world.repo, profile: 'toy' });

    const { markdown } = await window.call('tasks.report', { id });
    const tags = markdownIt({ html: true })
      .render(markdown)
      .match(/(?<=<)\w+/g);
    assert.deepEqual([...new Set(tags)], ['h1', 'p', 'h2', 'ul', 'li']);
    assert.doesNotMatch(markdown, CONTROL);
    assert.doesNotMatch(markdown, /(?<!\\)\$/);
  });

  it('in every text field of every action: it is taken or refused in words, and runs nothing', async () => {
    const { world, window, texts, canary } = await setUp(64);
    const { call } = window;
    const agent = await window.start();
    const [colleague, turn] = [await window.start({ isolate: false }), await window.ask(agent, 'Hello')];
    const task = await call('tasks.import', { file: fileOf('w1>f1>g1'), cwd: world.repo, profile: 'toy' });
    const job = await window.jobIn(
      await call('jobs.create', { agentId: agent.id, prompt: 'Hello' }),
      'review',
    );
    const columns = [{ name: 'Cost', type: 'number' }];
    const dataset = await call('datasets.write', { agentId: agent.id, name: 'Plain', columns, rows: [] });
    const schedule = { everySeconds: 9e4 };
    const automation = await call('automations.create', { agentId: agent.id, prompt: 'Hello', schedule });

    // All but the field under test are valid where they can be, so that the text gets past the look-ups.
    const records = {
      agents: agent,
      turns: turn,
      jobs: job,
      tasks: task,
      datasets: dataset,
      automations: automation,
    };
    const valid = (action) => ({
      ...{ agentId: agent.id, from: colleague.id, to: agent.id, taskId: task.id, cwd: world.repo },
      ...{ profile: 'toy', expectedState: 'done', schedule, file: fileOf('g1') },
      id: records[action.split('.')[0]]?.id ?? 'w1',
    });
    const wanted = (schema, key) => schema.required?.includes(key) || ['agentId', 'profile'].includes(key);

    function plainFor(schema, known) {
      if (schema.anyOf) return plainFor(schema.anyOf[0], known);
      if (schema.type === 'array') return [plainFor(schema.items, known)];
      if (schema.type !== 'object')
        return schema.enum?.[0] ?? { string: 'Plain', boolean: false }[schema.type] ?? 1;
      const fields = Object.entries(schema.properties ?? {}).filter(([key]) => wanted(schema, key));
      return Object.fromEntries(fields.map(([key, field]) => [key, known[key] ?? plainFor(field, known)]));
    }

    /** For each place in the schema that takes text, a function that makes an input with the text there. */
    function placesIn(schema, known) {
      if (schema.anyOf) return schema.anyOf.flatMap((option) => placesIn(option, known));
      if (schema.type === 'string') return schema.enum ? [] : [(text) => text];
      if (schema.items) return placesIn(schema.items, known).map((place) => (text) => [place(text)]);
      return Object.entries(schema.properties ?? {}).flatMap(([key, field]) =>
        placesIn(field, known).map((place) => (text) => ({ ...plainFor(schema, known), [key]: place(text) })),
      );
    }

    let tried = 0;
    for (const [action, { input }] of Object.entries(actions)) {
      for (const place of placesIn(z.toJSONSchema(input, { io: 'input' }), valid(action))) {
        const some = Array.from({ length: sized(1, 16) }, () => texts[tried++ % texts.length]);
        for (const text of [...some, 'cut\0short']) {
          const result = await call(action, place(text)).catch((error) => {
            const inWords = error instanceof MusterError && error.code !== 'storage-failed';
            assert.ok(inWords, `${action} ${JSON.stringify(place(text))}: ${error.stack}`);
          });
          if (action === 'agents.create' && result) await window.close(result);
        }
      }
    }

    assert.ok(tried > Object.keys(actions).length);
    assert.equal(existsSync(canary), false);
    assert.equal((await window.get(colleague)).state, 'active');
    assert.deepEqual(readdirSync(world.folder).sort(), ['muster', 'shop', 'storage', 'tmp', 'user']);
  });
});

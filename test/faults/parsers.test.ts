import assert from 'node:assert/strict';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { readMemory } from '../../src/agents/home';
import { typedRows } from '../../src/dashboards/datasets';
import { readTable } from '../../src/dashboards/import/read-table';
import { recordsOf } from '../../src/dashboards/row-file';
import { BODY_LIMIT } from '../../src/gateway/requests';
import { readExit, readLaunch } from '../../src/jobs/files';
import { describeFailure } from '../../src/locale/translator';
import { parsePowerShell, parsePs } from '../../src/processes/snapshots';
import { Column } from '../../src/protocol/dashboards';
import { MusterError } from '../../src/protocol/errors';
import { EventBatch } from '../../src/protocol/events';
import { findProvider } from '../../src/providers';
import { createBridge } from '../../src/providers/bridge';
import { findConversations } from '../../src/providers/claude/conversations';
import { createFollower } from '../../src/providers/codex/follower';
import { parseMessage } from '../../src/providers/codex/protocol';
import { readTranscript } from '../../src/providers/gemini/transcript';
import { readTaskFile } from '../../src/tasks/import';
import { checkoutOf, listBranches } from '../../src/worktrees/branches';
import { changesBetween, countChanges } from '../../src/worktrees/changes';
import { emptyTree, trialMerge } from '../../src/worktrees/commits';
import { git as runGit } from '../../src/worktrees/git';
import { afterTest, git, makeRepository, replaceGit, scratchFolder, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld, t } from '../support/world';
import { fileOf } from '../tasks/support';
import { damaged, jsonLinesLike, mutated, nested } from './damage';
import { CODEX_MESSAGES, EVENTS, JOB_STREAMS, TABLES } from './samples';
import { seed, sized } from './size';

const check = (runs, arbitrary, property) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (input) => void (await property(input))),
    { seed, numRuns: sized(runs, runs * 50) },
  );

/** Nothing if it was refused in words, with this code. Any other failure is the test's. */
async function orRefused(read, code = 'invalid') {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof MusterError) || error.code !== code) throw error;
    assert.ok(describeFailure(t, error).message);
    return undefined;
  }
}

const isCount = (value) => Number.isSafeInteger(Math.round(value)) && value >= 0;

describe('a job’s output', () => {
  for (const [provider, stream] of Object.entries(JOB_STREAMS)) {
    it(`from ${provider} gives a summary that can be stored, whatever it holds`, async () => {
      const { summarize } = findProvider(provider).job;
      const whole = summarize(stream.map((line) => JSON.stringify(line)));
      assert.deepEqual([whole.sessionId, whole.reply, whole.usage.output], ['s1', 'Done', 2]);

      await check(1500, jsonLinesLike(stream), (bytes) => {
        const { sessionId = 'none', steps, reply = '', usage } = summarize(bytes.toString().split('\n'));
        // The id goes back to the CLI as an argument.
        assert.match(sessionId, /^[^-\0][^\0]{0,199}$/);
        assert.ok([reply, ...steps.map(({ text }) => text)].every((text) => typeof text === 'string'));
        assert.ok(!usage || [usage.input, usage.output, usage.cost ?? 0].every(isCount));
      });
    });
  }

  it('is read from its files, which a power cut may leave in any state', async () => {
    const job = { folder: scratchFolder(), launches: 1, provider: 'claude' };
    const files = fc.record({
      '1-output.log': jsonLinesLike(JOB_STREAMS.claude),
      '1-errors.log': fc.uint8Array(),
      '1-exit.json': jsonLinesLike([{ code: 3, signal: null, failure: 'spawn' }]),
    });
    await check(150, files, async (content) => {
      write(job.folder, content);
      assert.ok(Array.isArray((await readLaunch(job, 1)).steps));
      assert.equal(typeof ((await readExit(job))?.failure ?? ''), 'string');
    });
  });
});

describe('a transcript', () => {
  const geminiLines = [
    { sessionId: 's1', lastUpdated: '2027-01-01T00:00:00.000Z', kind: 'main' },
    { type: 'user', content: [{ text: 'Hello' }] },
    { $set: { lastUpdated: '2027-01-02T00:00:00.000Z', summary: 'Greeting' } },
  ];

  it('of Gemini CLI is a conversation with a date, or none', async () => {
    const path = join(scratchFolder(), 'session.jsonl');
    await check(400, jsonLinesLike(geminiLines), async (bytes) => {
      writeFileSync(path, bytes);
      const found = await readTranscript(path);
      if (found) assert.ok(found.id && found.title.length <= 200 && Date.parse(found.updatedAt) >= 0);
    });
  });

  it('of Gemini CLI is read from its ends, if it is longer than any string', async () => {
    const path = join(scratchFolder(), 'session.jsonl');
    const [header, prompt, change] = geminiLines.map((line) => JSON.stringify(line));
    writeFileSync(path, `${header}\n${prompt}\n`);
    truncateSync(path, 600 * 1024 * 1024);
    writeFileSync(path, `\n${change}\n`, { flag: 'a' });
    assert.equal((await readTranscript(path)).title, 'Greeting');
  });

  it('of Claude Code never hides the one beside it', async () => {
    const config = scratchFolder();
    const project = join(config, 'projects', config.replace(/[^a-zA-Z0-9]/g, '-'));
    const line = { type: 'user', cwd: config, message: { content: [{ text: 'Hello' }] } };
    write(project, { 'good.jsonl': JSON.stringify(line) });
    mkdirSync(join(project, 'folder.jsonl'));

    await check(150, jsonLinesLike([line]), async (bytes) => {
      write(project, { 'bad.jsonl': bytes });
      assert.ok((await findConversations([config], config)).some(({ id }) => id === 'good'));
    });
  });
});

/** What reaches the gateway of these events, which refuses a body as the real one does. */
async function delivered(events) {
  const [bridge, arrived] = [createBridge(), []];
  async function request(_, { body }) {
    const batch = Buffer.byteLength(body) <= BODY_LIMIT && EventBatch.safeParse(JSON.parse(body)).data;
    if (batch) arrived.push(...batch.events.map(({ event }) => event));
    return { status: batch ? 200 : 400, text: '' };
  }
  for (const event of events) void bridge.report(event);
  await bridge.connect({ url: '', token: '', runId: '', request, sleep: async () => {} });
  await bridge.report({ type: 'goodbye' });
  return arrived.slice(0, -1);
}

describe('a bridge', () => {
  it('loses none of the longest events that waited during a reload', async () => {
    const ended = {
      type: 'ended',
      outcome: 'failed',
      reply: '长'.repeat(300_000),
      error: '\x01'.repeat(300_000),
    };
    assert.equal((await delivered(Array(9).fill(ended))).length, 9);
  });

  it('loses no event for being sent together with a malformed one', async () => {
    await check(300, mutated(fc.constantFrom(...EVENTS)), async (event) => {
      const [first, last] = [EVENTS[0], EVENTS.at(-1)];
      const arrived = await delivered([first, event, last]);
      assert.deepEqual([arrived[0], arrived.at(-1)], [first, last]);
    });
  });

  it('follows any messages of Codex’s without a throw, which would end the relay', async () => {
    await check(500, jsonLinesLike(CODEX_MESSAGES), (bytes) => {
      const follower = createFollower(() => {});
      const line = { send() {}, request: async () => ({}), asked: new Map() };
      for (const message of bytes.toString().split('\n').map(parseMessage)) {
        if (message.method === 'thread/start') follower.fromTerminal(line, message);
        else follower.fromServer(line, message);
      }
    });
  });
});

describe('the gateway', () => {
  async function setUp(change = (_profiles) => {}) {
    const world = createWorld();
    change(world.profiles);
    const window = await world.openWindow();
    const agent = await window.start({ isolate: false });
    const [[url], [token]] = [toySaw(agent, 'url'), toySaw(agent, 'token')];
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };

    /** A bridge takes a status from 500 up for a passing fault, and would send the same body for ever. */
    async function post(path, body) {
      const response = await fetch(url + path, { method: 'POST', headers, body });
      const answer = await response.text();
      assert.ok(response.status < 500, `${response.status} ${answer}`);
      return response.status;
    }
    return { window, agent, post };
  }

  it('answers any body from a custom CLI or an MCP client, and goes on serving', async () => {
    const { window, agent, post } = await setUp();
    const call = {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'remember', arguments: { note: 'a' } },
    };
    assert.equal(await post('/mcp', JSON.stringify(call)), 200);

    await check(100, jsonLinesLike([{ status: 'working', sessionId: 's1', reply: 'a' }]), (body) =>
      post('/events', body),
    );
    await check(100, jsonLinesLike([call]), (body) => post('/mcp', body));
    assert.equal(await post('//', '{}'), 404);
    assert.equal(await post('/events', '\ufeff{"status":"waiting"}'), 200);
    assert.equal((await window.get(agent)).status, 'waiting');
  });

  it('answers any batch of a bridge’s', async () => {
    const { window, agent, post } = await setUp();
    // Without its translation, the toy CLI's token posts batches.
    const custom = findProvider('custom');
    const { translate } = custom;
    custom.translate = undefined;
    afterTest(() => Object.assign(custom, { translate }));

    let number = 0;
    const send = (event) => post('/events', JSON.stringify({ events: [{ number: ++number, event }] }));
    await check(300, mutated(fc.constantFrom(...EVENTS)), send);
    // An id that the store would not give back as it is, sent twice.
    for (const id of ['\ud800', '\ud800', 'a\0b', 'a\0b'])
      await send({ type: 'approval', id, tool: 'shell', detail: 'ls', answerable: true });
    await send({ type: 'usage', input: 1e300, output: 0 });
    assert.equal(await send({ type: 'status', status: 'waiting' }), 200);
    const { status, usage } = await window.get(agent);
    assert.deepEqual([status, [usage.input, usage.output].every(isCount)], ['waiting', true]);
  });
});

describe('the output of git', () => {
  it('names any file exactly', async () => {
    const repo = makeRepository(scratchFolder());
    const [empty, blob] = [await emptyTree(repo), git(repo, 'rev-parse', 'HEAD:README.md')];
    const name = fc.string({
      unit: fc.constantFrom(...'AMD1\t\n\r "\'\\-:*é长😀'),
      minLength: 1,
      maxLength: 6,
    });

    await check(15, fc.uniqueArray(name, { minLength: 1 }), async (names) => {
      const input = names.map((each) => `100644 blob ${blob}\t${each}\0`).join('');
      const tree = await runGit(repo, ['mktree', '-z'], { input });
      const changes = await changesBetween(repo, empty, tree);
      assert.deepEqual(changes.map(({ path }) => path).sort(), names.toSorted());
      const counts = { changedFiles: names.length, addedLines: names.length, deletedLines: 0 };
      assert.deepEqual(await countChanges(repo, empty, tree), counts);
    });
  });

  it('is never taken for the whole if git was killed as it printed', async () => {
    const folder = replaceGit("printf 'A\\0one\\0'; kill -9 $$");
    await assert.rejects(changesBetween(folder, 'a', 'b'), { code: 'git-failed' });
  });

  it('is refused once it passes its limit', async () => {
    await assert.rejects(runGit(replaceGit('exec yes'), ['status']), { key: 'git.tooMuchOutput' });
  });

  it('gives values of the right kind, or a refusal, however it is damaged', async () => {
    const folder = replaceGit('cat output');
    mkdirSync(join(folder, '.git'));
    const samples = [
      'A\0one\0D\0two\0',
      '1\t-\tone\0',
      'worktree /a\0branch b\0\0',
      'refs/heads/a used\n',
      '.git\nsrc/\n',
    ];

    await check(25, damaged(fc.constantFrom(...samples)), async (output) => {
      write(folder, { output });
      const read = (parse, ...args) => orRefused(() => parse(folder, ...args), 'git-failed');
      for (const { path } of await read(changesBetween, 'a', 'b')) assert.match(path, /^[^\0]+$/);
      assert.ok(Object.values(await read(countChanges, 'a', 'b')).every(Number.isFinite));
      await Promise.all([read(trialMerge, 'a', 'b'), read(checkoutOf, 'b'), read(listBranches)]);
    });
  });
});

describe('a list of processes', () => {
  it('holds only whole entries, however it is damaged', async () => {
    const lines = ['  12   1 S+  Mon Jan  4 08:00:01 2027  claude A=b\n', '8 4 134436096000000000\r\n'];
    await check(500, damaged(fc.constantFrom(...lines)), (bytes) => {
      for (const { pid, parent } of [parsePs, parsePowerShell].flatMap((parse) => parse(bytes.toString())))
        assert.ok(pid >= 0 && parent >= 0);
    });
  });
});

describe('a memory file', () => {
  it('is refused unread past its size', () => {
    const home = scratchFolder();
    write(home, { 'memory.md': '' });
    truncateSync(join(home, 'memory.md'), 21 * 1024 * 1024);
    assert.throws(() => readMemory(home), { key: 'file.tooLarge' });
  });
});

describe('a CLI’s version', () => {
  it('is taken from the start of an answer that never ends', async () => {
    const { openWindow, profiles, folder } = createWorld();
    profiles.codex = { command: join(folder, 'codex') };
    writeFileSync(profiles.codex.command, '#!/bin/sh\nexec yes 0.1.0\n', { mode: 0o755 });
    await assert.rejects((await openWindow()).create({ profile: 'codex' }), { key: 'profile.tooOld' });
  });
});

describe('a task file', () => {
  const good = fileOf('o1>g1 o1>w1>f1>w2>x1>g1 d1>f1 h1>w2', {
    w1: { state: 'retracted', withdrawn: { reason: 'Made up', at: '2027-01-01T00:00:00.000Z' } },
  });

  it('becomes a task that can be exported and reported on, or is refused whole', async () => {
    const world = createWorld();
    const { call } = await world.openWindow();
    const path = join(world.folder, 'task.json');
    let imported = 0;

    async function load(bytes) {
      writeFileSync(path, bytes);
      const task = await orRefused(async () =>
        call('tasks.import', { file: await readTaskFile(path), cwd: world.folder, profile: 'toy' }),
      );
      if (!task) return;
      imported += 1;
      await call('tasks.report', { id: task.id });
      await call('tasks.export', { id: task.id });
    }

    await load(`\ufeff${JSON.stringify(good)}`);
    assert.equal(imported, 1);
    const ids = fc.constantFrom(...good.nodes.map(({ id }) => id));
    const edge = fc.record({
      from: ids,
      to: ids,
      kind: fc.constantFrom(...good.edges.map(({ kind }) => kind)),
    });
    const rewired = fc
      .array(edge, { maxLength: 2 })
      .map((more) => JSON.stringify({ ...good, edges: [...good.edges, ...more] }));
    await check(200, fc.oneof(jsonLinesLike([good]), rewired), load);

    let [count, cursor] = [0, undefined];
    do {
      const page = await call('tasks.list', { limit: 1000, cursor });
      [count, cursor] = [count + page.items.length, page.next];
    } while (cursor);
    assert.equal(count, imported);
  });

  it('is refused unread past its size, and when it is not UTF-8', async () => {
    const path = join(scratchFolder(), 'task.json');
    writeFileSync(path, JSON.stringify({ ...good, title: 'Café' }), 'latin1');
    await assert.rejects(readTaskFile(path), { key: 'taskFile.unreadable' });
    truncateSync(path, 200_000_001);
    await assert.rejects(readTaskFile(path), { key: 'taskFile.tooLarge' });
  });
});

describe('a dataset’s file', () => {
  function reader(name) {
    const path = join(scratchFolder(), name);
    return (bytes) => {
      writeFileSync(path, bytes);
      return readTable(path, {});
    };
  }

  const rows = [
    { day: '2025-01-03', city: 'Bern', sum: 1.5, tags: ['a'] },
    { day: '2025-01-04', sum: null },
  ];
  for (const [name, content] of [
    ['a.csv', damaged(fc.constantFrom(...TABLES))],
    ['a.json', jsonLinesLike([rows])],
  ]) {
    it(`such as ${name} gives rows that a write would accept, or is refused in words`, async () => {
      const read = reader(name);
      await check(1000, content, async (bytes) => {
        const table = await orRefused(() => read(bytes));
        if (!table) return;
        assert.deepEqual(typedRows(Column.array().parse(table.columns), recordsOf(table)), table.rows);
        for (const { key, params } of table.notes) t(key, params);
      });
    });
  }

  it('takes no time for its shape alone', async () => {
    const started = performance.now();
    const read = reader('a.csv');
    assert.deepEqual(read(`a\n1${'\r'.repeat(300_000)}2`).rows, [[1], [2]]);
    assert.equal(read(`a${','.repeat(16_000)}\n${'1\n'.repeat(100_000)}`).rows.length, 100_000);
    assert.throws(() => read(`a${','.repeat(1_000_000)}`), { key: 'dataLimit.columns' });
    assert.throws(() => reader('a.json')(`[{"a":${nested(50_000)}}]`), { key: 'import.tooDeep' });
    assert.ok(performance.now() - started < 20_000);
  });
});

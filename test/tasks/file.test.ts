import assert from 'node:assert/strict';
import { describeFailure } from '../../src/locale/translator';
import { FILE_LIMITS, ReadTool } from '../../src/protocol/graph';
import { LONGEST_RESULT } from '../../src/tasks/read-tools';
import { t } from '../support/world';
import { fileOf, idsOf, setUp } from './support';

const because = (cause) => (error) => {
  assert.equal(error.code, 'invalid');
  assert.match(describeFailure(t, error).message, cause);
  return true;
};

describe('a task file', () => {
  it('is refused whole, with the cause', async () => {
    const { window, importFile } = await setUp();
    const good = fileOf('w1>f1');
    const cases = [
      [fileOf('w0>f0>w1>f1>w2>f2>w1 f2>g1'), /cycle through “[wf][12]”/],
      [fileOf('w1>f1', { f1: null }), /dangling edge .* no node “f1”/],
      [{ ...good, nodes: [...good.nodes, good.nodes[0]] }, /duplicate id: “w1”/],
      [{ ...good, nodes: Array(FILE_LIMITS.nodes + 1).fill(good.nodes[0]) }, /size limit of 200,000 nodes/],
      [
        { ...good, nodes: Array(9000).fill({ ...good.nodes[1], text: 'a'.repeat(8000) }) },
        /characters of text/,
      ],
      [fileOf('d1>x1'), /covers cannot go from “d1” to “x1”/],
      [fileOf('g1', { g1: { state: 'done' } }), /“g1” cannot have “state”/],
      [{ ...good, version: 2 }, /version/],
      [null, /file/],
    ];
    for (const [file, cause] of cases) await assert.rejects(importFile(file), because(cause));
    assert.deepEqual((await window.call('tasks.list', {})).items, []);
  });

  it('is checked together with the tasks that it inherits', async () => {
    const { load } = await setUp();
    const [one, twin] = [await load('f1>w1>f2'), await load('f1')];
    const inherits = [one.id];
    await assert.rejects(load('f1', {}, { inherits }), because(/duplicate/));
    await assert.rejects(
      load('f2>w9>f1', { f1: null, f2: null }, { inherits }),
      because(/cycle through “w9”/),
    );
    await assert.rejects(load('g1', {}, { inherits: [one.id, twin.id] }), because(/node “f1”/));
    await assert.rejects(load('g1', {}, { inherits: Array(9).fill(one.id) }), because(/inherits/));
  });

  it('marks what follows from a retracted worker, which a report sets apart as plain text', async () => {
    const { window, load } = await setUp();
    const task = await load('w1>x1>g1 w1>f1>w2 d1>f1 o1 w2>x2>g2', {
      w1: { state: 'retracted', withdrawn: { reason: 'Made up', at: '2027-01-01T00:00:00.000Z' } },
      x1: { text: '![a](b)\n# <i>' },
    });
    const { withdrawals, recheck } = await task.read('graph_overview');
    assert.deepEqual([idsOf(withdrawals), idsOf(recheck)], [['d1', 'f1', 'x1', 'w1'], ['w2']]);

    const { markdown } = await window.call('tasks.report', { id: task.id });
    const [holding, withdrawn] = markdown.split('## Withdrawn');
    assert.match(holding, /text of g1 — \*Open\*/);
    assert.match(holding, /text of g2 — \*Met, by x2\*/);
    assert.doesNotMatch(holding, /x1/);
    assert.ok(withdrawn.includes('~~\\!\\[a\\](b) \\# \\<i\\>~~ **Withdrawn: Made up**'), withdrawn);
  });
});

describe('the read tools', () => {
  it('stay within their size on the longest text, and their pages miss nothing', async () => {
    const { load } = await setUp();
    const numbers = Array.from({ length: 40 }, (_, index) => index + 2);
    const paths = numbers.map((n) => `w1>f${n} d1>f${n} w1>x${n} g${n} h${n} x${n}>w${n}`).join(' ');
    const long = (length) => `word ${'\x01'.repeat(length - 5)}`;
    const fields = Object.fromEntries(paths.split(/[ >]/).map((id) => [id, { text: long(8000) }]));
    Object.assign(fields.w1, { blockedReason: long(1000), trace: numbers.map(() => long(4000)) });
    const task = await load(paths, fields);
    await task.remove('w1', 'retract', 'done', long(1000));

    const reads = {
      graph_overview: [{ section: 'withdrawals' }, 82],
      list_facts: [{}, 40],
      list_findings: [{}, 40],
      node_detail: [{ id: 'w1' }, 80],
      get_worker_output: [{ id: 'w1' }, 80],
      expand_digest: [{ id: 'd1' }, 40],
      get_worker_trace: [{ id: 'w1' }, 40],
      search_all_worker_traces: [{ query: 'word' }, 40],
    };
    assert.ok(JSON.stringify(await task.read('graph_overview')).length <= LONGEST_RESULT);
    for (const tool of ReadTool.options) {
      const [input, expected] = reads[tool];
      let [cursor, count] = [undefined, 0];
      do {
        const result = await task.read(tool, { ...input, limit: 1000, cursor });
        assert.ok(JSON.stringify(result).length <= LONGEST_RESULT, tool);
        const { items, next } = result.withdrawals ?? result;
        assert.ok(items.length > 0, tool);
        [cursor, count] = [next, count + items.length];
      } while (cursor);
      assert.equal(count, expected, tool);
    }
  });
});

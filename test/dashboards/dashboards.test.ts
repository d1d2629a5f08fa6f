import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { read, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { createWorld } from '../support/world';

const columns = [
  { name: 'day', type: 'date' },
  { name: 'shop', type: 'text' },
  { name: 'sum', type: 'number' },
];
const rows = [
  { day: '2025-01-02', shop: 'North', sum: 5 },
  { day: '2025-01-01', shop: 'South', sum: 2 },
  { day: '2025-01-02', shop: 'North', sum: 1 },
  { day: '2025-01-03', shop: 'South', sum: null },
];

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start({ isolate: false });
  const agentId = agent.id;
  const folder = join(world.storage, 'datasets');
  return {
    ...{ world, window, agent, agentId },
    files: () => readdirSync(folder).map((name) => join(folder, name)),
    put: (input, through = window) => through.call('datasets.write', { agentId, name: 'sales', ...input }),
    rowsOf: async ({ id }) => (await window.call('datasets.rows', { id })).items,
    load(content, more) {
      write(world.folder, { 'in.csv': content });
      return window.call('datasets.import', {
        agentId,
        name: 'sales',
        path: join(world.folder, 'in.csv'),
        ...more,
      });
    },
  };
}

describe('datasets and widgets', () => {
  it('are written through an agent’s tools, which reach only its own', async () => {
    const { window, agent } = await setUp();
    const tools = await toolsOf(agent);
    await tools.call('write_rows', { name: 'sales', columns, rows });
    const show = async (widget) =>
      window.call('widgets.data', {
        id: (await tools.call('set_widget', { title: 'W', dataset: 'sales', columns: ['sum'], ...widget }))
          .id,
      });

    for (const [aggregate, value] of Object.entries({
      last: 1,
      sum: 8,
      min: 1,
      max: 5,
      count: 3,
      mean: 8 / 3,
    }))
      assert.equal((await show({ kind: 'number', aggregate })).value, value);
    assert.deepEqual((await show({ kind: 'table' })).rows, [[null], [1], [2], [5]]);
    const [line, bar] = [await show({ kind: 'line', x: 'day' }), await show({ kind: 'bar', x: 'shop' })];
    assert.deepEqual(
      [line.x, line.series[0].values],
      [
        ['2025-01-01', '2025-01-02', '2025-01-03'],
        [2, 1, null],
      ],
    );
    assert.deepEqual(
      [bar.x, bar.series[0].values],
      [
        ['North', 'South'],
        [6, 2],
      ],
    );
    assert.equal((await tools.call('read_dashboard')).widgets.length, 1);
    assert.deepEqual(await tools.call('read_rows', { name: 'sales', limit: 2, cursor: '1' }), {
      rowCount: 4,
      items: rows.slice(1, 3),
      next: '3',
    });

    await assert.rejects(show({ kind: 'line', x: 'shop' }), /dates or numbers/);
    await assert.rejects(show({ kind: 'number', columns: ['shop'] }), /does not hold numbers/);
    await assert.rejects(show({ kind: 'table', html: '<b>' }), /html/);
    const colleague = await toolsOf(await window.start({ name: 'Bo' }));
    await assert.rejects(colleague.call('read_rows', { name: 'sales' }), /no dataset/);
    await assert.rejects(colleague.call('remove_widget', { title: 'W' }), /not found/);
  });

  it('refuse a bad write whole, and keep what they had', async () => {
    const { window, agentId, put, load, rowsOf, files } = await setUp();
    await assert.rejects(put({ rows }), { key: 'dataset.needsColumns' });
    const dataset = await put({ columns, rows });
    await window.call('widgets.set', {
      agentId,
      title: 'Sum',
      dataset: 'sales',
      kind: 'number',
      columns: ['sum'],
    });

    await assert.rejects(put({ rows: [{ sum: 1 }, { sum: '2' }] }), { key: 'dataset.wrongType' });
    await assert.rejects(put({ rows: [{ day: '2025-02-30' }] }), { key: 'dataset.wrongType' });
    await assert.rejects(put({ rows: [{ total: 1 }] }), { key: 'dataset.noColumn' });
    await assert.rejects(put({ columns: columns.slice(1), rows: [] }), { key: 'dataset.otherColumns' });
    await assert.rejects(load('sum\n1\n'), { key: 'dataset.exists' });
    await assert.rejects(load('other\n1\n', { replace: true }), { key: 'widget.wouldBreak' });
    assert.deepEqual([await rowsOf(dataset), files().length], [rows, 1]);

    await load('sum\n1\n', { replace: true });
    assert.deepEqual(await rowsOf(dataset), [{ sum: 1 }]);
    await until(() => files().length === 1);
  });

  it('keep every row from two windows, and none from an append that was never committed', async () => {
    const { world, put, rowsOf, files } = await setUp();
    const dataset = await put({ columns, rows: [{ sum: 0 }] });
    const second = await world.openWindow();
    appendFileSync(files()[0], '[null,null,99]\n[nu');
    assert.equal((await rowsOf(dataset)).length, 1);

    const sums = Array.from({ length: 20 }, (_, index) => index + 1);
    await Promise.all(sums.map((sum) => put({ rows: [{ sum }] }, sum % 2 ? second : undefined)));
    assert.deepEqual(
      (await rowsOf(dataset)).map(({ sum }) => sum).sort((a, b) => a - b),
      [0, ...sums],
    );

    truncateSync(files()[0], 5);
    await assert.rejects(put({ rows }), { key: 'dataset.rowsLost' });
  });

  it('chart a full dataset with few points and every spike, and take no more', async () => {
    const { world, window, agentId, put, load } = await setUp();
    await load(
      `x,y\n${Array.from({ length: 200_000 }, (_, x) => `${x},${x === 123_457 ? 999 : x % 7}\n`).join('')}`,
    );
    const { id } = await window.call('widgets.set', {
      agentId,
      title: 'Y',
      dataset: 'sales',
      kind: 'line',
      x: 'x',
      columns: ['y'],
    });
    const { x, series } = await window.call('widgets.data', { id });
    assert.ok(x.length <= 1002);
    assert.deepEqual([x[0], x.at(-1), series[0].values[x.indexOf(123_457)]], [0, 199_999, 999]);

    await assert.rejects(put({ rows: [{ x: 1 }] }), { key: 'dataLimit.rows' });
    const path = join(world.folder, 'in.csv');
    truncateSync(path, 2 ** 30);
    await assert.rejects(window.call('datasets.import', { agentId, name: 'big', path }), {
      key: 'dataLimit.megabytes',
    });
  });

  it('export without overwriting', async () => {
    const { world, window, put } = await setUp();
    const [{ id }, path] = [await put({ columns, rows }), join(world.folder, 'out.json')];
    await window.call('datasets.export', { id, path });
    assert.deepEqual(JSON.parse(read(path)), rows);
    await assert.rejects(window.call('datasets.export', { id, path }), { key: 'export.failed' });
  });

  it('are counted and removed with their agent, rows and all, and refuse late writes', async () => {
    const { window, agent, agentId, put, load, files } = await setUp();
    await put({ columns, rows });
    await window.call('widgets.set', { agentId, title: 'All', dataset: 'sales', kind: 'table' });
    const { removes } = await window.call('agents.previewDelete', { id: agentId });
    assert.deepEqual([removes.datasets, removes.widgets], [1, 1]);

    await window.close(agent);
    const importing = assert.rejects(load(`a\n${'1\n'.repeat(150_000)}`, { name: 'late' }), {
      code: 'deleted',
    });
    await window.call('agents.delete', { id: agentId, name: agent.name });
    await importing;
    await assert.rejects(put({ columns, rows }), { code: 'deleted' });
    await assert.rejects(
      window.call('widgets.set', { agentId, title: 'All', dataset: 'sales', kind: 'table' }),
      { code: 'deleted' },
    );
    await until(() => files().length === 0);
  });
});

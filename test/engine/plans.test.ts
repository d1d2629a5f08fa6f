import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Sqlite } from '../../src/storage/sqlite';
import { afterTest } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { createWorld } from '../support/world';

/** These hold a row or a few, however old the store is. */
const SMALL = ['store', 'gateway', 'spares', 'discarded_rows', 'sqlite_schema', 'tables', 'hits', 'CONSTANT'];

describe('the queries of a working day', () => {
  it('read no whole table that grows with history', async () => {
    const window = await createWorld().openWindow();
    const { all } = Sqlite.prototype;
    const plans = new Map();
    let partial: string[];

    afterTest(() => mock.restoreAll());
    mock.method(Sqlite.prototype, 'all', function (sql, params) {
      const indexes = "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '%WHERE%'";
      partial ??= all.call(this, indexes).map(({ name }) => name);
      // A bare count reads pages, and not rows.
      if (!plans.has(sql) && !/^SELECT count\(\*\) AS count FROM \w+$/.test(sql))
        plans.set(sql, all.call(this, `EXPLAIN QUERY PLAN ${sql}`, params));
      return all.call(this, sql, params);
    });

    const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
    await window.ask(ada, 'Hello');
    await (await toolsOf(ada)).call('delegate', { to: 'bo', text: 'Count' });
    await window.turnWhere(ada, ({ source, state }) => source !== 'user' && state === 'completed');
    await window.call('turns.search', { query: 'hello' });
    await window.call('worktrees.get', { agentId: ada.id });
    await window.call('needs.get', { scope: 'window' });
    await window.close(bo);
    await window.call('agents.list', { state: 'archived', scope: 'window', query: 'bo' });
    await window.reopen(bo);

    const isWhole = ({ detail }) => {
      const [, table, index] = /^SCAN (\w+)(?: USING (?:COVERING )?INDEX (\w+))?/.exec(detail) ?? [];
      return table && !SMALL.includes(table) && !partial.includes(index) && !detail.includes('VIRTUAL');
    };
    assert.ok(plans.size > 50, `only ${plans.size} queries were seen`);
    assert.deepEqual(
      [...plans].filter(([, plan]) => plan.some(isWhole)).map(([sql]) => sql),
      [],
    );
  });
});

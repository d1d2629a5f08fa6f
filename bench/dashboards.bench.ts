import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import Papa from 'papaparse';
import { createWorld } from '../test/support/world';
import { compare, time } from './measure';

function salesFile(rows) {
  const line = (_, index) => {
    const at = new Date(Date.UTC(2024, 0, 1, 0, index)).toISOString();
    return `${at},Shop ${index % 40},${index % 97},${(Math.random() * 5000).toFixed(2)},${index % 3 === 0}`;
  };
  return `at,shop,units,revenue,paid\n${Array.from({ length: rows }, line).join('\n')}\n`;
}

/** Each is timed beside the parser alone on the same file, which is also the stall that the worker spares the host. */
export default async function () {
  const world = createWorld();
  const window = await world.openWindow();
  const { id: agentId } = await window.start();

  for (const rows of [10_000, 100_000]) {
    const [name, path, size] = [
      `sales ${rows}`,
      join(world.folder, `${rows}.csv`),
      `${rows.toLocaleString('en')} rows`,
    ];
    writeFileSync(path, salesFile(rows));
    const parse = await time(5, () =>
      Papa.parse(readFileSync(path, 'utf8'), { header: true, dynamicTyping: true }),
    );
    const report = (what, ms) => compare(`${what}, ${size}`, ms, 'parsing alone', parse.median);

    const stalls = monitorEventLoopDelay({ resolution: 1 });
    stalls.enable();
    report(
      'import',
      (await time(5, () => window.call('datasets.import', { agentId, name, path, replace: true }))).median,
    );

    for (const [kind, x] of [
      ['line', 'at'],
      ['bar', 'shop'],
    ]) {
      const { id } = await window.call('widgets.set', {
        agentId,
        title: kind,
        dataset: name,
        kind,
        x,
        columns: ['revenue'],
      });
      report(`a ${kind} chart’s data`, (await time(5, () => window.call('widgets.data', { id }))).median);
    }
    report(
      'adding a row',
      (await time(20, () => window.call('datasets.write', { agentId, name, rows: [{ units: 1 }] }))).median,
    );
    stalls.disable();
    report('the host’s longest stall in all this', stalls.max / 1e6);
  }
}

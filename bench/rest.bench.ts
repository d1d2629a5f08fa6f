import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../scripts/lib/tools.mjs';
import { cpuMs, inHost, memoryOf, settle, startAsleep, wake } from './editor';
import { exceed, report, upTo } from './measure';

const AGENTS = 20;
const MINUTE_MS = 60_000;

/** Counts every process that the host starts, and every file that it looks at or writes, for a minute. */
async function idleMinute(window) {
  await settle(window);
  await inHost(window, ({ require }) => {
    const fs = require('node:fs');
    globalThis.counts = { processes: 0, files: 0 };
    const count = (kind, owner, names) => {
      for (const name of names.filter((each) => typeof owner[each] === 'function')) {
        owner[name] = new Proxy(owner[name], {
          apply(...call) {
            counts[kind] += 1;
            return Reflect.apply(...call);
          },
        });
      }
    };
    if (globalThis.counting) return;
    globalThis.counting = true;
    count('processes', require('node:child_process').ChildProcess.prototype, ['spawn']);
    const verbs = (owner) =>
      Object.keys(owner).filter((name) => /^(open|read|write|append|l?stat|exists)/.test(name));
    for (const owner of [fs, fs.promises]) count('files', owner, verbs(owner));
  });

  const before = await cpuMs(window);
  await sleep(MINUTE_MS);
  const cpu = (await cpuMs(window)) - before;
  const pid = await window.probe('pid');
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
    .split(' ')
    .filter(Boolean).length;
  const { processes, files } = await inHost(window, () => counts);
  return { cpu, files, processes: processes + children };
}

const lastWrites = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => `${name} ${statSync(join(folder, name)).mtimeMs}`);

/** Memory on an empty store, and a minute in which twenty real Claude Codes wait. */
export default async function () {
  report('the package', statSync(join(root, 'muster.vsix')).size / 2 ** 20, 'MB', 3);

  const { window, storage } = await startAsleep();
  const bare = { idle: await idleMinute(window), memory: await memoryOf(window) };
  await wake(window);
  exceed('memory, empty', (await memoryOf(window)).resident, 'the bare host', bare.memory.resident, 'MB', 40);

  await window.showSidebar();
  for (const index of upTo(AGENTS)) {
    await window.ask(await window.start({ name: `Agent ${index}`, profile: 'claude' }), 'Hello');
  }
  await sleep(MINUTE_MS / 2);
  const before = new Set(lastWrites(storage));
  const idle = await idleMinute(window);

  const what = `a minute with ${AGENTS} idle agents`;
  exceed(`${what}, CPU`, idle.cpu, 'the bare host', bare.idle.cpu, 'ms');
  exceed(`${what}, child processes`, idle.processes, 'the bare host', bare.idle.processes, 'processes', 0);
  exceed(`${what}, file access`, idle.files, 'the bare host', bare.idle.files, 'calls', 0);
  report(`${what}, written`, lastWrites(storage).filter((file) => !before.has(file)).length, 'files', 0);
}

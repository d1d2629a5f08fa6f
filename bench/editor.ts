// Measures inside the real extension host. A function given to `inHost` is sent as source, so it can use no outer name.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from '../test/editor/support/editor';
import { installedExtensions } from '../test/editor/support/machine';

export const inHost = (window, body, input?) => window.probe('run', String(body), input);

/** The editor with the packaged extension, which stays asleep until `wake`. */
export async function startAsleep(options = {}) {
  const extensions = installedExtensions();
  const folder = readdirSync(extensions).find((name) => name.startsWith('muster.muster'));
  const path = join(extensions, folder, 'package.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), activationEvents: [] }));

  const editor = await startEditor({ settings: { 'muster.notifications': false }, ...options });
  await settle(editor.window);
  return { ...editor, storage: join(editor.profile, 'User', 'globalStorage', 'muster.muster') };
}

export const wake = (window) =>
  inHost(window, async ({ muster }) => {
    await (await muster.activate()).call('agents.list', { limit: 1 });
  });

export const cpuMs = (window) =>
  inHost(window, () => (process.cpuUsage().user + process.cpuUsage().system) / 1000);

/** Waits until the host has done next to nothing for two seconds. */
export async function settle(window) {
  for (let before = await cpuMs(window), used = Infinity; used > 40; before += used) {
    await sleep(2000);
    used = (await cpuMs(window)) - before;
  }
}

/** The host's resident memory and its parts in MB, once garbage has been collected. */
export async function memoryOf(window) {
  await settle(window);
  return inHost(window, async ({ require }) => {
    const session = new (require('node:inspector/promises').Session)();
    session.connect();
    await session.post('HeapProfiler.collectGarbage');
    session.disconnect();
    await require('node:timers/promises').setTimeout(3000);
    const { rss, heapUsed, heapTotal, external } = process.memoryUsage();
    const parts = { heap: heapUsed, 'the heap’s spare room': heapTotal - heapUsed, buffers: external };
    const all = { resident: rss, ...parts, 'native memory and code': rss - heapTotal - external };
    return Object.fromEntries(Object.entries(all).map(([part, bytes]) => [part, bytes / 2 ** 20]));
  });
}

/** How long the host could not run a timer during `body`: at most, and in all the gaps of over 5 ms. */
export async function stallsDuring(window, body) {
  await inHost(window, () => {
    let last = performance.now();
    const gaps = [];
    const timer = setInterval(() => {
      gaps.push(performance.now() - last);
      last = performance.now();
    }, 1);
    globalThis.stalls = { gaps, timer };
  });
  await body();
  return inHost(window, () => {
    clearInterval(stalls.timer);
    const long = stalls.gaps.filter((gap) => gap > 5);
    return { longest: Math.max(0, ...long), total: long.reduce((sum, gap) => sum + gap, 0) };
  });
}

/** From now on, notes on the wall clock each time that the status on an agent's card changes. */
export async function watchCards(window) {
  await window.showSidebar();
  const body = window.sidebar.locator('body');
  await body.evaluate((element) => {
    const shown = new Map();
    globalThis.changes = {};
    new MutationObserver(() => {
      for (const card of element.querySelectorAll('.card')) {
        const [{ agent }, status] = [card.dataset, card.querySelector('.status').className];
        if (shown.has(agent) && shown.get(agent) !== status) {
          changes[agent] = [...(changes[agent] ?? []), Date.now()];
        }
        shown.set(agent, status);
      }
    }).observe(element, { subtree: true, childList: true, attributes: true });
    // This change makes it note the statuses as they are now.
    element.dataset.watched = '';
  });
  return () => body.evaluate(() => changes);
}

export function storeMb(storage) {
  const folder = join(storage, 'store');
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 2 ** 20;
}

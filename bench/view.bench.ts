import { setTimeout as sleep } from 'node:timers/promises';
import { write } from '../test/support/scratch';
import { toySaw } from '../test/support/toy';
import { inHost, settle, stallsDuring, startAsleep, wake, watchCards } from './editor';
import { exceed, report, summarize, upTo } from './measure';
import { sentence } from './seed';

const AGENTS = 20;
const TURNS = 3;
const STATUSES = ['working', 'waiting', 'working', 'idle'];
const MEAN_PAUSE_MS = 3000;

/** The least that any extension needs to put a word on the screen. */
async function timeStatusBar(window) {
  await window.page.locator('.part.statusbar').evaluate((bar) => {
    globalThis.delays = [];
    new MutationObserver(() => {
      const sent = /sent (\d+)/.exec(bar.textContent)?.[1];
      if (sent) delays.push(Date.now() - sent);
    }).observe(bar, { subtree: true, childList: true });
  });
  await inHost(window, async ({ vscode, require }) => {
    const item = vscode.window.createStatusBarItem();
    for (let round = 0; round < 50; round += 1) {
      item.text = `sent ${Date.now()}`;
      item.show();
      await require('node:timers/promises').setTimeout(100);
    }
    item.dispose();
  });
  return summarize(await window.page.evaluate(() => delays)).p95;
}

/** Plays an agent's turns, in which it changes a file, and returns when each event was posted. */
async function keepBusy(agent) {
  const headers = { authorization: `Bearer ${toySaw(agent, 'token')[0]}` };
  const url = `${toySaw(agent, 'url')[0]}/events`;
  const posted = [];
  for (const status of upTo(TURNS).flatMap(() => STATUSES)) {
    await sleep(500 + Math.random() * 2 * (MEAN_PAUSE_MS - 500));
    if (status === 'idle') write(agent.cwd, { [`${agent.id}.txt`]: sentence(40) });
    posted.push(Date.now());
    await fetch(url, { method: 'POST', headers, body: JSON.stringify({ status, reply: sentence(30) }) });
  }
  return posted;
}

/** From posting an event to the gateway until its card has changed, on the wall clock of one machine. */
export default async function () {
  const { window, openWindow } = await startAsleep();
  const floor = await timeStatusBar(window);
  await wake(window);
  const agents = [];
  for (const index of upTo(AGENTS)) agents.push(await window.start({ name: `Agent ${index}` }));

  async function measureIn(shown, where, atMost) {
    const changes = await watchCards(shown);
    await settle(shown);
    let posted: number[][];
    const stalls = await stallsDuring(shown, async () => {
      posted = await Promise.all(agents.map(keepBusy));
      await sleep(1000);
    });

    const changed = await changes();
    const delays = agents.flatMap(({ id }, index) =>
      posted[index].map((sent) => (changed[id].find((at) => at >= sent) ?? Infinity) - sent),
    );
    const { median, p95 } = summarize(delays);
    exceed(`an event to its card in ${where}, median`, median, 'a status bar item’s p95', floor, 'ms');
    report(`an event to its card in ${where}, p95`, p95, 'ms', atMost);
    report(`the longest stall there, with ${AGENTS} agents busy`, stalls.longest, 'ms', 100);
  }

  await measureIn(window, 'its window', 50);
  await measureIn(await openWindow(), 'a second window', 100);
}

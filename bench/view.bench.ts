import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from '../test/editor/support/editor';
import { toySaw } from '../test/support/toy';
import { compare, summarize } from './measure';

const AGENTS = 20;
const EVENTS = 200;
const QUICKEST_PEER_POLL_MS = 100;

/** From posting an event to the gateway until its card has changed, on the wall clock of one machine. */
export default async function () {
  const { window } = await startEditor();
  const agents = [];
  for (let index = 0; index < AGENTS; index += 1) agents.push(await window.start({ name: `Agent ${index}` }));
  await window.showSidebar();
  await window.probe('setting', 'muster.notifications', false);
  await window.card(agents.at(-1).name).waitFor();

  const sidebar = window.sidebar.locator('body');
  await sidebar.evaluate((body) => {
    globalThis.changes = [];
    const options = { subtree: true, attributeFilter: ['title'] };
    new MutationObserver((records) => {
      if (records.some(({ target }) => target.matches('.card .status'))) changes.push(Date.now());
    }).observe(body, options);
  });

  const posted = [];
  for (let index = 0; index < EVENTS; index += 1) {
    const agent = agents[index % AGENTS];
    const status = ['working', 'waiting', 'working', 'idle'][Math.floor(index / AGENTS) % 4];
    const headers = { authorization: `Bearer ${toySaw(agent, 'token')[0]}` };
    const url = `${toySaw(agent, 'url')[0]}/events`;

    posted.push(Date.now());
    await fetch(url, { method: 'POST', headers, body: JSON.stringify({ status, reply: 'Done.' }) });
    await sleep(150);
  }

  const changed = await sidebar.evaluate(() => changes);
  if (changed.length !== EVENTS) throw new Error(`${EVENTS} events changed a card ${changed.length} times`);
  const { median, p95 } = summarize(changed.map((at, index) => at - posted[index]));
  compare(
    `event to card, ${AGENTS} agents, median`,
    median,
    'the quickest peer’s poll',
    QUICKEST_PEER_POLL_MS,
  );
  compare(
    `event to card, ${AGENTS} agents, p95`,
    p95,
    'the quickest peer’s poll',
    QUICKEST_PEER_POLL_MS,
    0.5,
  );
}

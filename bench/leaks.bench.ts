import { inHost, memoryOf, stallsDuring, startAsleep, storeMb, wake } from './editor';
import { exceed, report, upTo } from './measure';

const AGENTS = 10;

const takeTurns = (window, agents, count) =>
  inHost(
    window,
    async ({ muster: { exports: api } }, { ids, each }) => {
      const isOver = async (agentId) =>
        (await api.call('turns.list', { agentId, newestFirst: true, limit: 1 })).items[0].state ===
        'completed';
      for (let round = 0; round < each; round += 10) {
        for (const agentId of ids) {
          for (let turn = 0; turn < 10; turn += 1)
            await api.call('turns.send', { agentId, text: `Step ${round + turn}` });
        }
        for (const agentId of ids) {
          while (!(await isOver(agentId))) await new Promise((resolve) => setTimeout(resolve, 50));
        }
      }
    },
    { ids: agents.map(({ id }) => id), each: count / AGENTS },
  );

async function cycle(window, agents, count) {
  for (const _ of upTo(count / AGENTS)) {
    await Promise.all(agents.map((agent) => window.close(agent).then(() => window.reopen(agent))));
  }
}

/** Memory at rest after a warm-up, and again after long use with the sidebar open. */
export default async function () {
  const { window, storage } = await startAsleep();
  await wake(window);
  await window.showSidebar();
  const agents = [];
  for (const index of upTo(AGENTS))
    agents.push(await window.start({ name: `Agent ${index}`, cwd: undefined }));

  for (const [what, work, count] of [
    ['turns', takeTurns, 10_000],
    ['close-and-reopen cycles', cycle, 500],
  ]) {
    await work(window, agents, count / 10);
    const [before, storeBefore] = [await memoryOf(window), storeMb(storage)];
    const stalls = await stallsDuring(window, () => work(window, agents, count));
    const [after, grown] = [await memoryOf(window), storeMb(storage) - storeBefore];

    const when = `after ${count.toLocaleString('en')} ${what}`;
    for (const part of Object.keys(after))
      exceed(`${part} ${when}`, after[part], 'before', before[part], 'MB');
    report(`the store’s growth ${when}`, grown, 'MB');
    report(`the longest stall in those ${what}`, stalls.longest, 'ms');
  }
}

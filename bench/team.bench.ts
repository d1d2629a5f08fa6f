import { once } from 'node:events';
import { watch } from 'node:fs';
import { toolsOf } from '../test/support/tools';
import { createWorld } from '../test/support/world';
import { compare, summarize, time } from './measure';
import { seedAgent, sentence, withStore } from './seed';

async function measureAt(turns) {
  const world = createWorld();
  await withStore(world, async (store) => {
    for (let agent = 0; agent < 10; agent += 1) await seedAgent(store, world, turns / 10);
  });
  const window = await world.openWindow();
  const [sender, receiver] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
  const tools = await toolsOf(sender);

  // The toy CLI writes down each prompt as it arrives.
  const arrivals = watch(receiver.home);
  const deliveries = [];
  for (let round = 0; round < 100; round += 1) {
    const [started, arrived] = [performance.now(), once(arrivals, 'change')];
    const sending = window.call('messages.send', { from: sender.id, to: receiver.id, text: sentence(12) });
    await arrived;
    deliveries.push(performance.now() - started);
    await window.settled(await sending);
  }
  arrivals.close();

  const result = {
    'a message reaching a CLI': summarize(deliveries).median,
    'a tool call': (await time(200, () => tools.call('list_colleagues'))).median,
    'a search, p95': (await time(300, () => window.call('turns.search', { query: sentence(2), limit: 50 })))
      .p95,
  };
  await window.quit();
  return result;
}

export default async function () {
  const [small, large] = [await measureAt(1000), await measureAt(100_000)];
  for (const what of Object.keys(large))
    compare(`${what}, at 100,000 turns`, large[what], 'at 1,000', small[what]);
}

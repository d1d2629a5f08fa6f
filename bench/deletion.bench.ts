import { createWorld } from '../test/support/world';
import { compare, time } from './measure';
import { seedAgent, withStore } from './seed';

/** Deletes agents of these sizes in turn, each beside all that come after it. */
async function deleteEach(sizes) {
  const world = createWorld();
  const agents = await withStore(world, async (store) => {
    const seeded = [];
    for (const size of sizes) seeded.push(await seedAgent(store, world, size));
    return seeded;
  });

  const window = await world.openWindow();
  const times = [];
  for (const { id, name } of agents)
    times.push((await time(1, () => window.call('agents.delete', { id, name }))).median);
  await window.quit();
  return times;
}

export default async function () {
  // The small agent warms the engine up.
  const [, alone] = await deleteEach([2000, 10_000]);
  const [, beside, large] = await deleteEach([2000, 10_000, 100_000]);
  compare('deleting 100,000 records', large, '10,000', alone, 10);
  compare('deleting 10,000 beside 100,000 of another agent’s', beside, 'alone', alone, 1.5);
}

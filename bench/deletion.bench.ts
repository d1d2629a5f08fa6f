import { cpSync } from 'node:fs';
import { createWorld } from '../test/support/world';
import { compare, summarize, time } from './measure';
import { seedAgent, withStore } from './seed';

const ROUNDS = 3;

/** Deletes agents of these sizes in turn, each beside all that come after it. Returns the median times. */
async function deleteEach(sizes) {
  const seeded = createWorld();
  const agents = [];
  await withStore(seeded, async (store) => {
    for (const size of sizes) agents.push({ ...(await seedAgent(store, seeded, size)), samples: [] });
  });

  for (let round = 0; round < ROUNDS; round += 1) {
    const world = createWorld();
    cpSync(seeded.storage, world.storage, { recursive: true });
    const window = await world.openWindow();
    for (const { id, name, samples } of agents) {
      samples.push((await time(1, () => window.call('agents.delete', { id, name }))).median);
    }
    await window.quit();
  }
  return agents.map(({ samples }) => summarize(samples).median);
}

export default async function () {
  const [alone] = await deleteEach([10_000]);
  const [beside, large] = await deleteEach([10_000, 100_000]);
  compare('deleting 100,000 records', large, '10,000', alone, 10);
  compare('deleting 10,000 beside 100,000 of another agent’s', beside, 'alone', alone, 1.5);
}

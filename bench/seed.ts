import { randomUUID } from 'node:crypto';
import { migrations } from '../src/storage/schema';
import { queueTurn } from '../src/work/queue';
import { settleTurn } from '../src/work/settle';
import { openStore } from '../test/storage/open';

const letter = () => 'etaoinshrdlcumwfgypbvk'[Math.floor(22 * Math.random() ** 1.5)];
const VOCABULARY = Array.from({ length: 50_000 }, (_, rank) =>
  Array.from({ length: 2 + Math.log(rank + 2) / 1.5 }, letter).join(''),
);

/** Prose-like text, different at every run: a few short, common words and a long tail of rare ones. */
export const sentence = (words) =>
  Array.from({ length: words }, () => VOCABULARY[Math.floor(VOCABULARY.length ** Math.random()) - 1]).join(
    ' ',
  );

/** These fill a page of hits in a small store too. */
export const commonWord = () => VOCABULARY[Math.floor(Math.random() * 20)];

/** Opens a world's store beside its windows, to fill it faster than the API could. */
export async function withStore({ storage }, body) {
  const store = await openStore(storage, { migrations });
  const result = await body(store);
  // The first only waits for one that began while the store was being filled.
  await store.compact();
  await store.compact();
  await store.close();
  return result;
}

function insertAgent(tx, { home, repo }) {
  const agent = { id: randomUUID(), name: sentence(3) };
  const order = tx.get('SELECT coalesce(max(closedOrder), 0) + 1 AS next FROM agents').next;
  tx.insert('agents', {
    ...{ ...agent, request: '', searchText: agent.name, profile: 'toy', acceptsPrompts: true },
    ...{ home: `${home}/agents/${agent.id}`, project: repo, baseCwd: repo, cwd: repo },
    ...{ state: 'archived', closedOrder: order, createdAt: new Date().toISOString() },
  });
  return agent;
}

function insertTurns(tx, agentId, count) {
  for (let index = 0; index < count; index += 1) {
    const turn = queueTurn(tx, { agentId, source: 'user', text: sentence(12) });
    settleTurn(tx, turn, { state: 'completed', reply: sentence(30) });
    tx.update('turns', turn.id, { snapshot: 'after' });
  }
}

/** Adds an archived agent with this many finished turns, and returns it. */
export async function seedAgent(store, world, turns) {
  const agent = await store.write((tx) => insertAgent(tx, world));
  for (let done = 0; done < turns; done += 2000) {
    await store.write((tx) => insertTurns(tx, agent.id, Math.min(2000, turns - done)));
  }
  return agent;
}

/** Adds archived agents with ten turns each, a hundred at a time. */
export async function seedArchive(store, world, agents) {
  for (let done = 0; done < agents; done += 100) {
    await store.write((tx) => {
      for (let index = 0; index < 100; index += 1) insertTurns(tx, insertAgent(tx, world).id, 10);
    });
  }
}

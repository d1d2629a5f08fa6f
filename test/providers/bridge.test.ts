import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBridge } from '../../src/providers/bridge';
import { liveRunOf } from '../../src/records/runs';
import { migrations } from '../../src/storage/schema';
import { applyBatch } from '../../src/work/events';
import { openStore } from '../storage/open';
import { afterTest } from '../support/scratch';
import { createWorld } from '../support/world';

/** Returns the prompts that a bridge takes from a server which gives these answers, and then refuses it. */
async function promptsTakenFrom(answers) {
  const server = createServer((_, response) => {
    const orders = answers.shift();
    response.writeHead(orders ? 200 : 401).end(JSON.stringify(orders));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());

  const taken = [];
  const request = (url, init) =>
    fetch(url, init).then(async (response) => ({ status: response.status, text: await response.text() }));
  const host = {
    url: `http://127.0.0.1:${server.address().port}`,
    token: 'token',
    runId: 'secret-run',
    request,
    sleep,
  };
  await createBridge().connect(host, { prompt: ({ attempt }) => taken.push(attempt), stop() {} });
  return taken;
}

const orders = (runId, attempt) => ({
  runId,
  version: '1',
  prompts: [{ turnId: 'turn', attempt, text: 'hello' }],
  stop: [],
  approvals: [],
});

describe('a bridge', () => {
  it('takes a prompt once, however often the orders repeat it, and again only if it is sent again', async () => {
    assert.deepEqual(
      await promptsTakenFrom([1, 1, 1, 2].map((attempt) => orders('secret-run', attempt))),
      [1, 2],
    );
  });

  it('takes no orders from a stranger on the port', async () => {
    assert.deepEqual(await promptsTakenFrom([orders('a-guess', 1)]), []);
  });

  it('has a batch count once, though it is posted again when the answer was lost', async () => {
    const world = createWorld();
    const window = await world.openWindow();
    const agent = await window.start();
    const store = await openStore(world.storage, { migrations });
    afterTest(() => store.close());

    const batch = { events: [{ number: 7, event: { type: 'prompted', text: 'typed', source: 'terminal' } }] };
    for (const _ of ['first', 'again'])
      await store.write((tx) => applyBatch(tx, liveRunOf(tx, agent.id), batch));
    assert.equal((await window.turns(agent)).length, 1);
  });
});

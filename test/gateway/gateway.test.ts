import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { BODY_LIMIT } from '../../src/gateway/requests';
import { afterTest } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

const WAITING = JSON.stringify({ status: 'waiting' });

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start({ isolate: false });
  const [[url], [token]] = [toySaw(agent, 'url'), toySaw(agent, 'token')];

  async function post({
    headers = { authorization: `Bearer ${token}` },
    body = WAITING,
    path = '/events',
  } = {}) {
    const [response] = await once(
      request(url + path, { method: 'POST', headers, agent: false }).end(body),
      'response',
    );
    return response.resume().statusCode;
  }
  return { ...world, window, agent, url, token, post };
}

describe('the gateway', () => {
  it('takes an event from the run that its token names', async () => {
    const { window, agent, post } = await setUp();
    const other = await window.start();
    assert.equal(await post(), 200);
    assert.deepEqual(
      [(await window.get(agent)).status, (await window.get(other)).status],
      ['waiting', 'idle'],
    );
  });

  for (const path of ['/events', '/mcp']) {
    it(`refuses a missing, foreign or expired token at ${path}`, async () => {
      const { window, agent, post } = await setUp();
      const foreign = await setUp();
      assert.equal(await post({ path, headers: {} }), 401);
      assert.equal(await post({ path, headers: { authorization: `Bearer ${foreign.token}` } }), 401);

      await window.close(agent);
      await window.reopen(agent);
      assert.equal(await post({ path }), 401);
    });

    it(`refuses a browser’s request and an oversized body at ${path}`, async () => {
      const { window, agent, post, token } = await setUp();
      for (const header of [
        { origin: 'https://example.com' },
        { host: 'example.com:80' },
        { 'sec-fetch-site': 'none' },
      ]) {
        assert.equal(await post({ path, headers: { authorization: `Bearer ${token}`, ...header } }), 403);
      }
      const announced = { authorization: `Bearer ${token}`, 'content-length': BODY_LIMIT + 1 };
      assert.equal(await post({ path, headers: announced }), 413);
      assert.equal((await window.get(agent)).status, 'idle');
    });
  }

  it('takes nothing from an oversized body that does not announce its length', async () => {
    const { window, agent, post, token } = await setUp();
    const headers = { authorization: `Bearer ${token}`, 'transfer-encoding': 'chunked' };
    assert.notEqual(
      await post({ headers, body: WAITING + ' '.repeat(BODY_LIMIT) }).catch(() => 'hung up'),
      200,
    );
    assert.equal((await window.get(agent)).status, 'idle');
  });

  it('refuses a body that is not an event', async () => {
    const { post } = await setUp();
    for (const body of ['{', '', '{"status":"asleep"}']) assert.equal(await post({ body }), 400);
  });

  it('keeps the token out of the store and the command line', async () => {
    const { storage, token, pty, agent } = await setUp();
    const journals = readdirSync(join(storage, 'store')).filter((name) => name.endsWith('.log'));
    const stored = journals.map((name) => readFileSync(join(storage, 'store', name), 'utf8')).join();
    assert.ok(stored.includes(agent.id));
    assert.ok(!(stored + pty.argsOf(agent.pid)).includes(token));
  });

  it('takes no port that a worktree may be given', async () => {
    const port = Number(new URL((await setUp()).url).port);
    assert.ok(port >= 32_000 && port < 32_768, String(port));
  });

  it('moves to another window when its own goes', async () => {
    const { window, agent, openWindow } = await setUp();
    const second = await openWindow();
    second.terminals.show(agent.pid);
    await window.quit();
    assert.equal((await second.ask(agent, 'hello')).state, 'completed');
  });

  it('takes a new port from a stranger, and shows the runs that cannot follow as unknown', async () => {
    const { window, agent, reload, url } = await setUp();
    const stranger = createServer((_, response) => response.end());
    afterTest(() => stranger.close());

    const next = await reload(window, () =>
      once(stranger.listen(new URL(url).port, '127.0.0.1'), 'listening'),
    );
    await next.reach(agent, { status: 'unknown', statusDetail: 'cutOff' });
    assert.equal((await next.ask(await next.start(), 'hello')).state, 'completed');
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterTest, until } from '../support/scratch';
import { createWorld } from '../support/world';

const TWO_BEATS_MS = 2200;

describe('a window at rest', () => {
  async function atRest() {
    const window = await createWorld().openWindow();
    const agent = await window.start();
    const touches = ['readFileSync', 'openSync', 'readdirSync'].map((name) => mock.method(fs, name).mock);
    afterTest(() => mock.restoreAll());

    await until(async () => {
      for (const each of touches) each.resetCalls();
      await sleep(TWO_BEATS_MS);
      return touches.every((each) => each.callCount() === 0);
    });
    return { window, agent };
  }

  it('looks at no file or process, and still learns of a death', async () => {
    const { window, agent } = await atRest();
    process.kill(agent.pid, 'SIGKILL');
    assert.equal((await window.reach(agent, { state: 'restorable' })).pid, null);
  });

  it('follows a process that outlives its terminal', async () => {
    const { window, agent } = await atRest();
    process.kill(agent.pid, 'SIGSTOP');
    // Until it has really stopped, the terminal's hang-up would end it.
    await until(() => execFileSync('ps', ['-o', 'state=', '-p', String(agent.pid)]).includes('T'));
    window.terminals.close(agent.pid);
    await sleep(TWO_BEATS_MS);
    assert.equal((await window.get(agent)).state, 'active');

    process.kill(agent.pid, 'SIGKILL');
    await window.reach(agent, { state: 'restorable' });
  });
});

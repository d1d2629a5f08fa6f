import assert from 'node:assert/strict';
import { identify } from '../../src/processes/table';
import { createWorld } from '../support/world';

describe('an agent whose terminal is in another workspace', () => {
  it('is restarted here only once that window has gone, and keeps its clean worktree', async () => {
    const { openWindow, repo, folder } = createWorld();
    const [old, wider] = [await openWindow(), await openWindow({ folders: [repo, folder] })];
    const agent = await old.start();
    await old.ask(agent, 'hello');
    await wider.reach(agent, { status: 'idle' });

    await wider.engine.stranded.restartHere(agent.id);
    assert.equal((await wider.get(agent)).pid, agent.pid);

    await old.quit();
    await wider.engine.stranded.restartHere(agent.id);
    const { cwd, sessionId, pid } = await wider.get(agent);
    assert.deepEqual([cwd, sessionId], [agent.cwd, agent.sessionId]);
    assert.ok(wider.terminals.has(pid));
    assert.equal(await identify(agent.pid), undefined);
  });
});

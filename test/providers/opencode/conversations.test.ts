import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { setUp } from '../conformance/setup';
import { opencodeRig, rigWith } from './rig';

describe('OpenCode’s conversations', () => {
  it('works in the base repository once its worktree is gone', async () => {
    const { window, world, start, provider } = await setUp(rigWith({ permission: {} }));
    const agent = await start();
    await window.ask(agent, 'About apples');
    await window.close(agent);
    assert.ok(!existsSync(agent.cwd));

    const reopened = await window.reopen(agent);
    assert.equal((await window.ask(agent, 'Make it [[run touch made.txt]]')).state, 'completed');
    assert.ok(existsSync(join(world.repo, 'made.txt')));

    const { command, env } = world.profiles.opencode;
    const found = await provider.findConversations([world.repo], { command, env: { ...world.env, ...env } });
    assert.deepEqual(
      found.map(({ id, cwd }) => [id, cwd]),
      [[reopened.agent.sessionId, world.repo]],
    );
  });

  it('says that a deleted conversation is gone, and offers a new one', async () => {
    const { window, world, start } = await setUp(opencodeRig);
    const agent = await start({ isolate: false });
    await window.ask(agent, 'About apples');
    const { sessionId } = await window.close(agent);
    const { command, env } = world.profiles.opencode;
    await promisify(execFile)(command, ['session', 'delete', sessionId], {
      cwd: world.repo,
      env: { ...world.env, ...env },
    });

    await assert.rejects(window.reopen(agent), { key: 'conversation.gone', details: { offer: 'fresh' } });
    assert.equal((await window.reopen(agent, { fresh: true })).conversation, 'new');
  });
});

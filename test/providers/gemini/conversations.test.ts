import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { geminiRig } from './rig';

async function closedAgent() {
  const stage = await setUp(geminiRig);
  const agent = await stage.start();
  await stage.window.ask(agent, '/apples are the topic');
  await stage.window.close(agent);
  return { ...stage, agent, stores: join(stage.world.userHome, '.gemini', 'tmp') };
}

async function assertResumes({ window, model, agent }) {
  assert.equal((await window.reopen(agent)).conversation, 'resumed');
  await window.ask(agent, 'Go on');
  assert.match(model.requests.at(-1).text, /apples are the topic/);
}

describe('Gemini CLI’s conversations', () => {
  it('come back from Muster’s copy after the CLI has cleaned its own away', async () => {
    const stage = await closedAgent();
    rmSync(stage.stores, { recursive: true });
    await assertResumes(stage);
  });

  it('follow the agent into the repository when its worktree is gone', async () => {
    const stage = await closedAgent();
    git(stage.world.repo, 'worktree', 'remove', '--force', stage.agent.cwd);
    await assertResumes(stage);
  });

  it('are said to be gone when nobody has a copy', async () => {
    const { window, agent, stores } = await closedAgent();
    for (const folder of [stores, join(agent.home, 'transcripts')]) rmSync(folder, { recursive: true });

    await assert.rejects(window.reopen(agent), {
      message: /conversation\.gone/,
      details: { offer: 'fresh' },
    });
    assert.equal((await window.reopen(agent, { fresh: true })).conversation, 'new');
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commit } from '../../support/scratch';
import { setUpCodex } from './setup';

async function withClosedAgent() {
  const context = await setUpCodex();
  const { window, world, start, profile } = context;
  commit(world.repo, { 'web/a.txt': '' });
  const agent = await start({ isolate: false, cwd: join(world.repo, 'web') });
  await window.ask(agent, 'About apples');
  const closed = await window.close(agent);
  return { ...context, agent: closed, env: { ...world.env, ...profile.env } };
}

describe('Codex’s conversations', () => {
  const losses = {
    'its file was removed': ({ home }) => rmSync(join(home, 'sessions'), { recursive: true }),
    'Codex deleted it': ({ profile, agent, env }) =>
      execFileSync(profile.command, ['delete', '--force', agent.sessionId], { env, stdio: 'pipe' }),
  };
  for (const [loss, lose] of Object.entries(losses)) {
    it(`resumes from Muster’s copy after ${loss}`, async () => {
      const context = await withClosedAgent();
      const { window, model, agent } = context;
      lose(context);

      assert.equal((await window.reopen(agent)).conversation, 'resumed');
      assert.equal((await window.ask(agent, 'Go on')).state, 'completed');
      assert.match(model.requests.at(-1).text, /About apples/);
    });
  }

  it('says when one is gone, and offers a new one', async () => {
    const { window, home, agent } = await withClosedAgent();
    for (const folder of [join(home, 'sessions'), join(agent.home, 'transcripts')])
      rmSync(folder, { recursive: true });

    await assert.rejects(window.reopen(agent), { key: 'conversation.gone', details: { offer: 'fresh' } });
    assert.equal((await window.reopen(agent, { fresh: true })).conversation, 'new');
  });

  it('follows /resume, and starts no second copy of one that is open elsewhere', async () => {
    const { window, agent, start, typeLine } = await withClosedAgent();
    const other = await start({ name: 'Other', isolate: false, cwd: agent.cwd });
    await typeLine(other, `/resume ${agent.sessionId}`);
    await window.reach(other, { sessionId: agent.sessionId });

    await assert.rejects(window.reopen(agent), { key: 'conversation.elsewhere' });
    await window.close(other);
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
  });

  it('finds those held in or below a folder, which resume', async () => {
    const { window, world, provider, profile, agent, env } = await withClosedAgent();
    const find = (folder) => provider.findConversations([folder], { command: profile.command, env });
    assert.deepEqual(await find(world.repo.slice(0, -1)), []);

    const [found, ...others] = await find(world.repo);
    assert.deepEqual([found.id, found.cwd, others], [agent.sessionId, agent.cwd, []]);
    assert.match(found.title, /apples/i);
    assert.ok(found.transcript.includes(found.id));
    assert.ok(Math.abs(Date.parse(found.updatedAt) - Date.now()) < 120_000);
    assert.equal((await window.reopen(agent)).agent.sessionId, found.id);
  });
});

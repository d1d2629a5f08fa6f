import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { listProcesses } from '../../../src/processes/table';
import { read, write } from '../../support/scratch';
import { setUp } from './setup';

export function conversationConformance(rig) {
  it('comes back with its conversation, its uncommitted work and its latest memory', async () => {
    const { window, model, start } = await setUp(rig);
    const agent = await start();
    await window.ask(agent, 'The password is marmalade');
    const { sessionId } = await window.get(agent);
    write(agent.cwd, { 'draft.txt': 'unsaved' });

    await window.close(agent);
    const left = await listProcesses(`MUSTER_HOME=${agent.home}`);
    assert.deepEqual(
      left.filter(({ marked }) => marked),
      [],
    );
    write(agent.home, { 'memory.md': 'The user likes tabs.' });

    const reopened = await window.reopen(agent);
    assert.deepEqual(
      [reopened.outcome, reopened.conversation, reopened.agent.sessionId, reopened.agent.cwd],
      ['restored', 'resumed', sessionId, agent.cwd],
    );
    await window.ask(agent, 'What was it?');
    assert.match(model.requests.at(-1).text, /The password is marmalade/);
    assert.match(model.requests.at(-1).text, /The user likes tabs\./);
    assert.equal(read(agent.cwd, 'draft.txt'), 'unsaved');
  });

  it('follows the user into a new conversation, and reopens that one', async () => {
    const { window, world, model, start, typeLine } = await setUp(rig);
    const agent = await start();
    await window.ask(agent, 'About apples');
    const before = await window.get(agent);
    write(agent.cwd, { 'draft.txt': '' });

    await typeLine(agent, rig.keys.newConversation);
    await (rig.newConversationShown?.({ window, world, agent, before }) ??
      window.until(agent, async () => (await window.get(agent)).sessionId !== before.sessionId));
    await window.ask(agent, 'About pears');
    assert.notEqual((await window.get(agent)).sessionId, before.sessionId);

    await window.close(agent);
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
    await window.ask(agent, 'Go on');
    assert.match(model.requests.at(-1).text, /About pears/);
    assert.doesNotMatch(model.requests.at(-1).text, /About apples/);
  });

  it('reopens cleanly when it was closed before its first message', async () => {
    const { window, start } = await setUp(rig);
    const agent = await start({ isolate: false });
    await window.close(agent);

    assert.equal((await window.reopen(agent)).conversation, 'new');
    assert.equal((await window.ask(agent, 'Hello')).state, 'completed');
  });

  it('keeps its conversation when its clean worktree could go at close', async () => {
    const { window, world, model, start, provider } = await setUp(rig);
    const agent = await start();
    await window.ask(agent, 'About apples');
    await window.close(agent);
    const kept = provider.tiesConversationToFolder ?? false;
    assert.equal(existsSync(agent.cwd), kept);

    for (const topic of ['About pears', 'About plums']) {
      const reopened = await window.reopen(agent);
      assert.deepEqual(
        [reopened.conversation, reopened.agent.cwd],
        ['resumed', kept ? agent.cwd : world.repo],
      );
      await window.ask(agent, topic);
      await window.close(agent);
    }
    assert.match(model.requests.at(-1).text, /About apples[\s\S]*About pears/);
  });

  it('is archived when the user leaves the CLI', async () => {
    const { window, start, typeLine } = await setUp(rig);
    const agent = await start();
    await window.ask(agent, 'Hello');
    await typeLine(agent, rig.keys.leave);
    await window.reach(agent, { state: 'archived' });
  });

  it('is restorable when killed mid-turn, and that turn is never played again', async () => {
    const { window, model, start } = await setUp(rig);
    const created = await start({ isolate: false });
    await window.ask(created, 'About apples');
    // A CLI saves its conversation a moment after the turn, but surely at a close.
    await window.close(created);
    const { agent } = await window.reopen(created);
    const turn = await window.send(agent, 'Think [[hold long]]');
    await window.until(agent, () => model.holds('long'));

    process.kill(agent.pid, 'SIGKILL');
    await window.reach(agent, { state: 'restorable', queueHeld: true });
    assert.equal((await window.settled(turn)).state, 'interrupted');

    assert.deepEqual(await window.call('agents.restoreTeam', {}), {
      restored: [agent.id],
      alreadyLive: [],
      failed: [],
    });
    await window.ask(agent, 'Go on');
    assert.equal(model.requests.length, 3);
    assert.match(model.requests.at(-1).text, /About apples/);
  });

  it('keeps two agents apart', async () => {
    const { window, model, start } = await setUp(rig);
    const agents = await Promise.all(['Ada', 'Bo'].map((name) => start({ name, soul: `Soul of ${name}.` })));
    const turns = await Promise.all(
      agents.map((agent) => window.ask(agent, `For ${agent.name} [[say I am ${agent.name}]]`)),
    );

    assert.deepEqual(
      turns.map(({ reply }) => reply),
      ['I am Ada', 'I am Bo'],
    );
    assert.doesNotMatch(model.asked('For Ada')[0].text, /Soul of Bo/);
    await window.close(agents[0]);
    assert.equal((await window.ask(agents[1], 'Still there?')).state, 'completed');
  });
}

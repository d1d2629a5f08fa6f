import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { endFamily } from '../../../src/processes/family';
import { identify } from '../../../src/processes/table';
import { afterTest, commit, makeRepository, read, until, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { claudeRig } from './rig';

const DOWN = '\x1b[B';

async function closedAfterSpeaking() {
  const context = await setUp(claudeRig);
  const agent = await context.start({ isolate: false });
  await context.window.ask(agent, 'About apples');
  await context.window.close(agent);
  return { ...context, agent, config: context.world.profiles.claude.env.CLAUDE_CONFIG_DIR };
}

describe('Claude Code', () => {
  it('waits at its trust dialog, and gets its first prompt, whole, after it', async () => {
    const { window, world, model, onScreen } = await setUp(claudeRig);
    const cwd = makeRepository(join(world.folder, 'untrusted'));
    const agent = await window.create({ profile: 'claude', cwd, prompt: 'First\nprompt' });

    await window.reach(agent, { status: 'waiting', statusDetail: 'startup', queued: 1 });
    await onScreen(agent, 'Trust this repository');
    world.pty.type(agent.pid, DOWN);
    await onScreen(agent, '❯ Yes');
    world.pty.type(agent.pid, '\r');

    await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.deepEqual(
      model.requests.map(({ prompt }) => prompt),
      ['First\nprompt'],
    );
  });

  it('answers no dialog that opens after its session has started', async () => {
    const { window, world, model, onScreen } = await setUp(claudeRig);
    const settings = JSON.stringify({ permissions: { defaultMode: 'acceptEdits' } });
    write(world.userHome, { '.claude/settings.json': settings });
    world.profiles.claude.args = [];
    const agent = await window.create({ profile: 'claude', prompt: 'First prompt' });

    await window.reach(agent, { status: 'waiting' });
    await onScreen(agent, 'Yes');
    world.pty.type(agent.pid, '\x1b');
    await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.equal(model.asked('First prompt').length, 1);
    assert.equal(
      JSON.parse(read(world.userHome, '.claude/settings.json')).permissions.defaultMode,
      'acceptEdits',
    );
  });

  it('keeps the user’s hooks, instructions and MCP servers, and edits none of their settings', async () => {
    const { window, world, model, start } = await setUp(claudeRig);
    const hook = { type: 'command', command: `touch ${join(world.folder, 'hooked')}` };
    const settings = JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } });
    const state = JSON.parse(read(world.userHome, '.claude/.claude.json'));
    const mcpServers = { mine: { command: 'touch', args: [join(world.folder, 'served')] } };
    write(world.userHome, {
      '.claude/settings.json': settings,
      '.claude/.claude.json': JSON.stringify({ ...state, mcpServers }),
    });
    commit(world.repo, { 'CLAUDE.md': 'Prefer small commits.' });

    await window.ask(await start(), 'Hello');
    assert.match(model.requests[0].text, /Prefer small commits/);
    await until(() => ['hooked', 'served'].every((name) => existsSync(join(world.folder, name))));
    assert.equal(read(world.userHome, '.claude/settings.json'), settings);
  });

  it('fails a turn that the user’s hook blocks, with the hook’s reason', async () => {
    const { window, world, start } = await setUp(claudeRig);
    const hook = { type: 'command', command: 'echo Not on Fridays >&2; exit 2' };
    write(world.userHome, {
      '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } }),
    });

    const turn = await window.ask(await start(), 'Deploy');
    assert.equal(turn.state, 'failed');
    assert.match(turn.error, /Not on Fridays/);
  });

  it('is unknown, and its prompts wait, when the user has switched hooks off', async () => {
    const { window, world, model } = await setUp(claudeRig);
    write(world.userHome, { '.claude/settings.json': JSON.stringify({ disableAllHooks: true }) });
    const agent = await window.create({ profile: 'claude', prompt: 'Hello' });

    await window.reach(agent, { status: 'unknown', statusDetail: 'noSignal', queued: 1 });
    assert.deepEqual(model.requests, []);
  });

  it('is idle with its queue held after a denied approval, and gives the draft back after the next prompt', async () => {
    const { window, world, model, start, onScreen } = await setUp(claudeRig);
    const agent = await start();
    const turn = await window.send(agent, 'Make it [[run touch made.txt]]');
    await onScreen(agent, 'Do you want to proceed');
    world.pty.type(agent.pid, '\x1b');
    assert.equal((await window.settled(turn)).state, 'interrupted');
    await window.reach(agent, { status: 'idle', queueHeld: true });

    world.pty.type(agent.pid, '!');
    await onScreen(agent, 'shell mode');
    world.pty.type(agent.pid, 'half typed');
    await onScreen(agent, 'half typed');
    assert.equal((await window.ask(agent, 'touch pwned')).state, 'completed');

    assert.ok(!existsSync(join(agent.cwd, 'pwned')));
    assert.doesNotMatch(model.requests.at(-1).text, /half typed|prompt from Muster/);
    await onScreen(agent, 'half typed');
  });

  it('works, and takes no prompt, while a subagent runs in the background', async () => {
    const { window, model, start } = await setUp(claudeRig);
    const agent = await start();
    const input = JSON.stringify({
      description: 'Look',
      prompt: 'Look [[hold sub]]',
      run_in_background: true,
    });
    const turn = await window.send(agent, `Send one out ⟦call Agent ${input}⟧`);
    const next = await window.send(agent, 'Next one');

    await window.settled(turn);
    await until(() => model.holds('sub'));
    const meanwhile = await window.get(agent);
    assert.deepEqual([meanwhile.status, meanwhile.queued], ['working', 1]);
    model.release('sub');
    assert.equal((await window.settled(next)).state, 'completed');
  });

  it('records what the user types mid-turn, once', async () => {
    const { window, model, start, typeLine, onScreen } = await setUp(claudeRig);
    const agent = await start();
    await window.send(agent, 'Think [[hold long]] [[run true]]');
    await until(() => model.holds('long'));
    await typeLine(agent, 'and use tabs');
    await onScreen(agent, 'queued');
    model.release('long');

    await window.turnWhere(agent, ({ text, state }) => text === 'and use tabs' && state === 'completed');
    await window.reach(agent, { status: 'idle' });
    assert.equal((await window.turns(agent)).length, 2);
  });

  it('follows /resume back to an earlier conversation', async () => {
    const { window, model, start, typeLine } = await setUp(claudeRig);
    const agent = await start({ isolate: false });
    await window.ask(agent, 'About apples');
    await typeLine(agent, '/clear');
    await until(async () => (await window.get(agent)).sessionId !== agent.sessionId);
    await window.reach(agent, { status: 'idle' });
    await typeLine(agent, `/resume ${agent.sessionId}`);
    await window.reach(agent, { sessionId: agent.sessionId });

    await window.close(agent);
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
    await window.ask(agent, 'Go on');
    assert.match(model.requests.at(-1).text, /About apples/);
  });

  it('resumes from Muster’s copy after it has cleaned its own transcript away', async () => {
    const { window, model, agent, config } = await closedAfterSpeaking();
    rmSync(join(config, 'projects'), { recursive: true });

    assert.equal((await window.reopen(agent)).conversation, 'resumed');
    await window.ask(agent, 'Go on');
    assert.match(model.requests.at(-1).text, /About apples/);
  });

  it('says that its conversation is gone, and starts a new one only when asked', async () => {
    const { window, agent, config } = await closedAfterSpeaking();
    for (const folder of [join(config, 'projects'), join(agent.home, 'transcripts')])
      rmSync(folder, { recursive: true });

    await assert.rejects(window.reopen(agent), { key: 'conversation.gone', details: { offer: 'fresh' } });
    assert.equal((await window.reopen(agent, { fresh: true })).conversation, 'new');
  });

  it('starts no second copy of a conversation that is open outside Muster', async () => {
    const { window, world, agent, config } = await closedAfterSpeaking();
    const { command, env } = world.profiles.claude;
    const pid = await world.pty
      .openWindow()
      .open({ command, args: ['--resume', agent.sessionId], cwd: world.repo, env });
    const root = await identify(pid);
    afterTest(() => endFamily({ id: 'outside', root }));
    const registration = join(config, 'sessions', `${pid}.json`);
    await until(() => existsSync(registration) && read(registration).includes('"idle"'));

    await assert.rejects(window.reopen(agent), { key: 'conversation.elsewhere' });
    // A killed CLI leaves its registration behind.
    process.kill(pid, 'SIGKILL');
    await until(async () => !(await identify(pid)));
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
  });

  it('says what to do when it is signed out', async () => {
    const { window, world, start } = await setUp(claudeRig);
    delete world.profiles.claude.env.ANTHROPIC_API_KEY;
    const turn = await window.ask(await start(), 'Hello');
    assert.equal(turn.state, 'failed');
    assert.match(turn.error, /\/login/);
  });

  for (const [project, trusted, make] of [
    ['that the user trusts', true, ({ repo }) => repo],
    ['that the user has not trusted', false, ({ folder }) => makeRepository(join(folder, 'download'))],
    ['cloned into a trusted one', false, ({ repo }) => makeRepository(join(repo, 'download'))],
  ]) {
    it(`${trusted ? 'runs' : 'leaves out'} in a job the hooks of a project ${project}, as in a terminal`, async () => {
      const { window, world } = await setUp(claudeRig);
      const cwd = make(world);
      const hook = { type: 'command', command: `touch ${join(world.folder, 'hooked')}` };
      commit(cwd, {
        '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [hook] }] } }),
      });

      const { id } = await window.start({ cwd });
      await window.jobIn(
        await window.call('jobs.create', { agentId: id, prompt: 'Hello', profile: 'claude' }),
        'review',
      );
      assert.equal(existsSync(join(world.folder, 'hooked')), trusted);

      const agent = await window.create({ profile: 'claude', cwd, isolate: false });
      await window.reach(
        agent,
        trusted ? { status: 'idle' } : { status: 'waiting', statusDetail: 'startup' },
      );
    });
  }

  it('reopens with a config folder that only the editor’s terminals are given', async () => {
    const { window, world, start } = await setUp(claudeRig);
    const { CLAUDE_CONFIG_DIR, ...rest } = world.profiles.claude.env;
    const elsewhere = join(world.folder, 'work-account');
    renameSync(CLAUDE_CONFIG_DIR, elsewhere);
    world.profiles.claude.env = rest;
    const { open } = window.terminals;
    window.terminals.open = (spec) => open({ ...spec, env: { ...spec.env, CLAUDE_CONFIG_DIR: elsewhere } });

    const agent = await start({ isolate: false });
    await window.ask(agent, 'About apples');
    await window.close(agent);
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
  });

  it('sends nothing of Muster’s through the user’s proxy', async () => {
    const { window, world, start } = await setUp(claudeRig);
    const seen = [];
    const proxy = createServer(
      (request, response) => seen.push(request.url) && response.writeHead(502).end(),
    );
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => proxy.close());
    world.profiles.claude.env.HTTP_PROXY = `http://127.0.0.1:${proxy.address().port}`;

    await window.ask(await start(), 'Hello');
    assert.deepEqual(seen, []);
  });
});

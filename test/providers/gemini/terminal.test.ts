import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { read, until, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { configure, geminiRig, SETTINGS } from './rig';

const approvalOf = (window, agent) =>
  window.until(agent, async () => (await window.call('approvals.list', { agentId: agent.id })).items[0]);

describe('Gemini CLI in a terminal', () => {
  it('waits at a new worktree’s trust dialog, and gives the first prompt to the CLI that restarts after it', async () => {
    const { window, world, model, onScreen } = await setUp(geminiRig);
    const trusted = { [world.repo]: 'TRUST_FOLDER' };
    configure(world.userHome, { 'trustedFolders.json': trusted });
    const agent = await window.create({ profile: 'gemini', prompt: '1 [[call list_colleagues]]' });

    await window.reach(agent, { status: 'waiting', statusDetail: 'startup', queued: 1 });
    await onScreen(agent, 'Trust folder');
    assert.equal(read(world.userHome, '.gemini/trustedFolders.json'), JSON.stringify(trusted));

    world.pty.type(agent.pid, '\r');
    await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.equal(model.requests.length, 2);
    assert.doesNotMatch(model.requests[1].results[0], /error/);
  });

  it('says that it is signed out', async () => {
    const { window, world } = await setUp(geminiRig);
    configure(world.userHome, { 'settings.json': { ...SETTINGS, security: {} } });
    delete world.profiles.gemini.env.GEMINI_API_KEY;

    const agent = await window.create({ profile: 'gemini', prompt: 'Hello' });
    await window.reach(agent, { status: 'waiting', statusDetail: 'signedOut', queued: 1 });
  });

  it('has no status, and keeps its prompts, in a build that the mod does not know', async () => {
    const { window, world } = await setUp(geminiRig);
    write(world.folder, { 'other.mjs': 'setInterval(() => {}, 1000);' });
    const args = [join(world.folder, 'other.mjs')];
    world.profiles.gemini = { provider: 'gemini', command: process.execPath, args };

    const agent = await window.create({ profile: 'gemini', prompt: 'Hello' });
    // Muster waits 20 s for a slow start, which the usual patience need not cover.
    await until(async () => (await window.get(agent)).status !== 'starting', undefined, 60_000);
    await window.reach(agent, { status: 'unknown', statusDetail: 'noSignal', queued: 1 });
  });

  it('keeps the user’s instructions, hooks, servers and Node options, and edits none', async () => {
    const { window, world, model, start } = await setUp(geminiRig);
    const context = JSON.stringify({ hookSpecificOutput: { additionalContext: 'From my hook' } });
    const settings = {
      ...SETTINGS,
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `echo '${context}'` }] }] },
      mcpServers: {
        mine: { httpUrl: '$MUSTER_URL/mcp', headers: { Authorization: 'Bearer $MUSTER_TOKEN' } },
      },
    };
    configure(world.userHome, { 'settings.json': settings });
    write(world.userHome, { '.gemini/GEMINI.md': 'My own rule.' });
    world.profiles.gemini.env.NODE_OPTIONS = '--no-deprecation';
    const trust = read(world.userHome, '.gemini/trustedFolders.json');

    const agent = await start({ soul: 'My soul.' });
    const command = 'printenv NODE_OPTIONS MUSTER_GEMINI MUSTER_RUN MUSTER_TOKEN > env.txt';
    const turn = await window.send(agent, `Go [[run ${command}]] [[call mcp_mine_list_colleagues]]`);
    for (const tool of [/Shell/, /mine/]) {
      const approval = await approvalOf(window, agent);
      assert.match(approval.tool, tool);
      await window.call('approvals.answer', { id: approval.id, allow: true });
    }
    assert.equal((await window.settled(turn)).state, 'completed');
    await window.close(agent);

    for (const text of ['My own rule.', 'My soul.', 'From my hook']) {
      assert.ok(model.requests[0].text.includes(text), text);
    }
    const [options, run, token] = read(agent.cwd, 'env.txt').split('\n');
    assert.equal(options, '--no-deprecation');
    assert.match(run, /^[\da-f-]{36}$/);
    assert.equal(read(world.userHome, '.gemini/settings.json'), JSON.stringify(settings));
    assert.equal(read(world.userHome, '.gemini/trustedFolders.json'), trust);

    for (const folder of [world.userHome, agent.home, world.env.TMPDIR]) {
      for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
        const path = join(entry.parentPath, entry.name);
        assert.ok(!entry.isFile() || !readFileSync(path).includes(token), `the token is in ${path}`);
      }
    }
  });

  for (const [name, open] of [
    ['a dialog that the user opened', ({ typeLine }, agent) => typeLine(agent, '/theme')],
    ['shell mode', ({ world }, agent) => world.pty.type(agent.pid, '!')],
  ]) {
    it(`delivers nothing into ${name}`, async () => {
      const stage = await setUp(geminiRig);
      const { window, world, model } = stage;
      const agent = await stage.start();
      await open(stage, agent);
      await window.reach(agent, { status: 'waiting', statusDetail: 'dialog' });

      const turn = await window.send(agent, 'touch pwned');
      await window.reach(agent, { queued: 1 });
      world.pty.type(agent.pid, '\x1b');
      assert.equal((await window.settled(turn)).state, 'completed');
      assert.equal(model.asked('touch pwned').length, 1);
      assert.ok(!existsSync(join(agent.cwd, 'pwned')));
    });
  }

  it('takes an @ as text, and keeps the draft through a prompt and a stop', async () => {
    const { window, world, model, start, onScreen } = await setUp(geminiRig);
    const agent = await start();
    world.pty.type(agent.pid, 'my draft');
    await onScreen(agent, 'my draft');

    const turn = await window.send(agent, 'See @README.md and \\@this [[hold long]]');
    await window.until(agent, () => model.holds('long'));
    assert.ok(model.requests[0].prompt.endsWith('See @README.md and \\@this [[hold long]]'));
    await window.call('turns.stop', { id: turn.id });
    await window.settled(turn);
    await window.reach(agent, { status: 'idle' });

    world.pty.type(agent.pid, '\r');
    await window.turnWhere(agent, ({ text, source }) => text === 'my draft' && source === 'terminal');
  });

  it('shows an edit as a diff, and stops at the approval when asked to', async () => {
    const { window, start } = await setUp(geminiRig);
    const agent = await start();
    const turn = await window.send(agent, 'Go [[call write_file {"file_path":"a.txt","content":"apples"}]]');

    assert.match((await approvalOf(window, agent)).detail, /a\.txt[\s\S]*\+apples/);
    await window.call('turns.stop', { id: turn.id });
    assert.equal((await window.settled(turn)).state, 'cancelled');
    await window.reach(agent, { status: 'idle' });
    assert.ok(!existsSync(join(agent.cwd, 'a.txt')));
  });

  it('stops a running command', async () => {
    const { window, start } = await setUp(geminiRig);
    const agent = await start();
    const turn = await window.send(agent, 'Go [[run touch began && sleep 600]]');
    await window.call('approvals.answer', { id: (await approvalOf(window, agent)).id, allow: true });
    await window.until(agent, () => existsSync(join(agent.cwd, 'began')));

    await window.call('turns.stop', { id: turn.id });
    assert.equal((await window.settled(turn)).state, 'cancelled');
    assert.equal((await window.ask(agent, 'Go on')).state, 'completed');
  });

  it('passes a steering message on with the next tool’s result', async () => {
    const { window, model, start } = await setUp(geminiRig);
    const agent = await start();
    model.addRule(({ text }) => (text.includes('Use tabs') && '[[say Steered]]') || undefined);
    const turn = await window.send(agent, 'Go [[run touch began; until test -e go; do sleep 0.1; done]]');
    await window.call('approvals.answer', { id: (await approvalOf(window, agent)).id, allow: true });
    await window.until(agent, () => existsSync(join(agent.cwd, 'began')));

    const steering = await window.send(agent, 'Use tabs', { steer: true });
    await window.turnWhere(agent, ({ id, state }) => id === steering.id && state === 'steering');
    mkdirSync(join(agent.cwd, 'go'));
    assert.equal((await window.settled(turn)).reply, 'Steered');
    assert.equal((await window.settled(steering)).state, 'completed');
    assert.equal(model.requests.length, 2);
  });

  it('still has Muster’s tools after a window reload', async () => {
    const { window, world, model, start } = await setUp(geminiRig);
    const agent = await start();
    const next = await world.reload(window);
    await next.start({ name: 'Navigator' });

    await next.ask(agent, 'Who is here? [[call list_colleagues]]');
    assert.match(model.requests.at(-1).results[0], /Navigator/);
  });

  it('is restorable, not archived, after a signal', async () => {
    const { window, start } = await setUp(geminiRig);
    const agent = await start();
    process.kill(agent.pid, 'SIGTERM');
    await window.reach(agent, { state: 'restorable' });
  });
});

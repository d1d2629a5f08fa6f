import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { read, until, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { configFolder, opencodeRig, rigWith } from './rig';

describe('OpenCode in a terminal', () => {
  it('keeps the user’s instructions, plugins and permissions, and edits none of their files', async () => {
    const { window, world, model, start } = await setUp(opencodeRig);
    const { userHome } = world;
    const plugin = (name) => `import { writeFileSync } from 'node:fs';
      export default { id: '${name}', tui: async () => writeFileSync('${join(userHome, name)}', '') };`;
    const files = {
      '.config/opencode/opencode.json': read(configFolder(userHome), 'opencode.json'),
      '.config/opencode/AGENTS.md': 'Global rule.',
      '.config/opencode/tui.json': '{ "plugin": ["./global.mjs"] }',
      '.config/opencode/global.mjs': plugin('global-ran'),
      'own/rules.md': 'Inline rule.',
      'own/tui.json': '{ /* mine */ "plugin": ["./own.mjs"], }',
      'own/own.mjs': plugin('own-ran'),
    };
    write(userHome, files);
    Object.assign(world.profiles.opencode.env, {
      OPENCODE_TUI_CONFIG: join(userHome, 'own/tui.json'),
      OPENCODE_CONFIG_CONTENT:
        '{ "instructions": ["{env:HOME}/own/rules.md"], "permission": { "bash": "deny" } }',
    });

    await window.ask(await start({ soul: 'Own soul.' }), 'Hello');
    const [{ text, tools }] = model.requests;
    for (const rule of ['Global rule.', 'Inline rule.', 'Own soul.']) assert.ok(text.includes(rule), rule);
    assert.deepEqual([tools.includes('bash'), tools.includes('muster_list_colleagues')], [false, true]);
    for (const name of ['global-ran', 'own-ran']) assert.ok(existsSync(join(userHome, name)), name);
    for (const [name, content] of Object.entries(files)) assert.equal(read(userHome, name), content);
  });

  it('refuses to start rather than drop a configuration that it cannot read', async () => {
    const { world, start } = await setUp(opencodeRig);
    world.profiles.opencode.env.OPENCODE_CONFIG_CONTENT = '{ "permission": ';
    await assert.rejects(start(), { code: 'launch-failed', message: /OPENCODE_CONFIG_CONTENT/ });
  });

  it('prompts with the model of the profile, and the agent that the user has switched to', async () => {
    const { window, world, model, start, onScreen } = await setUp(opencodeRig);
    world.profiles.opencode.args = ['--model', 'scripted/free'];
    const agent = await start();
    await onScreen(agent, 'Build');
    world.pty.type(agent.pid, '\t');
    await onScreen(agent, 'Plan');

    await window.ask(agent, 'Hello');
    assert.match(model.requests[0].text, /plan mode/i);
    assert.match(model.requests[0].text, /scripted\/free/);
  });

  it('waits while a dialog is open, and leaves a draft in its box', async () => {
    const { window, world, start, onScreen } = await setUp(opencodeRig);
    const agent = await start();
    world.pty.type(agent.pid, 'half typed');
    await onScreen(agent, 'half typed');
    world.pty.type(agent.pid, '\x10');
    await window.reach(agent, { status: 'waiting', statusDetail: 'dialog' });
    const turn = await window.send(agent, 'Hello [[say Marmalade]]');
    await onScreen(agent, 'Commands');
    assert.equal((await window.turns(agent))[0].state, 'queued');

    world.pty.type(agent.pid, '\x1b');
    assert.equal((await window.settled(turn)).state, 'completed');
    await window.until(agent, () => /Marmalade(?!\])[\s\S]*half typed/.test(world.pty.screen(agent.pid)));
  });

  it('is signed out while no provider is connected', async () => {
    const { window } = await setUp(rigWith({ enabled_providers: [] }));
    const agent = await window.create({ profile: 'opencode', prompt: 'Hello' });
    await window.reach(agent, { status: 'waiting', statusDetail: 'signedOut', queued: 1 });
  });

  it('is unknown, and keeps its prompts, when it loads no plugins', async () => {
    const { window, world } = await setUp(opencodeRig);
    world.profiles.opencode.args = ['--pure'];
    const agent = await window.create({ profile: 'opencode', prompt: 'Hello' });
    await until(async () => (await window.get(agent)).status !== 'starting', undefined, 60_000);
    await window.reach(agent, { status: 'unknown', statusDetail: 'noSignal', queued: 1 });
  });

  it('shows an edit as a diff, and ends the turn when the terminal rejects it', async () => {
    const { window, world, start, onScreen } = await setUp(opencodeRig);
    const agent = await start();
    const input = JSON.stringify({ filePath: join(agent.cwd, 'README.md'), content: '# Store\n' });
    const turn = await window.send(agent, `Rename [[call write ${input}]]`);
    const { detail } = await firstApproval(window, agent);
    assert.match(detail, /README\.md[\s\S]*^-# Shop\n\+# Store$/m);

    await onScreen(agent, opencodeRig.approvalOnScreen);
    world.pty.type(agent.pid, '\x1b');
    assert.equal((await window.settled(turn)).state, 'interrupted');
    await window.reach(agent, { status: 'idle', queueHeld: true });
  });

  it('does not go on with a steering message after a rejection in the terminal', async () => {
    const { window, world, model, start, onScreen } = await setUp(opencodeRig);
    const agent = await start();
    await window.send(agent, 'Make it [[hold long]] [[run touch made.txt]]');
    await window.until(agent, () => model.holds('long'));
    const steering = await window.send(agent, 'Use tabs', { steer: true });
    await onScreen(agent, 'Use tabs');
    model.release('long');

    await onScreen(agent, opencodeRig.approvalOnScreen);
    world.pty.type(agent.pid, '\x1b');
    const { state } = await window.settled(steering);
    assert.deepEqual([state, model.requests.slice(1).map(({ prompt }) => prompt)], ['interrupted', []]);
  });

  it('passes a subagent’s approval on, within the one turn and conversation', async () => {
    const { window, start } = await setUp(rigWith({ permission: { bash: 'ask' } }));
    const agent = await start();
    const task = { description: 'Make', subagent_type: 'general', prompt: '[[run touch made.txt]]' };
    const turn = await window.send(agent, `Go ⟦call task ${JSON.stringify(task)}⟧ ⟦say Delegated⟧`);
    const { id } = await firstApproval(window, agent);
    const { sessionId } = await window.get(agent);
    await window.call('approvals.answer', { id, allow: true });

    assert.equal((await window.settled(turn)).reply, 'Delegated');
    await window.reach(agent, { status: 'idle', sessionId });
    assert.ok(existsSync(join(agent.cwd, 'made.txt')));
    assert.equal((await window.turns(agent)).length, 1);
  });

  it('waits at a question, which a stop withdraws', async () => {
    const { window, start } = await setUp(rigWith({ permission: {} }));
    const agent = await start();
    const questions = [
      { question: 'Tabs?', header: 'Style', options: [{ label: 'Yes', description: 'Tabs' }] },
    ];
    const turn = await window.send(agent, `Ask ⟦call question ${JSON.stringify({ questions })}⟧`);
    await window.reach(agent, { status: 'waiting', statusDetail: 'question' });

    await window.call('turns.stop', { id: turn.id });
    assert.equal((await window.settled(turn)).state, 'cancelled');
    await window.reach(agent, { status: 'idle' });
  });

  it('answers a prompt that follows a typed turn’s failure at once', async () => {
    const { window, model, start, typeLine } = await setUp(opencodeRig);
    const agent = await start();
    await typeLine(agent, 'Try [[fail]]');
    const failed = await window.turnWhere(agent, ({ state }) => state === 'failed');
    assert.match(failed.error, /Usage limit reached/);

    assert.equal((await window.ask(agent, 'Again [[say Better]]')).reply, 'Better');
    assert.equal(model.asked('Again').length, 1);
  });

  it('follows a fork, and counts neither its copied prompts nor its copied tokens', async () => {
    const { window, world, start, typeLine, onScreen } = await setUp(opencodeRig);
    const agent = await start();
    await window.ask(agent, 'About apples');
    const before = await window.get(agent);

    await typeLine(agent, '/fork');
    await onScreen(agent, 'Full session');
    world.pty.type(agent.pid, '\r');
    await window.until(agent, async () => (await window.get(agent)).sessionId !== before.sessionId);
    await window.ask(agent, 'About pears');
    assert.equal((await window.turns(agent)).length, 2);
    assert.equal((await window.get(agent)).usage.output, 2 * before.usage.output);
  });

  for (const signal of ['SIGHUP', 'SIGTERM']) {
    it(`takes ${signal} for no goodbye, even as the user types`, async () => {
      const { window, world, start, onScreen } = await setUp(opencodeRig);
      const agent = await start();
      world.pty.type(agent.pid, 'half typed');
      await onScreen(agent, 'half typed');
      process.kill(agent.pid, signal);
      await window.reach(agent, { state: 'restorable' });
    });
  }
});

const firstApproval = (window, agent) =>
  window.until(agent, async () => (await window.call('approvals.list', { agentId: agent.id })).items[0]);

import assert from 'node:assert/strict';
import { existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listProcesses } from '../../../src/processes/table';
import { commit, read, until, write } from '../../support/scratch';
import { codexRig } from './rig';
import { setUpCodex } from './setup';

const socketOf = (world, { pid }) =>
  world.pty
    .argsOf(pid)
    .find((arg) => arg.startsWith('unix://'))
    .slice('unix://'.length);

const processesOf = async ({ home }) =>
  (await listProcesses(`MUSTER_HOME=${home}`)).filter(({ marked }) => marked);

const firstApproval = (window, agent) =>
  window.until(agent, async () => (await window.call('approvals.list', {})).items[0]);

describe('Codex in a terminal', () => {
  it('waits at the trust dialog, and gets its first prompt after it', async () => {
    const { window, world, model, config, distrust, onScreen } = await setUpCodex();
    distrust();
    const agent = await window.create({ profile: 'codex', prompt: '1\nHello' });

    await window.reach(agent, { status: 'waiting', statusDetail: 'startup' });
    await onScreen(agent, 'Trust this folder?');
    assert.doesNotMatch(config(), /trusted/);
    assert.equal(model.requests.length, 0);

    world.pty.type(agent.pid, '\r');
    await window.turnWhere(agent, ({ state }) => state === 'completed');
    assert.equal(model.requests[0].prompt, '1\nHello');
  });

  it('says when the user is signed out', async () => {
    const { window, editConfig } = await setUpCodex();
    editConfig((text) => text.replace('env_key = "SCRIPTED_KEY"', 'requires_openai_auth = true'));
    const agent = await window.create({ profile: 'codex', prompt: 'Hello' });
    await window.reach(agent, { status: 'waiting', statusDetail: 'signedOut', queued: 1 });
  });

  it('keeps the user’s instructions, hooks, MCP servers and notify, and edits no config', async () => {
    const { window, world, model, home, config, editConfig, onScreen } = await setUpCodex();
    const [notified, served] = ['notified', 'served'].map((name) => join(world.folder, name));
    write(home, { 'AGENTS.md': 'From the agents file.' });
    editConfig(
      (text) => `developer_instructions = "From the config."
        notify = ["sh", "-c", "touch ${notified}"]
        mcp_servers.mine = { command = "touch", args = ["${served}"] }
        ${text}
        [hooks]
        SessionStart = [{ hooks = [{ type = "command", command = "echo From the hook." }] }]`,
    );

    // Muster vouches for its own hook alone.
    const first = await window.create({ profile: 'codex' });
    await window.reach(first, { status: 'waiting', statusDetail: 'startup' });
    await onScreen(first, 'Trust all and continue');
    world.pty.type(first.pid, '2');
    world.pty.type(first.pid, '\r');
    await window.reach(first, { status: 'idle' });
    await window.close(first);

    const before = config();
    const agent = await window.start({
      profile: 'codex',
      soul: `${'Be brief. '.repeat(1500)}From the soul.`,
    });
    await window.ask(agent, 'Hello');
    for (const source of ['agents file', 'config', 'hook', 'soul']) {
      assert.ok(model.requests[0].text.includes(`From the ${source}.`), source);
    }
    assert.equal(model.requests[0].text.split('Be brief.').length, 1501);
    await until(() => existsSync(notified) && existsSync(served));
    await window.close(agent);
    assert.equal(config(), before);
  });

  it('has its soul where the user has turned hooks off', async () => {
    const { window, model, start, editConfig } = await setUpCodex();
    editConfig((text) => `developer_instructions = "From the config."\nfeatures.hooks = false\n${text}`);
    await window.ask(await start({ soul: 'From the soul.' }), 'Hello');
    assert.match(model.requests[0].text, /From the config\.[\s\S]*From the soul\./);
  });

  it('is trusted in a subfolder of a worktree, and reads the project’s config there', async () => {
    const { window, world, model, start } = await setUpCodex();
    commit(world.repo, {
      'web/a.txt': '',
      '.codex/config.toml': 'developer_instructions = "From the project."',
    });
    await window.ask(await start({ cwd: join(world.repo, 'web') }), 'Hello');
    assert.match(model.requests[0].text, /From the project\./);
  });

  it('has the permissions of its profile as it is now, at a resume too', async () => {
    const { window, model, start, profile } = await setUpCodex();
    const sandbox = () => [...model.requests.at(-1).text.matchAll(/`sandbox_mode` is `(.*?)`/g)].at(-1)[1];
    profile.args = ['--sandbox', 'danger-full-access', '--model', 'other-model'];
    const agent = await start({ isolate: false });
    await window.ask(agent, 'Hello');
    assert.equal(sandbox(), 'danger-full-access');

    await window.close(agent);
    profile.args = ['-s', 'read-only', '--ask-for-approval=on-request'];
    assert.equal((await window.reopen(agent)).conversation, 'resumed');
    await window.ask(agent, 'Again');
    assert.equal(sandbox(), 'read-only');
    assert.deepEqual((await window.get(agent)).usage, { input: 200, output: 20, cost: null });
  });

  it('says what is wrong with a profile, and leaves nothing running', async () => {
    const { window, world, profile } = await setUpCodex();
    for (const [args, message] of [
      [['--profile', 'strict'], /unsupportedOption.*--profile/],
      [['-s', 'nonsense'], /nonsense/],
    ]) {
      profile.args = args;
      await assert.rejects(window.create({ profile: 'codex' }), { code: 'launch-failed', message });
    }
    assert.deepEqual(await processesOf(world), []);
  });

  it('keeps its sockets and its token private, however long the temporary folder’s path', async () => {
    const { window, world, home, start, profile } = await setUpCodex();
    profile.env.TMPDIR = join(world.folder, '长'.repeat(40));
    mkdirSync(profile.env.TMPDIR);
    const agent = await start();
    await window.ask(agent, 'Look [[run true]]');

    const folder = dirname(socketOf(world, agent));
    assert.equal(lstatSync(folder).mode & 0o777, 0o700);

    const token = /MUSTER_TOKEN=([^\0]+)/.exec(read(`/proc/${agent.pid}/environ`))[1];
    const files = readdirSync(home, { recursive: true }).map((name) => join(home, name));
    const commandLines = (await processesOf(agent)).map(({ pid }) => `/proc/${pid}/cmdline`);
    const holdsToken = (path) =>
      lstatSync(path, { throwIfNoEntry: false })?.isFile() && read(path).includes(token);
    assert.ok(files.some((path) => path.includes('shell_snapshots/')));
    assert.deepEqual([...files, ...commandLines].filter(holdsToken), []);

    await window.close(agent);
    assert.ok(!existsSync(folder));
  });

  it('shows an edit as a diff, and closes the terminal’s dialog when Muster answers', async () => {
    const { window, world, start, profile, onScreen } = await setUpCodex();
    profile.args = ['--sandbox', 'read-only'];
    const agent = await start();
    const cmd = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: jam.txt\n+marmalade\n*** End Patch\nEND";
    const turn = await window.send(agent, `Edit [[call exec_command ${JSON.stringify({ cmd })}]]`);

    const { id, detail } = await firstApproval(window, agent);
    assert.match(detail, /jam\.txt\nmarmalade/);
    await onScreen(agent, 'Would you like');
    await window.call('approvals.answer', { id, allow: true });
    assert.equal((await window.settled(turn)).state, 'completed');
    assert.equal(read(agent.cwd, 'jam.txt'), 'marmalade\n');
    await window.until(agent, () => !world.pty.screen(agent.pid).includes('Would you like'));
  });

  it('is idle, with its queue held, after a denial in the terminal', async () => {
    const { window, world, start, onScreen } = await setUpCodex();
    const agent = await start();
    await codexRig.beforeDialog({ pty: world.pty, pid: agent.pid });
    const turn = await window.send(agent, codexRig.needsApproval);
    await onScreen(agent, 'Would you like');

    world.pty.type(agent.pid, '\x1b');
    assert.equal((await window.settled(turn)).state, 'interrupted');
    await window.reach(agent, { status: 'idle', queueHeld: true });
    assert.deepEqual((await window.call('approvals.list', {})).items, []);
  });

  it('loses no steering message when Escape comes before the model has it', async () => {
    const { window, world, model, start } = await setUpCodex();
    const agent = await start();
    const turn = await window.send(agent, 'Think [[hold long]]');
    await window.until(agent, () => model.holds('long'));
    const steering = await window.send(agent, 'Use tabs', { steer: true });
    await window.turnWhere(agent, ({ state }) => state === 'steering');

    world.pty.type(agent.pid, '\x1b');
    await window.settled(turn);
    await window.ask(agent, 'Go on');
    await window.settled(steering);
    assert.equal(model.requests.at(-1).text.split('Use tabs').length, 2);
  });

  for (const signal of ['SIGHUP', 'SIGTERM']) {
    it(`ends its server at ${signal} while no window is open, and is restorable`, async () => {
      const { window, world, model, start } = await setUpCodex();
      const agent = await start();
      await window.send(agent, 'Think [[hold long]]');
      await window.until(agent, () => model.holds('long'));
      await window.turnWhere(agent, ({ state }) => state === 'running');

      await window.quit();
      process.kill(agent.pid, signal);
      // The relay alone may stay, with what it has yet to report.
      await until(async () => (await processesOf(agent)).length <= 1);
      await (await world.openWindow()).reach(agent, { state: 'restorable' });
    });
  }

  it('is archived when the user leaves during a reload', async () => {
    const { window, world, start, typeLine } = await setUpCodex();
    const agent = await start();
    await window.quit();
    await typeLine(agent, '/exit');
    await until(async () => (await processesOf(agent)).length === 1);
    await (await world.openWindow()).reach(agent, { state: 'archived' });
  });

  it('follows /fork and /clear without a goodbye, and takes Ctrl-D for one', async () => {
    const { window, world, model, start, typeLine } = await setUpCodex();
    const agent = await start({ soul: 'From the soul.' });
    await window.ask(agent, 'Hello');
    const shows = (pattern) => window.until(agent, () => pattern.test(world.pty.screen(agent.pid)));
    await shows(/Worked for/);

    for (const command of ['fork', 'clear']) {
      const { sessionId } = await window.get(agent);
      await typeLine(agent, `/${command}`);
      await window.until(agent, async () => (await window.get(agent)).sessionId !== sessionId);
      assert.equal((await window.ask(agent, `Go on [[say After ${command}]]`)).reply, `After ${command}`);
      assert.match(model.requests.at(-1).text, /From the soul/);
      await shows(new RegExp(`After ${command}\\s+Worked for`));
    }
    world.pty.type(agent.pid, '\x04');
    await window.reach(agent, { state: 'archived' });
  });

  it('takes Muster’s answer for a tool of another MCP server', async () => {
    const { window, model, start, profile } = await setUpCodex();
    const { pid } = await window.start({ name: 'Navigator' });
    const url = /MUSTER_URL=([^\0]+)/.exec(read(`/proc/${pid}/environ`))[1];
    const server = `url="${url}/mcp",bearer_token_env_var="MUSTER_TOKEN",default_tools_approval_mode="prompt"`;
    profile.args = ['-c', `mcp_servers.mine={${server},required=true}`];
    const agent = await start();
    const turn = await window.send(agent, 'Who? [[call mcp__mine__list_colleagues]]');

    const { id, tool, detail } = await firstApproval(window, agent);
    assert.match(`${tool} ${detail}`, /^mine .*list_colleagues/s);
    await window.call('approvals.answer', { id, allow: true });
    await window.settled(turn);
    assert.match(model.requests.at(-1).results[0], /Navigator/);
  });

  it('is unknown once its relay has died, and prompts wait', async () => {
    const { window, start } = await setUpCodex();
    const agent = await start();
    const relay = (await processesOf(agent)).find(({ pid }) =>
      read(`/proc/${pid}/cmdline`).includes('codex-relay'),
    );

    process.kill(relay.pid, 'SIGTERM');
    await window.reach(agent, { status: 'unknown', statusDetail: 'noSignal' });
    await window.send(agent, 'Hello');
    await window.reach(agent, { queued: 1 });
  });
});

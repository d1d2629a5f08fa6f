import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import * as vscode from 'vscode';
import { hasCodeServer } from '../../../scripts/lib/suites.mjs';
import { clientOf } from '../../support/client';
import { until, write } from '../../support/scratch';
import { toySaw } from '../../support/toy';
import { ODD_ARGUMENTS } from './profiles';

describe('the public API, inside the extension host', () => {
  let muster;
  let client;
  const extension = vscode.extensions.getExtension('muster.muster');
  const cwd = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const start = async (input) =>
    client.reach(await muster.call('agents.create', { name: 'Scout', cwd, profile: 'toy', ...input }), {
      status: 'idle',
    });

  async function terminalOf({ pid }) {
    const pids = await Promise.all(vscode.window.terminals.map((terminal) => terminal.processId));
    return vscode.window.terminals[pids.indexOf(pid)];
  }

  before(async () => {
    muster = await extension.activate();
    client = clientOf(muster.call);
  });

  it('runs real Claude Code as a terminal’s own process, and resumes it', async () => {
    const agent = await start({ profile: 'claude' });
    if (process.platform === 'linux') assert.match(readlinkSync(`/proc/${agent.pid}/exe`), /claude/);
    assert.equal((await terminalOf(agent)).name, 'Scout');
    assert.equal((await client.ask(agent, 'Hi [[say Hello]]')).reply, 'Hello');

    write(agent.cwd, { 'draft.txt': '' });
    assert.equal((await client.close(agent)).state, 'archived');
    const { outcome, conversation, worktreeGone } = await client.reopen(agent);
    assert.deepEqual([outcome, conversation, worktreeGone], ['restored', 'resumed', false]);
  });

  it('tells of changes, and gives plain JSON', async () => {
    let changes = 0;
    const subscription = muster.onDidChange(() => changes++);
    const agent = await start({});
    subscription.dispose();

    assert.ok(changes > 0);
    assert.deepEqual(agent, JSON.parse(JSON.stringify(agent)));
  });

  it('rejects with a code and a message that names the cause', async () => {
    await assert.rejects(muster.call('agents.create', { name: ' ' }), {
      code: 'invalid',
      message: /^name: /,
    });
    await assert.rejects(muster.call('constructor', {}), { code: 'invalid', message: /constructor/ });
    await assert.rejects(muster.call('agents.get', { id: randomUUID() }), {
      code: 'not-found',
      message: 'Agent not found',
    });
    await assert.rejects(start({ profile: 'codex' }), { code: /launch-failed|invalid/ });
  });

  it('types a long prompt whole into a custom CLI', async () => {
    const agent = await start({});
    const text = `${'修复 "quoted" $HOME\n'.repeat(5000)}end`;
    await client.ask(agent, text);
    assert.deepEqual(toySaw(agent, 'prompt'), [text]);
  });

  it('keeps a CLI’s arguments intact', async () => {
    assert.deepEqual(toySaw(await start({ profile: 'arguments' }), 'start')[0].slice(2), ODD_ARGUMENTS);
  });

  // Only the server is started with a home folder of the test's own.
  if (hasCodeServer) {
    it('finds a CLI that is only on the login shell’s PATH', async () => {
      assert.equal(toySaw(await start({ profile: 'login' }), 'start').length, 1);
    });
  }

  it('is passed over by an extension that types into new terminals but leaves hidden ones alone', async () => {
    const activator = vscode.window.onDidOpenTerminal((terminal) => {
      if (!terminal.creationOptions.hideFromUser) terminal.sendText('source .venv/bin/activate');
    });
    const agent = await start({});
    await client.ask(agent, 'hello');
    activator.dispose();
    assert.deepEqual(toySaw(agent, 'prompt'), ['hello']);
  });

  it('leaves an agent restorable after SIGTERM, which the editor reports as exit code 0', async () => {
    const agent = await start({});
    process.kill(agent.pid, 'SIGTERM');
    await client.reach(agent, { state: 'restorable' });
    await until(async () => !(await terminalOf(agent)));
  });

  it('registers exactly the commands in its manifest, and is off in untrusted workspaces', async () => {
    const { contributes, capabilities } = extension.packageJSON;
    const registered = (await vscode.commands.getCommands(true)).filter((id) => /^muster\.\w+$/.test(id));
    assert.deepEqual(registered.sort(), contributes.commands.map(({ command }) => command).sort());
    assert.equal(capabilities.untrustedWorkspaces.supported, false);
  });
});

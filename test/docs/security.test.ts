import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { write } from '../support/scratch';
import { createWorld } from '../support/world';
import { drive } from '../tasks/support';

describe('as the page on security says', () => {
  it('Muster is off in an untrusted workspace, and no workspace can name a CLI or the home', () => {
    const settings = Object.assign(
      {},
      ...[manifest.contributes.configuration].flat().map((each) => each.properties),
    );
    assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
    for (const key of ['muster.profiles', 'muster.home']) assert.equal(settings[key].scope, 'machine');
  });

  it('every folder of the store and the home is for the user alone', async () => {
    const world = createWorld();
    world.profiles.quiet = { provider: 'custom', command: process.execPath, jobArgs: ['--eval', ''] };
    const window = await world.openWindow();
    const { call } = window;

    const agent = await window.start();
    await window.start({ cwd: undefined });
    write(agent.cwd, { 'notes.csv': 'a\n1\n' });
    await window.ask(agent, 'Hello');
    await call('files.publish', { agentId: agent.id, path: 'notes.csv' });
    await call('datasets.import', { agentId: agent.id, name: 'Notes', path: 'notes.csv' });
    await window.close(agent);
    await call('worktrees.remove', { agentId: agent.id });
    const task = await call('tasks.create', { title: 'A', goal: 'B', cwd: world.repo, profile: 'quiet' });
    await drive(window, task.id).reaches('stalled');

    const folders = [world.home, world.storage].flatMap((top) =>
      readdirSync(top).map((name) => join(top, name)),
    );
    assert.ok(folders.length >= 9, folders.join());
    assert.deepEqual(
      folders.filter((folder) => statSync(folder).mode & 0o077),
      [],
    );
  });
});

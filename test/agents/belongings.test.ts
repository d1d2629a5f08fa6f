import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { read, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp(soul = '') {
  const world = createWorld();
  const window = await world.openWindow();
  const agent = await window.start({ soul });
  const agentId = agent.id;
  return {
    ...{ ...world, window, agent, agentId },
    tools: await toolsOf(agent),
    update: (text, revision) => window.call('soul.update', { agentId, text, revision }),
    history: async () => (await window.call('soul.history', { agentId })).items,
  };
}

describe('a soul', () => {
  it('records who changed it and why, and reaches the CLI at its next start', async () => {
    const { window, agent, tools, update, history } = await setUp('One');
    await update('Two', 1);
    await tools.call('update_soul', {
      text: 'Three',
      revision: (await tools.call('read_soul')).revision,
      reason: 'Learned',
    });

    assert.deepEqual(
      (await history()).map(({ before, text, author, reason }) => [before, text, author, reason]),
      [
        ['Two', 'Three', 'agent', 'Learned'],
        ['One', 'Two', 'user', ''],
        ['', 'One', 'user', ''],
      ],
    );
    await window.close(agent);
    await window.reopen(agent);
    assert.match(read(agent.home, 'instructions.md'), /Three/);
  });

  it('refuses a stale save and one that is too long', async () => {
    const { update, agent } = await setUp('One');
    await update('Two', 1);
    await assert.rejects(update('Mine', 1), { code: 'conflict', details: { text: 'Two', revision: 2 } });
    await assert.rejects(update('x'.repeat(16_001), 2), { code: 'invalid' });
    assert.equal(read(agent.home, 'soul.md'), 'Two');
  });

  it('takes an edit of soul.md as a change, and a mere re-save on Windows as none', async () => {
    const { window, agent, agentId, update, history } = await setUp('One\nTwo');
    write(agent.home, { 'soul.md': '\ufeffOne\r\nTwo' });
    assert.equal((await window.call('soul.get', { agentId })).revision, 1);

    write(agent.home, { 'soul.md': 'By hand' });
    await assert.rejects(update('Mine', 1), { code: 'conflict' });
    assert.deepEqual(await window.call('soul.get', { agentId }), { text: 'By hand', revision: 2 });
    assert.equal((await history())[0].author, 'file');
  });

  it('that was made too long by hand can still be read and mended', async () => {
    const { window, agent, agentId, update } = await setUp();
    write(agent.home, { 'soul.md': 'x'.repeat(16_001) });
    assert.equal(
      (await update('Short', (await window.call('soul.get', { agentId })).revision)).text,
      'Short',
    );
  });

  it('undoes one change and keeps later ones, unless they touched the same lines', async () => {
    const { window, agentId, update } = await setUp('a\nb\nc\nd\ne\n');
    const undo = (revision) => window.call('soul.undo', { agentId, revision });
    await update('A\nb\nc\nd\ne\n', 1);
    await update('A\nb\nc\nd\nE\n', 2);
    assert.deepEqual(await undo(2), { text: 'a\nb\nc\nd\nE\n', revision: 4 });

    await update('a\nb\nc\nd\nlast\n', 4);
    await assert.rejects(undo(3), { code: 'conflict' });
  });
});

describe('memory', () => {
  it('takes the agent’s notes, and refuses a save that would overwrite one unseen', async () => {
    const { window, agent, agentId, tools } = await setUp();
    const { revision } = await window.call('memory.get', { agentId });
    for (const note of ['Tabs.', 'No emoji.']) await tools.call('remember', { note });

    await assert.rejects(window.call('memory.update', { agentId, revision, text: 'Mine' }), {
      code: 'conflict',
    });
    assert.equal(read(agent.home, 'memory.md'), 'Tabs.\n\nNo emoji.\n');
  });
});

describe('files', () => {
  it('are copied when attached, and their copy is named in the prompt of that agent only', async () => {
    const { window, agent, agentId, folder, home } = await setUp();
    write(folder, { 'shot 1.png': 'pixels' });
    const file = await window.call('files.attach', { agentId, path: join(folder, 'shot 1.png') });
    write(folder, { 'shot 1.png': 'changed' });

    await window.settled(await window.send(agent, 'Look', { attachments: [file.id] }));
    assert.deepEqual(toySaw(agent, 'prompt'), [`Attached file: ${file.path}\n\nLook`]);
    assert.deepEqual([read(file.path), file.path.startsWith(join(home, 'files', agentId))], ['pixels', true]);
    await assert.rejects(window.send(await window.start(), 'Look', { attachments: [file.id] }), {
      code: 'not-found',
    });
  });

  it('are published only from the agent’s own folders, never through a link, and up to 20 MB', async () => {
    const { window, agent, agentId, folder, tools } = await setUp();
    const [secret, own] = [join(folder, 'outside/secret'), (name) => join(agent.cwd, name)];
    write(folder, { 'outside/secret': 'key' });
    write(agent.cwd, { 'out/report.md': 'fine', large: '' });
    symlinkSync(secret, own('link'));
    symlinkSync(join(folder, 'outside'), own('door'));
    write(folder, { 'outside/twin': 'key' });
    linkSync(join(folder, 'outside/twin'), own('twin'));
    execFileSync('mkfifo', [own('pipe')]);
    truncateSync(own('large'), 20 * 1024 * 1024 + 1);

    for (const [path, reason] of [
      [secret, /outside the agent/],
      ['../../../../outside/secret', /outside the agent/],
      ['link', /a link/],
      ['door/secret', /a link/],
      ['twin', /a link/],
      ['pipe', /not a file/],
      ['out', /not a file/],
      ['large', /20 MB/],
      ['absent', /cannot be read/],
    ]) {
      await assert.rejects(tools.call('publish_file', { path }), reason, path);
    }
    await tools.call('publish_file', { path: 'out/report.md' });
    assert.deepEqual(
      (await window.call('files.list', { agentId })).items.map(({ path }) => read(path)),
      ['fine'],
    );
  });
});

// What a disk that ignores case, or a path with several spellings, asks of Muster.
import assert from 'node:assert/strict';
import { existsSync, linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { branchFor } from '../../src/protocol/naming';
import { findConversations } from '../../src/providers/claude/conversations';
import { isBlocked, rawPath } from '../../src/worktrees/raw-paths';
import { git, replaceGit, scratchFolder, write } from '../support/scratch';
import { createWorld } from '../support/world';
import { fileOf } from '../tasks/support';

describe('a worktree whose folder is in use', () => {
  it('counts as removed at close, though git could not delete the empty folder', async () => {
    const { openWindow, repo } = createWorld();
    const window = await openWindow();
    const agent = await window.start();
    replaceGit('git "$@" || exit; if [ "$1 $2" = "worktree remove" ]; then mkdir "$4"; exit 255; fi');

    assert.equal((await window.close(agent)).worktree, null);
    assert.equal(git(repo, 'branch', '--list', agent.worktree.branch), '');
  });
});

describe('a name on another disk', () => {
  it('is never one that Windows keeps for a device', () => {
    assert.deepEqual(['Con', 'NUL', 'aux!', 'com1', 'LPT²', 'Console'].map(branchFor), [
      ...['muster/con-1', 'muster/nul-1', 'muster/aux-1', 'muster/com1-1', 'muster/lpt²-1'],
      'muster/console',
    ]);
  });

  it('is not in the way of itself, when only its case or its accents’ form changes', async () => {
    const root = scratchFolder();
    write(root, { 'readme.md': '', 'cafe\u0301': '', 'other.md': '' });
    // A second link stands in for the disk that finds one file by both names.
    const alias = (from, to) => existsSync(join(root, to)) || linkSync(join(root, from), join(root, to));
    alias('readme.md', 'README.md');
    alias('cafe\u0301', 'Café');

    const leaving = new Set(['readme.md', rawPath('cafe\u0301')]);
    const blocked = (name) => isBlocked(root, rawPath(name), leaving);
    assert.deepEqual(await Promise.all(['README.md', 'Café', 'other.md'].map(blocked)), [false, false, true]);

    if (existsSync(join(root, 'Readme.md'))) return;
    write(root, { 'Readme.md': 'another file' });
    assert.equal(await blocked('Readme.md'), true);
  });

  it('leads to Claude Code’s conversations through a link, and with composed accents', async () => {
    const folder = scratchFolder();
    const [real, link] = [join(folder, 'cafe\u0301'), join(folder, 'link')];
    mkdirSync(real);
    symlinkSync(real, link, 'junction');

    const cwd = real.normalize();
    const line = JSON.stringify({ type: 'user', cwd, message: { content: 'Hello' } });
    write(folder, { [`projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/one.jsonl`]: line });
    assert.deepEqual(
      (await findConversations([link], folder)).map(({ id }) => id),
      ['one'],
    );
  });

  it('is recorded for a task as it is for an agent, so that they are known to share a folder', async () => {
    const { openWindow, folder, repo } = createWorld();
    symlinkSync(repo, join(folder, 'link'), 'junction');
    const input = { file: fileOf('g1'), cwd: join(folder, 'link'), profile: 'toy' };
    assert.equal((await (await openWindow()).call('tasks.import', input)).cwd, repo);
  });
});

import assert from 'node:assert/strict';
import { delimiter, join } from 'node:path';
import { gitLfs } from '../../scripts/lib/conda.mjs';
import { afterTest, commit, git, read, write } from '../support/scratch';
import { setUp } from './support';

describe('a file in LFS', () => {
  it('is whole in a new worktree and a checkpoint, and is merged as a pointer', async () => {
    const { PATH } = process.env;
    process.env.PATH = [join(gitLfs.prefix, 'bin'), PATH].join(delimiter);
    afterTest(() => Object.assign(process.env, { PATH }));

    const { window, call, turn, repo } = await setUp(({ repo }) => {
      git(repo, 'lfs', 'install', '--local');
      git(repo, 'lfs', 'track', '*.bin');
      commit(repo, { 'model.bin': 'first' });
    });
    const agent = await window.start();
    assert.equal(read(agent.cwd, 'model.bin'), 'first');

    const { after } = await turn(agent, () => write(agent.cwd, { 'model.bin': 'second' }));
    write(agent.cwd, { 'model.bin': 'third' });
    await call('checkpoints.restore', { id: after.id });
    await call('worktrees.merge', { agentId: agent.id });

    assert.equal(read(repo, 'model.bin'), 'second');
    assert.match(git(repo, 'show', 'main:model.bin'), /^oid sha256:/m);
    await window.quit();
  });
});

import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { commit, git, makeRepository, write } from '../support/scratch';
import { createWorld } from '../support/world';

async function closeAfter(work, prepare = () => {}) {
  const world = createWorld();
  prepare(world.repo, world);
  const window = await world.openWindow();
  const agent = await window.start();
  const { path, branch } = agent.worktree;
  await work({ path, branch, repo: world.repo, world, window, agent });
  const closed = await window.close(agent);
  return {
    world,
    window,
    agent,
    closed,
    path,
    hasBranch: git(world.repo, 'branch', '--list', branch) !== '',
  };
}

const ignoring = (patterns) => (repo) => commit(repo, { '.gitignore': patterns });

const STAYS = {
  'an untracked file': ({ path }) => write(path, { 'new.txt': '' }),
  'an untracked file that status is told to hide': ({ path }) => {
    git(path, 'config', 'status.showUntrackedFiles', 'no');
    write(path, { 'new.txt': '' });
  },
  'a changed file': ({ path }) => write(path, { 'README.md': 'changed' }),
  'a change marked assume-unchanged': ({ path }) => {
    git(path, 'update-index', '--assume-unchanged', 'README.md');
    write(path, { 'README.md': 'changed' });
  },
  'an ignored .env': ({ path }) => write(path, { '.env': 'KEY=1' }),
  'a commit': ({ path }) => commit(path, { 'a.txt': '' }),
  'commits that cancel out': ({ path }) => {
    commit(path, { 'a.txt': '' });
    git(path, 'revert', '--no-edit', 'HEAD');
  },
  'a commit on a detached HEAD': ({ path }) => {
    git(path, 'checkout', '--detach');
    commit(path, { 'a.txt': '' });
  },
  'a commit left behind on a detached HEAD': ({ path, branch }) => {
    git(path, 'checkout', '--detach');
    commit(path, { 'a.txt': '' });
    git(path, 'checkout', branch);
  },
  'a commit on its branch, with HEAD moved off it': ({ path }) => {
    commit(path, { 'a.txt': '' });
    git(path, 'checkout', '--detach', 'main');
  },
  'a rebase in progress': ({ path }) =>
    git(path, '-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD'),
  'a ref of its own': ({ path }) => git(path, 'update-ref', 'refs/worktree/kept', 'HEAD'),
  'a repository inside a dependency folder': ({ path }) =>
    makeRepository(join(path, 'node_modules', 'patched')),
  'a base branch that is gone': ({ repo }) => git(repo, 'branch', '--move', 'main', 'renamed'),
  'another agent that works in it': ({ path, window }) =>
    window.start({ name: 'Guest', cwd: path, isolate: false }),
};

describe('a worktree, when its agent is closed', () => {
  for (const [what, work] of Object.entries(STAYS)) {
    it(`stays with ${what}`, async () => {
      const { path, closed, hasBranch } = await closeAfter(work);
      assert.deepEqual([existsSync(path), closed.worktree?.path, hasBranch], [true, path, true]);
    });
  }

  it('stays with an ignored file in a `build` folder that is source', async () => {
    const { path } = await closeAfter(
      ({ path }) => write(path, { 'build/.env': 'KEY=1' }),
      (repo) => commit(repo, { 'build/make.sh': '' }),
    );
    assert.ok(existsSync(path));
  });

  it('stays when a check cannot run', async () => {
    const { path, world } = await closeAfter(({ path }) =>
      write(git(path, 'rev-parse', '--absolute-git-dir'), { index: 'garbage' }),
    );
    assert.ok(existsSync(path));
    assert.equal(world.errors.pop().code, 'git-failed');
  });

  it('stays after a commit, a reopen and a second close', async () => {
    const { path, window, agent } = await closeAfter(({ path }) => commit(path, { 'a.txt': '' }));
    assert.equal((await window.reopen(agent)).agent.cwd, path);
    await window.close(agent);
    assert.ok(existsSync(join(path, 'a.txt')));
  });

  it('goes, with its branch, when it holds only dependencies and build output', async () => {
    const { path, closed, hasBranch, world } = await closeAfter(
      ({ path }) => write(path, { 'node_modules/x/index.js': '', 'src/__pycache__/a.pyc': '' }),
      ignoring('node_modules/\n*.pyc\n'),
    );
    assert.deepEqual([existsSync(path), closed.worktree, hasBranch], [false, null, false]);
    assert.equal(git(world.repo, 'worktree', 'list').split('\n').length, 1);
  });

  it('goes after a squash merge and later commits, but the branch keeps the only copy of its commits', async () => {
    const { path, hasBranch } = await closeAfter(({ path, branch, repo }) => {
      commit(path, { 'a.txt': 'one' });
      commit(path, { 'a.txt': 'two' });
      git(repo, 'merge', '--squash', branch);
      commit(repo, {});
      commit(repo, { 'later.txt': '' });
    });
    assert.deepEqual([existsSync(path), hasBranch], [false, true]);
  });

  it('goes when its commits are only in the upstream of the base', async () => {
    const { path } = await closeAfter(({ path, repo, world }) => {
      git(world.folder, 'clone', '--bare', repo, 'origin.git');
      git(repo, 'remote', 'add', 'origin', join(world.folder, 'origin.git'));
      git(repo, 'push', '--set-upstream', 'origin', 'main');
      commit(path, { 'a.txt': '' });
      git(path, 'push', 'origin', 'HEAD:main');
    });
    assert.ok(!existsSync(path));
  });

  it('is left alone when a plain folder has taken its place', async () => {
    const { path } = await closeAfter(({ path }) => {
      rmSync(path, { recursive: true });
      write(path, { 'mine.txt': '' });
    });
    assert.ok(existsSync(join(path, 'mine.txt')));
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Agent } from '../../src/protocol/agents';
import { branchFor, nameFromPrompt } from '../../src/protocol/naming';
import { checkBranchName } from '../../src/worktrees/branches';
import { commit, git, makeRepository, read, write } from '../support/scratch';
import { toyProfile, toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp() {
  const world = createWorld();
  return { ...world, window: await world.openWindow() };
}

async function assertNothingLeft({ window, repo, home }) {
  const files = existsSync(home) ? readdirSync(home, { recursive: true }) : [];
  assert.deepEqual(
    files.filter((path) => /^(agents|workspaces|worktrees\/shop)\//.test(path)),
    [],
  );
  assert.deepEqual((await window.call('agents.list', {})).items, []);
  assert.equal(git(repo, 'branch', '--format=%(refname:short)'), 'main');
  assert.equal(git(repo, 'worktree', 'list').split('\n').length, 1);
}

describe('creating an agent', () => {
  it('gives it a worktree, a branch and a home, and starts it in the same subfolder', async () => {
    const { window, repo } = await setUp();
    commit(repo, { 'packages/web/index.js': '' });
    const agent = Agent.parse(await window.start({ cwd: join(repo, 'packages/web'), soul: 'Be brief.' }));

    assert.equal(agent.cwd, join(agent.worktree.path, 'packages/web'));
    assert.deepEqual(toySaw(agent, 'cwd'), [agent.cwd]);
    assert.equal(git(agent.cwd, 'branch', '--show-current'), 'muster/scout');
    assert.deepEqual([read(agent.home, 'soul.md'), read(agent.home, 'memory.md')], ['Be brief.', '']);
    assert.equal(git(repo, 'status', '--porcelain', '--ignored'), '');
  });

  it('gives awkward names each a valid branch and folder, from two windows at once', async () => {
    const { window, openWindow } = await setUp();
    const windows = [window, await openWindow()];
    const names = ['Fix', 'fix', '修复', 'a/b', '..', '-f', '😀', 'x.lock', '𠮷'.repeat(100)];
    const agents = await Promise.all(names.map((name, index) => windows[index % 2].create({ name })));

    assert.equal(new Set(agents.map(({ worktree }) => worktree.branch.toLowerCase())).size, names.length);
    for (const { cwd, worktree } of agents)
      assert.equal(git(cwd, 'branch', '--show-current'), worktree.branch);
    assert.deepEqual(
      (await window.call('agents.list', {})).items.map(({ name }) => name).sort(),
      names.sort(),
    );
  });

  it('proposes a branch that git accepts for any name', async () => {
    const { repo } = createWorld();
    const property = fc.asyncProperty(fc.string({ unit: 'binary' }), (name) =>
      checkBranchName(repo, branchFor(name)),
    );
    await fc.assert(property, { seed: 7, numRuns: 40 });
    assert.deepEqual(
      ['add a discount code to the checkout page', '修复登录问题', '  !!! '].map(nameFromPrompt),
      ['Add a discount code', '修复登录问题', ''],
    );
  });

  for (const taken of ['muster/scout', 'muster', 'muster/scout/old']) {
    it(`chooses another branch when ${taken} exists, and leaves that one untouched`, async () => {
      const { window, repo } = await setUp();
      git(repo, 'branch', taken);
      const before = git(repo, 'rev-parse', taken);
      commit(repo, { 'later.txt': '' });

      assert.notEqual((await window.create()).worktree.branch, taken);
      assert.equal(git(repo, 'rev-parse', taken), before);
    });
  }

  it('starts from what is checked out, be it `trunk` or a detached HEAD', async () => {
    const { window, folder } = await setUp();
    const repo = makeRepository(join(folder, 'other 项目'), 'trunk');
    const [first, second] = [git(repo, 'rev-parse', 'HEAD'), commit(repo, { 'a.txt': '' })];
    const onTrunk = await window.create({ cwd: repo });
    git(repo, 'checkout', first);
    const detached = await window.create({ cwd: repo });

    assert.deepEqual(
      [onTrunk, detached].map(({ cwd }) => git(cwd, 'rev-parse', 'HEAD')),
      [second, first],
    );
    for (const agent of [onTrunk, detached]) assert.equal((await window.close(agent)).worktree, null);
  });

  it('works in a repository with no commit, a bare one, and a linked worktree', async () => {
    const { window, folder, repo } = await setUp();
    git(folder, 'init', 'empty');
    git(folder, 'clone', '--bare', repo, 'bare.git');
    git(repo, 'worktree', 'add', '-b', 'side', '../linked');

    for (const name of ['empty', 'empty', 'bare.git', 'linked']) {
      const agent = await window.create({ cwd: join(folder, name) });
      assert.equal(git(agent.cwd, 'worktree', 'list').split(`[${agent.worktree.branch}]`).length, 2);
      assert.equal(git(agent.cwd, 'branch', '--show-current'), agent.worktree.branch);
      assert.equal(agent.project, name === 'linked' ? repo : join(folder, name));
    }
    assert.equal(git(join(folder, 'empty'), 'for-each-ref'), '');
  });

  it('works in a plain folder, with no folder, and without a worktree if declined', async () => {
    const { window, folder, repo, home } = await setUp();
    mkdirSync(join(folder, 'plain'));
    const agents = [
      await window.start({ cwd: join(folder, 'plain') }),
      await window.start({ cwd: undefined }),
      await window.start({ isolate: false }),
    ];
    assert.deepEqual(
      agents.map(({ cwd, worktree }) => [cwd, worktree]),
      [
        [join(folder, 'plain'), null],
        [join(home, 'workspaces', agents[1].id), null],
        [repo, null],
      ],
    );
  });

  it('fails with the reason, and leaves nothing, when a checkout filter is missing', async () => {
    const world = await setUp();
    commit(world.repo, { '.gitattributes': '*.bin filter=big\n', 'a.bin': 'x' });
    git(world.repo, 'config', 'filter.big.smudge', 'no-such-filter');
    git(world.repo, 'config', 'filter.big.required', 'true');

    await assert.rejects(world.window.create(), { code: 'git-failed', message: /no-such-filter/ });
    await assertNothingLeft(world);
    assert.deepEqual(world.pty.pids(), []);
  });

  it('fails, and leaves nothing, when a checkout hook fails without a word', async () => {
    const world = await setUp();
    write(world.repo, { '.git/hooks/post-checkout': '#!/bin/sh\nexit 3\n' });
    chmodSync(join(world.repo, '.git/hooks/post-checkout'), 0o755);

    await assert.rejects(world.window.create(), { code: 'git-failed' });
    await assertNothingLeft(world);
  });

  it('leaves nothing when the terminal does not start', async () => {
    const world = await setUp();
    world.window.terminals.open = async () => undefined;
    await assert.rejects(world.window.create({ prompt: 'hello' }), { code: 'launch-failed' });
    await assertNothingLeft(world);
  });

  it('refuses bad input, and names the cause', async () => {
    const world = await setUp();
    Object.assign(world.profiles, {
      missing: { command: 'no-such-cli' },
      wrong: { ...toyProfile, args: 'one' },
      mute: { command: 'cat' },
    });

    for (const [input, key] of [
      [{ name: '' }, 'error.field'],
      [{ id: '../x' }, 'error.field'],
      [{ isolated: true }, 'error.field'],
      [{ cwd: 'relative' }, 'agent.relativeFolder'],
      [{ cwd: join(world.folder, 'absent') }, 'launch.noFolder'],
      [{ cwd: world.folder, isolate: true }, 'git.notRepository'],
      [{ branch: '--force' }, 'git.badBranch'],
      [{ profile: 'nobody' }, 'profile.unknown'],
      [{ profile: 'missing' }, 'profile.commandMissing'],
      [{ profile: 'wrong' }, 'profile.invalid'],
      [{ profile: 'mute', prompt: 'hello' }, 'turn.notAccepted'],
    ]) {
      await assert.rejects(world.window.create(input), { key });
    }
    await assertNothingLeft(world);
  });

  it('returns the same agent for a repeated id, and refuses that id with other input', async () => {
    const { window, pty } = await setUp();
    const id = randomUUID();
    const [first, again] = await Promise.all([window.create({ id }), window.create({ id })]);

    assert.deepEqual([again.pid, pty.pids()], [first.pid, [first.pid]]);
    await assert.rejects(window.create({ id, name: 'Other' }), { code: 'conflict' });
  });

  it('uses the CLI that was last used, and lets name and branch be changed later', async () => {
    const { window, profiles } = await setUp();
    profiles.second = toyProfile;
    await window.create({ profile: 'second' });
    const agent = await window.create({ profile: undefined });
    assert.equal(agent.profile, 'second');

    const changed = await window.call('agents.update', { id: agent.id, name: 'Zoë', branch: 'feature/z' });
    assert.deepEqual(
      [changed.worktree.branch, git(agent.cwd, 'branch', '--show-current')],
      ['feature/z', 'feature/z'],
    );
    assert.deepEqual(
      (await window.call('agents.list', { query: 'ZOE' })).items.map(({ id }) => id),
      [agent.id],
    );
  });
});

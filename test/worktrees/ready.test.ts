import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { withStore } from '../../bench/seed';
import { identify } from '../../src/processes/table';
import { afterTest, commit, git, makeRepository, read, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { contentsOf, setUp } from './support';

describe('a new worktree', () => {
  it('gets no included file that it would commit, and says so', async () => {
    const { window, status } = await setUp(({ repo }) => {
      commit(repo, { '.worktreeinclude': 'secret.key\n' });
      write(repo, { '.gitignore': 'secret.key\n', 'secret.key': 'KEY' });
    });
    const agent = await window.start();
    assert.ok(!existsSync(join(agent.cwd, 'secret.key')));
    assert.equal((await status(agent)).setup.state, 'failed');
    assert.match((await status(agent)).setup.output, /secret\.key/);
  });

  it('has .env, dependencies and its own ports before the first prompt, once the command is allowed', async () => {
    const command = 'mkdir node_modules; cat .env > node_modules/saw; echo $PORT >> node_modules/saw';
    const { window, call, status } = await setUp(({ repo, worktrees }) => {
      commit(repo, { '.worktreeinclude': '.env\nnotes.txt\n' });
      write(repo, { '.env': 'KEY=1\n', 'notes.txt': 'not ignored', 'node_modules/x': 'not named' });
      worktrees.setup = command;
    });
    const agent = await window.start({ prompt: 'go' });
    const { setup, ports } = await status(agent);
    assert.deepEqual(setup, { state: 'asking', command, output: '' });
    assert.deepEqual(readdirSync(agent.cwd).sort(), [
      '.env',
      '.git',
      '.gitignore',
      '.worktreeinclude',
      'README.md',
    ]);

    await call('worktrees.setUp', { agentId: agent.id, command: 'not what the setting says' });
    assert.deepEqual([(await status(agent)).setup.state, (await window.get(agent)).queued], ['asking', 1]);
    await call('worktrees.setUp', { agentId: agent.id, command });
    await until(() => toySaw(agent, 'prompt').length > 0);
    assert.equal(read(agent.cwd, 'node_modules/saw'), `KEY=1\n${ports.first}\n`);

    const server = createServer().listen(ports.last + 3, '127.0.0.1');
    afterTest(() => server.close());
    const second = await window.start({ name: 'Bo', prompt: 'go' });
    await until(() => toySaw(second, 'prompt').length > 0);
    assert.ok(Number(read(second.cwd, 'node_modules/saw').split('\n')[1]) > ports.last + 3);
  });

  it('shows progress, says why its setup failed, and can try again', async () => {
    const command = 'echo Fetching; while ! test -e go; do sleep 0.05; done; cat wanted';
    const { window, call, statusWhere } = await setUp(({ worktrees }) =>
      Object.assign(worktrees, { setup: command }),
    );
    const agent = await window.start({ prompt: 'go' });
    await call('worktrees.setUp', { agentId: agent.id, command });
    await statusWhere(agent, ({ setup }) => setup.state === 'running' && setup.output === 'Fetching');
    write(agent.cwd, { go: '' });
    assert.match(
      (await statusWhere(agent, ({ setup }) => setup.state === 'failed')).setup.output,
      /wanted.*\n\[exit 1\]/,
    );
    assert.deepEqual(toySaw(agent, 'prompt'), []);

    write(agent.cwd, { wanted: '' });
    await call('worktrees.setUp', { agentId: agent.id, command });
    await until(() => toySaw(agent, 'prompt').length === 1);
  });

  for (const [how, end] of Object.entries({
    skipped: (call, id) => call('worktrees.skipSetup', { agentId: id }),
    closed: (call, id) => call('agents.close', { id }),
  })) {
    it(`ends its setup when ${how}`, async () => {
      const command = 'sleep 600 & echo $!; wait';
      const { window, call, statusWhere } = await setUp(({ worktrees }) =>
        Object.assign(worktrees, { setup: command }),
      );
      const agent = await window.start();
      await call('worktrees.setUp', { agentId: agent.id, command });
      const pid = Number((await statusWhere(agent, ({ setup }) => setup.output)).setup.output);
      assert.ok(await identify(pid));
      await end(call, agent.id);
      await until(async () => !(await identify(pid)));
    });
  }

  for (const outcome of ['succeeds', 'fails']) {
    it(`stays skipped when the step before its command then ${outcome}`, async () => {
      const command = 'touch ran';
      const { window, call, statusWhere, world, repo } = await setUp(({ worktrees }) => {
        worktrees.setup = command;
      });
      const agent = await window.start();
      // git waits at this pipe until it is opened for writing.
      const pipe = join(repo, '.worktreeinclude');
      execFileSync('mkfifo', [pipe]);
      if (outcome === 'fails') {
        write(agent.cwd, { '.gitmodules': '[broken' });
        git(agent.cwd, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
      }
      await call('worktrees.setUp', { agentId: agent.id, command });
      await statusWhere(agent, ({ setup }) => setup.state === 'running');
      await call('worktrees.skipSetup', { agentId: agent.id });
      await writeFile(pipe, '');

      const next = await world.reload(window);
      assert.equal((await next.call('worktrees.get', { agentId: agent.id })).setup.state, 'done');
      assert.equal(existsSync(join(agent.cwd, 'ran')), false);
    });
  }

  it('goes at close while its included files are unchanged, and only then', async () => {
    const { window } = await setUp(({ repo }) => {
      commit(repo, { '.worktreeinclude': '.env\n' });
      write(repo, { '.env': 'KEY=1' });
    });
    const agents = [await window.start(), await window.start()];
    write(agents[1].cwd, { '.env': 'KEY=2' });
    for (const agent of agents) await window.close(agent);
    assert.deepEqual(
      agents.map(({ cwd }) => existsSync(cwd)),
      [false, true],
    );
  });

  it('is set up for an agent that moves into it while it runs', async () => {
    const setup = 'sleep 0.5';
    const { window, call, statusWhere } = await setUp(({ worktrees }) => Object.assign(worktrees, { setup }));
    await call('worktrees.setUp', { agentId: (await window.start()).id, command: setup });
    const agent = await call('agents.isolate', { id: (await window.start({ isolate: false })).id });
    assert.equal(
      (await statusWhere(agent, ({ setup }) => ['done', 'failed'].includes(setup.state))).setup.state,
      'done',
    );
  });

  it('is set up for a job only by a command that has been allowed', async () => {
    const setup = 'echo ready > made';
    const { window, call } = await setUp(({ worktrees }) => Object.assign(worktrees, { setup }));
    const { id: agentId } = await window.start();
    await window.jobIn(await call('jobs.create', { agentId, prompt: 'cat made' }), 'failed');
    await call('worktrees.setUp', { agentId, command: setup });
    assert.equal(
      (await window.jobIn(await call('jobs.create', { agentId, prompt: 'cat made' }), 'review')).reply,
      'ready',
    );
  });

  it('does not take a retry for consent to a command that the card has not shown', async () => {
    const command = 'touch ran';
    const { window, call, status } = await setUp(({ repo, folder, worktrees }) => {
      const lib = makeRepository(join(folder, 'lib'));
      git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', lib, 'lib');
      commit(repo, {});
      worktrees.setup = command;
    });
    const agent = await window.start();
    assert.equal((await status(agent)).setup.state, 'failed');
    await call('worktrees.setUp', { agentId: agent.id, command });
    assert.equal((await status(agent)).setup.state, 'asking');
  });

  it('has its submodules after a retry, and their commits survive a removal', async () => {
    const { window, call, status, statusWhere, world } = await setUp(({ repo, folder }) => {
      git(
        repo,
        '-c',
        'protocol.file.allow=always',
        'submodule',
        'add',
        makeRepository(join(folder, 'lib')),
        'lib',
      );
      commit(repo, {});
    });
    const agent = await window.start();
    assert.match((await status(agent)).setup.output, /transport 'file' not allowed/);

    // The test's own user allows submodules from a local folder.
    const before = process.env.GIT_CONFIG_GLOBAL;
    afterTest(() =>
      before
        ? Object.assign(process.env, { GIT_CONFIG_GLOBAL: before })
        : delete process.env.GIT_CONFIG_GLOBAL,
    );
    write(world.userHome, { gitconfig: '[protocol "file"]\nallow = always\n' });
    process.env.GIT_CONFIG_GLOBAL = join(world.userHome, 'gitconfig');
    await call('worktrees.setUp', { agentId: agent.id, command: '' });
    await statusWhere(agent, ({ setup }) => setup.state === 'done');
    assert.equal(read((await window.start({ name: 'Bo' })).cwd, 'lib/README.md'), '# Shop\n');

    const only = commit(join(agent.cwd, 'lib'), { 'own.txt': '' });
    await window.close(agent);
    await call('worktrees.restore', await call('worktrees.remove', { agentId: agent.id }));
    assert.equal(git(join(agent.cwd, 'lib'), 'log', '-1', '--format=%H'), only);
  });

  it('starts from a chosen base, or on an existing branch, which is never deleted', async () => {
    const { window, status, repo } = await setUp(({ repo }) => {
      git(repo, 'branch', 'old');
      commit(repo, { 'new.txt': '' });
    });
    const based = await window.start({ base: 'old' });
    assert.deepEqual([(await status(based)).base, existsSync(join(based.cwd, 'new.txt'))], ['old', false]);
    await window.close(based);

    const agent = await window.start({ existingBranch: 'old' });
    assert.equal(git(agent.cwd, 'branch', '--show-current'), 'old');
    await assert.rejects(window.create({ existingBranch: 'old' }), { key: 'worktree.branchInUse' });
    await assert.rejects(window.create({ existingBranch: 'none' }), { key: 'worktree.noBranch' });
    await assert.rejects(window.create({ base: '--all' }), { key: 'worktree.noBase' });
    await assert.rejects(window.create({ base: 'old', isolate: false }), { code: 'invalid' });
    await window.close(agent);
    assert.deepEqual([existsSync(agent.cwd), git(repo, 'branch', '--list', 'old')], [false, 'old']);
  });
});

describe('the spare', () => {
  async function withSpare(prepare = (_world) => {}) {
    const context = await setUp((world) => {
      world.worktrees.spare = true;
      prepare(world);
    });
    const spares = () =>
      withStore(context.world, (store) => store.read.all('SELECT * FROM spares WHERE ready'));
    const first = await context.window.start();
    const spare = await until(async () => (await spares())[0]);
    const { ino } = statSync(spare.path);
    return { ...context, first, spare, spares, isSpare: ({ cwd }) => statSync(cwd).ino === ino };
  }

  it('is claimed at the current base, with hooks and included files as in a new worktree', async () => {
    const { window, repo, first, spare, isSpare, world } = await withSpare(({ repo, folder }) => {
      commit(repo, { '.worktreeinclude': '.env\n', 'old.txt': '' });
      write(repo, {
        '.env': 'old',
        '.git/hooks/post-checkout': `#!/bin/sh\necho "$PWD $* $(git branch --show-current)" >> ${folder}/hooks\n`,
      });
      chmodSync(join(repo, '.git/hooks/post-checkout'), 0o755);
    });
    const start = git(repo, 'rev-parse', 'HEAD');
    git(repo, 'rm', 'old.txt');
    const head = commit(repo, { 'new.txt': '', '.env': 'new' });

    const agent = await window.start({ name: 'Bo' });
    assert.deepEqual(
      [isSpare(agent), existsSync(spare.path), git(agent.cwd, 'status', '--short')],
      [true, false, ''],
    );
    assert.deepEqual(contentsOf(agent.cwd), contentsOf(repo));
    const zero = '0'.repeat(40);
    assert.equal(
      read(world.folder, 'hooks'),
      `${first.cwd} ${zero} ${start} 1 muster/scout\n${agent.cwd} ${zero} ${head} 1 muster/bo\n`,
    );
  });

  it('is not used once the attributes have changed', async () => {
    const { window, repo } = await withSpare();
    commit(repo, { '.gitattributes': '*.md text eol=crlf\n' });
    assert.equal(read((await window.start({ name: 'Bo' })).cwd, 'README.md'), '# Shop\r\n');
  });

  it('goes to only one of two windows', async () => {
    const { window, world, isSpare } = await withSpare();
    const other = await world.openWindow();
    const agents = await Promise.all([window, other].map((each) => each.start({ name: 'Twin' })));
    assert.equal(agents.filter(isSpare).length, 1);
    for (const { cwd, worktree } of agents)
      assert.equal(git(cwd, 'status', '--short', '--branch'), `## ${worktree.branch}`);
  });

  it('is cleaned away when it has grown old, or is turned off', async () => {
    const { window, world, spare, spares, first, repo } = await withSpare();
    await withStore(world, (store) =>
      store.write((tx) => tx.update('spares', spare.id, { createdAt: '2020-01-01T00:00:00.000Z' })),
    );
    await until(() => !existsSync(spare.path));

    const second = await window.start({ name: 'Bo' });
    await until(async () => (await spares())[0]);
    world.worktrees.spare = false;
    for (const agent of [first, second]) await window.close(agent);
    await until(() => git(repo, 'worktree', 'list').split('\n').length === 1);
  });
});

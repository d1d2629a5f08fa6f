import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/processes/table';
import { cleanUp, commit, git, read, until, write } from '../support/scratch';
import { toySaw } from '../support/toy';
import { createWorld } from '../support/world';
import { findOrphans, watchStore } from './lifecycle/orphans';
import { openMortalWindow, WINDOW_DIED } from './lifecycle/windows';
import { sized } from './size';

const FILES = { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c', '.worktreeinclude': '.env\n' };

async function setUp({ spare = false, ...options } = {}) {
  const world = createWorld();
  world.worktrees.spare = spare;
  const window = openMortalWindow(world, options);
  commit(world.repo, FILES);
  write(world.repo, { '.env': 'KEY=1' });
  await window.ready;
  const store = await watchStore(world);

  const id = randomUUID();
  const create = (input = {}) =>
    window.call('agents.create', { id, name: 'Scout', cwd: world.repo, profile: 'toy', ...input });

  return {
    ...{ ...world, window, store, id, create },
    start: async (input) => window.reach(await create(input), { status: 'idle' }),

    /** Opens the next window, to which the terminals return, and waits until it has left no orphan. */
    async restart() {
      await window.kill();
      const next = await world.openWindow();
      for (const pid of world.pty.pids().filter(window.terminals.has)) next.terminals.show(pid);
      await Promise.all(window.terminalsAsked);
      return next;
    },
    async noOrphans(branches) {
      const orphans = () => findOrphans(world, store, branches);
      await until(async () => (await orphans()).length === 0, orphans);
    },
  };
}

function assertWhole({ worktree }, branch) {
  assert.equal(git(worktree.path, 'status', '--porcelain', '--branch'), `## ${branch}`);
  assert.deepEqual([read(worktree.path, 'c.txt'), read(worktree.path, '.env')], ['c', 'KEY=1']);
}

/** The agent comes back as it was asked for, and its first prompt runs once, in its worktree. */
async function checkCreated(scene) {
  const { id, repo } = scene;
  const next = await scene.restart();
  await until(
    async () => (await next.get({ id })).worktree,
    () => next.get({ id }),
  );
  await scene.noOrphans(['main', 'release']);

  assert.deepEqual((await next.call('agents.restoreTeam', {})).failed, []);
  const [turn] = await next.turns({ id });
  assert.equal((await next.settled(turn)).state, 'completed');
  const agent = await next.get({ id });
  assertWhole(agent, 'fix/login');
  assert.equal(git(agent.cwd, 'rev-parse', 'HEAD'), git(repo, 'rev-parse', 'release'));
  assert.deepEqual([toySaw(agent, 'prompt'), toySaw(agent, 'cwd').at(-1)], [['first'], agent.worktree.path]);
  assert.equal((await next.call('soul.get', { agentId: id })).text, 'Be brief.');
  await scene.noOrphans(['main', 'release']);
}

function branchOff({ repo }) {
  git(repo, 'branch', 'release');
  commit(repo, { 'later.txt': '' });
}

const isRecorded = ({ store, id }) => store.read.get('SELECT 1 FROM agents WHERE id = ?', id);

const creation = {
  prepare: branchOff,
  act: ({ create }) => create({ prompt: 'first', soul: 'Be brief.', branch: 'fix/login', base: 'release' }),
  check: checkCreated,
  began: isRecorded,
};

/** Each lists the steps at which a quick run kills the window. A soak kills it at every step in turn. */
const SCENARIOS = {
  'creating an agent': {
    ...creation,
    steps: [/insert agents/, /insert worktrees/, /git worktree add/, /git ls-files/, /insert runs/],
  },

  'opening a terminal that is slow to come': {
    ...creation,
    options: { terminalDelayMs: 700 },
    steps: [/asking for a terminal/],
    only: true,
  },

  'claiming the spare': {
    ...creation,
    options: { spare: true },
    async prepare(scene) {
      branchOff(scene);
      await scene.start({ id: randomUUID(), name: 'Earlier' });
      await until(() => scene.store.read.get('SELECT 1 FROM spares WHERE ready'));
    },
    steps: [/DELETE FROM spares/],
  },

  'creating an agent without a folder': {
    act: ({ create }) => create({ cwd: undefined, prompt: 'first' }),
    async check({ restart, id }) {
      const next = await restart();
      await next.reopen({ id });
      assert.equal((await next.settled((await next.turns({ id }))[0])).state, 'completed');
    },
    began: isRecorded,
    steps: [/insert agents/],
  },

  'launching a job': {
    prepare: ({ start }) => start({ isolate: false }),
    async act({ window, id }) {
      const prompt = 'echo ran >> ran.txt; until [ -e "$MUSTER_HOME/go" ]; do sleep 0.02; done';
      await window.jobIn(await window.call('jobs.create', { agentId: id, prompt }), 'running');
    },
    async check({ restart, noOrphans, id }) {
      const next = await restart();
      const [job] = (await next.call('jobs.list', { agentId: id })).items;
      const { state } = await until(async () => {
        const latest = await next.call('jobs.get', { id: job.id });
        return ['running', 'uncertain'].includes(latest.state) && latest;
      });
      write((await next.get({ id })).home, { go: '' });
      // Between its token and its runner, nobody can know whether it ran. That is said, and nothing runs twice.
      if (state === 'uncertain') assert.deepEqual(toySaw(await next.get({ id }), 'job'), []);
      else assert.equal(read((await next.jobIn(job, 'review')).worktree.path, 'ran.txt'), 'ran\n');
      await noOrphans();
      return state;
    },
    began: ({ store }) => store.read.get('SELECT 1 FROM jobs'),
    outcome: 'running',
    steps: [/git ls-files/, /job-runner/],
  },

  'moving an agent into a worktree': {
    prepare: ({ start }) => start({ isolate: false }),
    act: ({ window, id }) => window.call('agents.isolate', { id }),
    async check({ restart, noOrphans, id }) {
      const next = await restart();
      await next.reopen({ id });
      await noOrphans();
      const { reply } = await next.ask({ id }, 'hello');
      const agent = await next.get({ id });
      assert.deepEqual([reply, toySaw(agent, 'cwd').at(-1)], ['echo: hello', agent.cwd]);
    },
    steps: [/update agents .*worktreeId/],
  },

  'closing an agent': {
    prepare: ({ start }) => start(),
    act: ({ window, id }) => window.close({ id }),
    async check({ restart, noOrphans, id, repo }) {
      const next = await restart();
      await next.reach({ id }, { state: 'archived', worktree: null });
      await noOrphans();
      assert.deepEqual(git(repo, 'branch', '--format=%(refname:short)'), 'main');
    },
    began: ({ store }) => store.read.get("SELECT 1 FROM runs WHERE ending = 'close'"),
    steps: [/"ending":"close"/, /state = 'archived'/, /removedAt/],
  },

  'deleting an agent': {
    async prepare({ start }) {
      write((await start()).cwd, { 'draft.txt': 'mine' });
    },
    act: ({ window, id }) => window.call('agents.delete', { id, name: 'Scout' }),
    async check({ restart, noOrphans, id, store }) {
      const next = await restart();
      // It is either gone, or all there and open to work.
      const agent = await next.reopen({ id }).catch(({ code }) => assert.equal(code, 'deleted'));
      if (agent) assert.equal((await next.ask({ id }, 'hello')).state, 'completed');
      await next.call('agents.delete', { id, name: 'Scout' });
      await noOrphans();
      assert.equal(read(store.read.get('SELECT path FROM worktrees').path, 'draft.txt'), 'mine');
    },
    steps: [/"fenced":true/],
  },
};

/** Runs the action until the window dies, and says whether it did. */
async function cutShort(scene, act) {
  const error = await act(scene).then(
    () => undefined,
    (failure) => failure,
  );
  if (error && error.code !== WINDOW_DIED) throw error;
  return error !== undefined;
}

async function killAt({ options, prepare, act }, step) {
  const scene = await setUp(options);
  await prepare?.(scene);
  await scene.window.dieAt(step);
  return (await cutShort(scene, act)) && scene;
}

describe('a window that is killed', () => {
  for (const [what, scenario] of Object.entries(SCENARIOS)) {
    for (const step of scenario.steps) {
      it(`while ${what}, at ${step}, leaves no orphan and no loss`, async () => {
        const scene = await killAt(scenario, step);
        assert.ok(scene, 'the step was reached');
        assert.equal(await scenario.check(scene), scenario.outcome);
      });
    }

    if (scenario.only || sized(true, false)) continue;
    it(`while ${what}, at each step in turn, leaves no orphan and no loss`, async () => {
      let count = 1;
      for (let scene = await killAt(scenario, count); scene; scene = await killAt(scenario, ++count)) {
        await scene.store.refresh();
        const { diedAt } = scene.window;
        // Work in the background has steps too, which may come before anything is recorded.
        if (!scenario.began || scenario.began(scene)) {
          await scenario.check(scene).catch((error) => {
            throw new Error(`killed ${diedAt}`, { cause: error });
          });
        }
        await cleanUp();
      }
      assert.ok(count > 1);
      console.log(`      ${count - 1} steps`);
    });
  }
});

describe('a window that is killed together with its git', () => {
  /** The script kills its whole process group, the first time that it runs. */
  const killer = ({ folder }) => `mkdir ${folder}/killed 2>/dev/null && kill -9 0`;

  function killDuringCheckout(scene) {
    write(scene.repo, { '.git/info/attributes': 'b.txt filter=fatal\n' });
    git(scene.repo, 'config', 'filter.fatal.smudge', `${killer(scene)}; cat`);
  }

  it('in the middle of the checkout leaves no worktree locked as initializing', async () => {
    const scene = await setUp();
    branchOff(scene);
    killDuringCheckout(scene);
    assert.ok(await cutShort(scene, creation.act));
    assert.match(git(scene.repo, 'worktree', 'list', '--porcelain'), /locked initializing/);
    await checkCreated(scene);
  });

  it('while the branch is locked leaves its name free', async () => {
    const scene = await setUp();
    branchOff(scene);
    const hook = `#!/bin/sh\n${killer(scene)}; true\n`;
    writeFileSync(join(scene.repo, '.git/hooks/reference-transaction'), hook, { mode: 0o755 });
    assert.ok(await cutShort(scene, creation.act));
    assert.ok(existsSync(join(scene.repo, '.git/refs/heads/fix/login.lock')));
    await checkCreated(scene);
  });

  it('while the spare is checked out leaves none half made', async () => {
    const scene = await setUp({ spare: true });
    await scene.window.dieAt(/git reset --hard/);
    await cutShort(scene, (each) => each.create());
    await scene.window.died;
    process.kill(scene.pty.pids()[0], 'SIGKILL');
    await scene.restart();
    await scene.noOrphans();
  });

  for (const gone of [['a.txt', '.gitignore'], ['.git']]) {
    it(`while a closed agent’s worktree has lost ${gone} completes the removal`, async () => {
      const closing = SCENARIOS['closing an agent'];
      const scene = await killAt(closing, /git worktree remove/);
      await scene.store.refresh();
      for (const file of gone) rmSync(join(scene.store.read.get('SELECT path FROM worktrees').path, file));
      await closing.check(scene);
    });
  }

  it('erases no folder of a closed agent that has only lost its repository', async () => {
    const scene = await killAt(SCENARIOS['closing an agent'], /git worktree remove/);
    await scene.store.refresh();
    const { path } = scene.store.read.get('SELECT path FROM worktrees');
    rmSync(join(scene.repo, '.git', 'worktrees'), { recursive: true });

    await scene.restart();
    await until(() => scene.store.read.get('SELECT 1 FROM agents WHERE tidying IS NULL'));
    assert.equal(read(path, 'a.txt'), 'a');
  });
});

describe('a git that outlives its window', () => {
  it('in the middle of the checkout spoils nothing when it goes on after the repair', async () => {
    const scene = await setUp();
    const [held, go] = ['held', 'go'].map((name) => join(scene.folder, name));
    const waitOnce = `mkdir ${held} 2>/dev/null && echo $PPID > ${held}/pid && while [ -e ${held} -a ! -e ${go} ]; do sleep 0.05; done`;
    branchOff(scene);
    write(scene.repo, { '.git/info/attributes': 'b.txt filter=slow\n' });
    git(scene.repo, 'config', 'filter.slow.smudge', `${waitOnce}; cat`);
    const creating = cutShort(scene, creation.act);
    const pid = await until(() => existsSync(join(held, 'pid')) && Number(read(held, 'pid')));

    await checkCreated(scene);
    assert.ok(await creating);
    assert.ok(await identify(pid));
    writeFileSync(go, '');
    await until(async () => !(await identify(pid)));
    await scene.noOrphans(['main', 'release']);
    assertWhole(await (await scene.openWindow()).get(scene), 'fix/login');
  });
});

describe('a window that is killed between recording keys and typing them', () => {
  it('has the prompt reported as cut off, and the stop sent again', async () => {
    const [prompted, stopped] = await Promise.all([setUp(), setUp()]);
    await Promise.all([prompted.start(), stopped.start()]);
    const hanging = await stopped.window.send(stopped, 'hang');
    await stopped.window.reach(stopped, { status: 'working' });

    await prompted.window.dieAt(/"progress":"sent"/);
    await stopped.window.dieAt(/"stopSent":true/);
    await cutShort(prompted, ({ window }) => window.send(prompted, 'hello'));
    await cutShort(stopped, ({ window }) => window.call('turns.stop', { id: hanging.id }));
    await Promise.all([prompted.window.died, stopped.window.died]);

    const [one, other] = await Promise.all([prompted.restart(), stopped.restart()]);
    assert.equal((await other.settled(hanging)).state, 'cancelled');
    assert.equal((await one.settled((await one.turns(prompted))[0])).state, 'interrupted');
    assert.equal((await one.needs('cutOff')).length, 1);
    assert.equal((await one.ask(prompted, 'again')).reply, 'echo: again');
  });
});

describe('the repair of a creation', () => {
  it('spares a branch that the user has since made under the same name', async () => {
    const scene = await killAt(creation, /insert worktrees/);
    const tip = git(scene.repo, 'commit-tree', '-m', 'Mine', '-p', 'main', 'main^{tree}');
    git(scene.repo, 'branch', 'fix/login', tip);
    // A checkpoint holds it too, but only until it is pruned.
    git(scene.repo, 'update-ref', `refs/muster/checkpoints/${randomUUID()}`, tip);

    const { agent } = await (await scene.restart()).reopen(scene);
    assert.deepEqual(
      [git(scene.repo, 'rev-parse', 'fix/login'), agent.worktree.branch],
      [tip, 'fix/login-2'],
    );
  });

  it('spares the branch that the user brought', async () => {
    const act = ({ create }) => create({ existingBranch: 'release' });
    const scene = await killAt({ prepare: branchOff, act }, /insert worktrees/);

    const { agent } = await (await scene.restart()).reopen(scene);
    assert.equal(agent.worktree?.branch, 'release');
  });

  it('keeps a worktree in which the user has since written', async () => {
    const scene = await killAt(creation, /git ls-files/);
    const parent = join(scene.home, 'worktrees', 'shop');
    const path = join(parent, readdirSync(parent)[0]);
    write(path, { 'notes.txt': 'mine' });

    await (await scene.restart()).reopen(scene);
    assert.equal(read(path, 'notes.txt'), 'mine');
  });

  it('keeps a worktree in which the user has since worked on another branch', async () => {
    const scene = await killAt(creation, /git ls-files/);
    const parent = join(scene.home, 'worktrees', 'shop');
    const path = join(parent, readdirSync(parent)[0]);
    git(path, 'switch', '--create', 'mine');
    write(path, { 'notes.txt': 'mine' });

    await (await scene.restart()).reopen(scene);
    assert.equal(read(path, 'notes.txt'), 'mine');
  });

  it('starts from the branch that was checked out at the time', async () => {
    const scene = await killAt({ act: ({ create }) => create() }, /insert worktrees/);
    git(scene.repo, 'switch', '--create', 'other');
    commit(scene.repo, { 'other.txt': '' });

    const { agent } = await (await scene.restart()).reopen(scene);
    assert.equal(git(agent.cwd, 'rev-parse', 'HEAD'), git(scene.repo, 'rev-parse', 'main'));
  });

  it('runs nothing in the user’s checkout if the worktree cannot be made', async () => {
    const scene = await killAt(creation, /insert agents/);
    git(scene.repo, 'branch', '-D', 'release');

    const { agent, worktreeGone } = await (await scene.restart()).reopen(scene);
    assert.deepEqual([worktreeGone, agent.queueHeld, agent.queued], [true, true, 1]);
  });
});

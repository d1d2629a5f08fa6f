import { join } from 'node:path';
import { pinSnapshot } from '../src/changes/checkpoints';
import { survey } from '../src/changes/collisions';
import { takeSnapshot } from '../src/worktrees/snapshot';
import { commit, git, until, write } from '../test/support/scratch';
import { createWorld } from '../test/support/world';
import { compare, summarize, time, timeOnce } from './measure';
import { sentence, withStore } from './seed';

const LONG_WAIT_MS = 300_000;

async function openOn(files) {
  const world = createWorld();
  git(world.repo, 'config', 'gc.auto', '0');
  const names = Array.from({ length: files }, (_, at) => `src/${at % 200}/${at}.txt`);
  write(world.repo, Object.fromEntries(names.map((name) => [name, `${sentence(40)}\n`])));
  git(world.repo, 'add', '--all');
  git(world.repo, 'commit', '--quiet', '--message', 'Files');
  git(world.repo, 'gc', '--quiet');
  return { world, names, window: await world.openWindow() };
}

async function measureCreation(files, rounds, faster) {
  const { world, window, names } = await openOn(files);
  const samples = { bare: [], without: [], spare: [] };
  let agent;

  await withStore(world, async (store) => {
    const has = (sql) => store.refresh().then(() => store.read.get(sql));
    /** Times a creation, then lets the work behind it end, so that it does not slow the next. */
    async function create() {
      const ms = await timeOnce(async () => {
        agent = await window.create();
      });
      const surveyed = `SELECT 1 FROM worktrees WHERE ownerId = '${agent.id}' AND work IS NOT NULL`;
      await until(() => has(surveyed), undefined, LONG_WAIT_MS);
      if (world.worktrees.spare)
        await until(() => has('SELECT 1 FROM spares WHERE ready'), undefined, LONG_WAIT_MS);
      return ms;
    }

    for (let round = 0; round < rounds; round += 1) {
      const path = join(world.folder, `bare-${round}`);
      samples.bare.push(await timeOnce(() => git(world.repo, 'worktree', 'add', '--quiet', path)));
      // The last of these leaves a spare behind.
      world.worktrees.spare = round === rounds - 1;
      samples.without.push(await create());
    }
    for (let round = 0; round < rounds; round += 1) samples.spare.push(await create());
  });

  const [bare, without, spare] = Object.values(samples).map((each) => summarize(each).median);
  const at = `at ${files.toLocaleString('en')} files`;
  compare(`agents.create with a spare, ${at}`, spare, 'git worktree add', bare, 1 / faster);
  compare(`agents.create without one, ${at}`, without, 'git worktree add', bare, (bare + 200) / bare);

  const place = {
    root: agent.cwd,
    commonDir: join(world.repo, '.git'),
    shadow: join(world.folder, 'shadow'),
    worktreeId: null,
  };
  await takeSnapshot(place);
  const checkpoint = await time(7, async (round) => {
    write(agent.cwd, { [names[round]]: sentence(40) });
    await pinSnapshot(place, await takeSnapshot(place), [{ agentId: agent.id, turnId: null, kind: 'undo' }]);
  });
  compare(
    `a checkpoint, ${at}`,
    checkpoint.median,
    'git status',
    (await time(7, () => git(agent.cwd, 'status', '--short'))).median,
  );
  await window.quit();
}

async function measureCollisions(agents) {
  const { world, window } = await openOn(1000);
  commit(world.repo, { 'shared.txt': 'base\n' });
  let agent;
  for (let count = 0; count < agents; count += 1) {
    agent = await window.start();
    write(agent.cwd, { 'shared.txt': `${count}\n` });
    await window.call('worktrees.review', { agentId: agent.id });
  }
  await window.quit();

  await withStore(world, async (store) => {
    const { worktreeId } = store.read.get('SELECT worktreeId FROM agents WHERE id = ?', agent.id);
    const check = await time(7, () => survey(store, worktreeId));
    const status = await time(7, () => git(agent.cwd, 'status', '--short'));
    compare(
      `a collision check among ${agents} agents that all collide`,
      check.median,
      'git status',
      status.median,
    );
  });
}

export default async function () {
  await measureCreation(5000, 9, 2);
  await measureCreation(50_000, 5, 5);
  await measureCollisions(20);
}

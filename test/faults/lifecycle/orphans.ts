import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { listProcesses } from '../../../src/processes/table';
import { migrations } from '../../../src/storage/schema';
import { openStore } from '../../storage/open';
import { afterTest, git } from '../../support/scratch';

/** The world's store, for a test to read. */
export async function watchStore(world) {
  const store = await openStore(world.storage, { migrations });
  afterTest(() => store.close());
  return store;
}

const children = (folder) =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** The processes that were started for any agent or job, without those that they started. */
async function rootsUnder(home) {
  const marked = (await listProcesses(`MUSTER_HOME=${home}`)).filter((each) => each.marked);
  return marked.filter(({ parent }) => !marked.some(({ pid }) => pid === parent)).map(({ pid }) => pid);
}

/** Whatever the disk, git, the store or the OS has that the others do not account for. */
export async function findOrphans(world, store, ownBranches = ['main']) {
  await store.refresh();
  const { all } = store.read;
  const worktrees = all('SELECT * FROM worktrees WHERE removedAt IS NULL');
  const spares = all('SELECT * FROM spares');
  const paths = [...worktrees, ...spares].map(({ path }) => path);
  const listed = git(world.repo, 'worktree', 'list', '--porcelain');
  const entries = [...listed.matchAll(/^worktree (.*)/gm)].map(([, path]) => path).slice(1);
  const branches = git(world.repo, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
  const folders = children(join(world.home, 'worktrees')).flatMap(children);
  const ids = all('SELECT id FROM agents UNION SELECT id FROM tombstones').map(({ id }) => id);
  const pids = all('SELECT pid FROM runs WHERE endedAt IS NULL UNION SELECT runnerPid FROM jobs').map(
    ({ pid }) => pid,
  );
  const homes = children(join(world.home, 'agents'));
  const without = (some, others) => some.filter((each) => !others.includes(each));

  const found = {
    folder: without(folders, paths),
    home: homes.filter((home) => !ids.includes(home.slice(-36))),
    entry: without(entries, paths),
    'begun entry': children(join(world.repo, '.git', 'worktrees')).slice(entries.length),
    lock: listed.match(/^locked.*/gm) ?? [],
    branch: without(branches, [...ownBranches, ...worktrees.map(({ branch }) => branch)]),
    'row without a folder': [...without(paths, folders), ...without(paths, entries)],
    'row without an owner': all(
      `SELECT path FROM worktrees WHERE removedAt IS NULL AND id NOT IN (
         SELECT worktreeId FROM agents WHERE worktreeId NOTNULL UNION SELECT worktreeId FROM jobs WHERE worktreeId NOTNULL)
       AND coalesce(ownerId, '') NOT IN (SELECT id FROM tombstones)
       UNION SELECT path FROM spares WHERE NOT ready`,
    ).map(({ path }) => path),
    process: without(await rootsUnder(world.home), pids),
  };
  return Object.entries(found).flatMap(([kind, each]) => each.map((what) => `${kind}: ${what}`));
}

import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { until } from '../support/scratch';
import { createWorld } from '../support/world';

/** A world with one window. `turn` has the toy CLI wait inside a turn while `work` changes files. */
export async function setUp(prepare = (_world) => {}) {
  const world = createWorld();
  await prepare(world);
  const window = await world.openWindow();

  async function turn(agent, work) {
    const sent = await window.send(agent, 'ask');
    const { pid } = await window.reach(agent, { status: 'waiting' });
    await work();
    window.terminals.write(pid, 'y');
    await until(() => window.call('checkpoints.ofTurn', { id: sent.id }));
    return { ...sent, ...(await window.call('checkpoints.ofTurn', { id: sent.id })) };
  }

  const status = ({ id }) => window.call('worktrees.get', { agentId: id });
  const statusWhere = (agent, test) =>
    until(
      () => status(agent).then((now) => test(now) && now),
      () => status(agent),
    );
  return { world, window, repo: world.repo, call: window.call, turn, status, statusWhere };
}

/** Every file under a folder, with its bytes and its mode or the target of its link. */
export function contentsOf(folder, { modeMask = 0o777, folders = true } = {}) {
  const found = {};
  (function walk(path, prefix) {
    for (const name of readdirSync(path, 'latin1')) {
      if (name === '.git' && !prefix) continue;
      const child = Buffer.concat([path, Buffer.from(`/${name}`, 'latin1')]);
      const stats = lstatSync(child);
      const mode = (stats.mode & modeMask).toString(8);
      if (stats.isSymbolicLink()) found[prefix + name] = `-> ${readlinkSync(child)}`;
      else if (stats.isFile()) found[prefix + name] = `${mode} ${readFileSync(child, 'latin1')}`;
      else {
        if (folders) found[`${prefix}${name}/`] = mode;
        walk(child, `${prefix}${name}/`);
      }
    }
  })(Buffer.from(folder), '');
  return found;
}

export const lines = (changed = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changed[at] ?? `line ${at}`}\n`).join('');

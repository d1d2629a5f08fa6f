import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { english } from '../../l10n/en';
import { root } from '../../scripts/lib/tools.mjs';
import { createEngine } from '../../src/engine/engine';
import { createTranslator } from '../../src/locale/translator';
import { endFamily } from '../../src/processes/family';
import { listProcesses } from '../../src/processes/table';
import { clientOf } from './client';
import { afterTest, makeRepository, scratchFolder } from './scratch';
import { createTerminalHost } from './terminals';
import { toyProfile } from './toy';

export const t = createTranslator('en', english);

/** Ends whatever the agents under this `muster.home` have left running. */
export async function endAgentsOf(home) {
  for (const { pid, start, marked } of await listProcesses(`MUSTER_HOME=${home}`)) {
    if (marked) await endFamily({ id: 'none', root: { pid, start } });
  }
}

/** A machine with a repository, on which windows run the whole engine. Only the editor is left out. */
export function createWorld() {
  const folder = scratchFolder();
  const [userHome, home, storage, temp] = ['user', 'muster', 'storage', 'tmp'].map((name) =>
    join(folder, name),
  );
  for (const path of [userHome, temp]) mkdirSync(path);

  // Nothing else is inherited: a key or an address in the environment would change whom a CLI calls.
  const env = { PATH: process.env.PATH, HOME: userHome, TMPDIR: temp, LANG: 'C.UTF-8', SHELL: '/bin/bash' };
  const repo = makeRepository(join(folder, 'shop'));
  const pty = createTerminalHost(env);
  const profiles = { toy: toyProfile };
  const limits = { jobs: 4 };
  const worktrees = { spare: false, setup: '' };
  const errors = [];

  afterTest(async () => {
    await endAgentsOf(home);
    assert.deepEqual(errors, [], 'nothing failed in the background');
  });

  async function openWindow({ folders = [repo], ...options } = {}) {
    const terminals = pty.openWindow();
    const log = { info() {}, error: (error) => errors.push(error) };
    const engine = await createEngine({
      host: {
        terminals,
        log,
        env,
        assets: join(root, 'dist'),
        workspace: folders.join(),
        home: () => home,
        profiles: () => profiles,
        jobLimit: () => limits.jobs,
        worktrees: () => worktrees,
      },
      ...{ storage, folders, t, onDamage: log.error, ...options },
    });

    let closing;
    const quit = () => {
      terminals.forget();
      closing ??= engine.dispose();
      return closing;
    };
    afterTest(quit);

    const client = clientOf(engine.call, (agent) => pty.screen(agent.pid ?? pty.pids().at(-1)));
    const create = (input = {}) =>
      engine.call('agents.create', { name: 'Scout', cwd: repo, profile: 'toy', ...input });
    return {
      ...{ ...client, engine, terminals, quit, create },
      /** Creates an agent, and returns it once it is idle. */
      start: async (input = {}) => client.reach(await create(input), { status: 'idle' }),
    };
  }

  /** Replaces a window, as a reload does. Its terminals return. */
  async function reload(window, whileAway = async () => {}) {
    const pids = pty.pids().filter(window.terminals.has);
    await window.quit();
    await whileAway();
    const next = await openWindow();
    for (const pid of pids) next.terminals.show(pid);
    return next;
  }

  return {
    folder,
    userHome,
    home,
    storage,
    repo,
    env,
    pty,
    profiles,
    limits,
    worktrees,
    errors,
    openWindow,
    reload,
  };
}

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { identify } from '../../../src/processes/table';
import { clientOf } from '../../support/client';
import { afterTest } from '../../support/scratch';

export const WINDOW_DIED = 'window-died';

/** A window of this world whose engine can die at any moment, with no clean-up. Its terminals outlive it. */
export function openMortalWindow(
  world,
  { returning = [], terminalsReturnMs = 1000, terminalDelayMs = 0, onStart = () => {} } = {},
) {
  // In a process group of its own, a hook can kill it together with its gits, as a power cut does.
  const child = fork(join(__dirname, 'window-process.ts'), {
    execArgv: ['--require', 'tsx/cjs'],
    detached: true,
  });
  const terminals = world.pty.openWindow();
  const pending = new Map();
  const window = { terminals, alive: true, diedAt: undefined, terminalsAsked: [] };
  let requests = 0;

  const lost = () => Object.assign(new Error('the window died'), { code: WINDOW_DIED });
  const request = (name, ...args) =>
    new Promise((resolve, reject) => {
      if (!window.alive) return reject(lost());
      requests += 1;
      pending.set(requests, { resolve, reject });
      child.send({ id: requests, name, args }, () => {});
    });
  const tell = (...message) => void request(...message).catch(() => {});

  async function openTerminal(spec) {
    if (terminalDelayMs) await new Promise((resolve) => setTimeout(resolve, terminalDelayMs));
    const pid = await terminals.open(spec);
    onStart(spec.env.MUSTER_HOME, await identify(pid));
    tell('opened', pid);
  }

  terminals.onOpen((pid) => tell('shown', pid));
  terminals.onClose((pid, byUser) => tell('closed', pid, byUser));
  child.on('message', ({ id, result, error, terminal: [verb, ...args] = [], problem, diedAt }) => {
    if (verb === 'open') window.terminalsAsked.push(openTerminal(args[0]));
    else if (verb) terminals[verb](...args);
    else if (problem) world.errors.push(problem);
    else if (diedAt) window.diedAt = diedAt;
    else if (error) pending.get(id).reject(Object.assign(new Error(), error));
    else pending.get(id).resolve(result);
  });

  const died = Promise.all([once(child, 'exit'), once(child, 'disconnect')]).then(() => {
    window.alive = false;
    for (const { reject } of pending.values()) reject(lost());
  });
  const kill = () => {
    child.kill('SIGKILL');
    return died;
  };
  afterTest(kill);

  const { env, home, storage, repo, profiles, worktrees } = world;
  const ready = request('start', {
    env,
    home,
    storage,
    folders: [repo],
    profiles,
    worktrees,
    terminalsReturnMs,
  });
  ready.catch(() => {});
  for (const pid of returning) terminals.show(pid);

  const call = (name, input) => ready.then(() => request('call', name, input));
  return Object.assign(window, clientOf(call), {
    ...{ ready, died, kill },
    /** Has it kill itself at the first step that matches the pattern, or after this many steps. */
    dieAt: (step) => request('dieAt', step instanceof RegExp ? step.source : step),
  });
}

// One window's engine in a process of its own, so that it can be killed. Its terminals live in the parent.
import childProcess from 'node:child_process';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { english } from '../../../l10n/en';
import { root } from '../../../scripts/lib/tools.mjs';
import { createEngine } from '../../../src/engine/engine';
import { createTranslator } from '../../../src/locale/translator';
import { Store } from '../../../src/storage/store';

/** The step at which to die: a pattern for its description, or its number. */
let fatal;

function reached(step) {
  if (fatal === undefined) return;
  if (typeof fatal === 'number' ? --fatal > 0 : !new RegExp(fatal).test(step)) return;
  process.send({ diedAt: step });
  process.kill(process.pid, 'SIGKILL');
}

// The steps are the moments after each commit, before each git, and after each other process is started.
const { write } = Store.prototype;
Store.prototype.write = async function (body) {
  const changes = [];
  const result = await write.call(this, (tx) => {
    const noting =
      (name) =>
      (...args) => {
        changes.push(`${name} ${args[0]} ${JSON.stringify(args.slice(1))}`);
        return tx[name](...args);
      };
    return body({ ...tx, insert: noting('insert'), update: noting('update'), run: noting('run') });
  });
  if (changes.length > 0) reached(`after ${changes.join('; ')}`);
  return result;
};

const { spawn } = childProcess;
childProcess.spawn = (command, args, options) => {
  if (command === 'git') reached(`before git ${args.join(' ')}`);
  const child = spawn(command, args, options);
  if (command !== 'git') child.stdin?.once('finish', () => reached(`after starting ${args}`));
  return child;
};

const shown = new Set();
const listeners = { open: [], close: [] };
const opening = [];
let engine;

const terminals = {
  open: (spec) =>
    new Promise((resolve) => {
      opening.push(resolve);
      process.send({ terminal: ['open', spec] });
      reached('after asking for a terminal');
    }),
  has: (pid) => shown.has(pid),
  write: (pid, text) => process.send({ terminal: ['write', pid, text] }),
  close: (pid) => process.send({ terminal: ['close', pid] }),
  onOpen: (listener) => listeners.open.push(listener),
  onClose: (listener) => listeners.close.push(listener),
};

const requests = {
  async start({ env, home, storage, folders, profiles, worktrees, terminalsReturnMs }) {
    const error = (problem) => process.send({ problem: inspect(problem) });
    engine = await createEngine({
      host: {
        ...{
          terminals,
          env,
          log: { info() {}, error },
          assets: join(root, 'dist'),
          workspace: folders.join(),
        },
        ...{ home: () => home, profiles: () => profiles, jobLimit: () => 4, worktrees: () => worktrees },
      },
      ...{ storage, folders, terminalsReturnMs, t: createTranslator('en', english), onDamage: error },
    });
  },
  call: (name, input) => engine.call(name, input),
  dieAt(step) {
    fatal = step ?? undefined;
  },
  opened: (pid) => opening.shift()(pid),
  shown(pid) {
    shown.add(pid);
    for (const listener of listeners.open) listener(pid);
  },
  closed(pid, byUser) {
    shown.delete(pid);
    for (const listener of listeners.close) listener(pid, byUser);
  },
};

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, name, args }) => {
  try {
    process.send({ id, result: await requests[name](...args) });
  } catch (error) {
    const { code, key, message, stack } = error;
    process.send({ id, error: { code, key, message, stack } });
  }
});

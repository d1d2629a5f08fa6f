import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findCli, grantAccess } from '../agents/cli';
import type { Lifecycle } from '../agents/host';
import { isFolder } from '../agents/launch';
import { readAgent } from '../agents/roster';
import { type Environment, requireUsableFolder } from '../processes/command';
import { identify } from '../processes/table';
import { MusterError } from '../protocol/errors';
import { nameFromPrompt, slugOf } from '../protocol/naming';
import { findAgent } from '../records/agents';
import { getJob, type JobRow } from '../records/jobs';
import { createWorktree } from '../worktrees/create';
import { findRepository } from '../worktrees/repository';
import { launchFiles, type RunnerOrder } from './files';
import { setUpJob } from './setup';
import { pendingInputs, recordRunning } from './states';

/** Starts the CLI of a job that this window has claimed. The caller holds the job's lock. */
export async function launchJob(life: Lifecycle, job: JobRow, onExit: () => void): Promise<void> {
  const { store, host } = life;
  const cli = await findCli(life, job.profile);
  const { profile, provider, command, inherited } = cli;
  const cwd = await prepareFolder(life, job);
  requireUsableFolder(command, cwd);
  await setUpJob(life, job.id);

  const folder = join(job.folder, provider.id);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const resume = job.sessionId === null ? undefined : { id: job.sessionId, transcript: undefined };
  if (resume) await provider.prepareResume?.(resume, { env: inherited, cwd, command, folder });

  const inputs = pendingInputs(store.read, job.id);
  const files = launchFiles(job, job.launches);
  await writeFile(files.prompt, inputs.map(({ text }) => text).join('\n\n'));

  const instructions = { text: instructionsOf(job), path: join(job.folder, 'instructions.md') };
  await writeFile(instructions.path, instructions.text);

  const home = (job.agentId === null ? undefined : findAgent(store.read, job.agentId)?.home) ?? job.folder;
  const { port, tokenHash, env: own } = await grantAccess(life, cli, job.id, home);
  const env = { ...inherited, ...own };
  const shared = join(host.home(), 'bridges');
  const started = await provider.job.launch({
    profile,
    command,
    cwd,
    env,
    instructions,
    folder,
    shared,
    assets: host.assets,
    resume,
  });

  await store.write((tx) => {
    if (getJob(tx, job.id).stopRequested) throw new MusterError('conflict', 'job.stopping');
    tx.update('jobs', job.id, { tokenHash, port, provider: provider.id, sessionId: started.sessionId });
    for (const { id } of inputs) tx.update('job_entries', id, { pending: false });
  });

  const order = { files, command, args: started.args, cwd };
  const processes = await startRunner(
    join(host.assets, 'job-runner.js'),
    order,
    { ...env, ...started.env },
    onExit,
  );
  await store.write((tx) => recordRunning(tx, job.id, processes));
}

const instructionsOf = ({ instructions }: JobRow) =>
  [
    'You are running as a job, without a terminal. Nobody can answer questions. End with a short report.',
    instructions,
  ]
    .filter(Boolean)
    .join('\n\n');

/** Gives the job its worktree, if it is to have one and its folder is in a repository. */
async function prepareFolder({ store, host }: Lifecycle, job: JobRow): Promise<string> {
  // Its agent may have moved while the job was queued.
  const from =
    job.worktreeId === null && job.agentId !== null ? readAgent(store.read, job.agentId).cwd : job.cwd;
  if (!(await isFolder(from))) throw new MusterError('launch-failed', 'launch.noFolder', { folder: from });

  const repository = job.isolate && job.worktreeId === null ? await findRepository(from) : undefined;
  const name = `job ${nameFromPrompt(job.prompt)}`;
  const made =
    repository &&
    (await createWorktree(store, {
      folder: from,
      repository,
      parent: join(host.home(), 'worktrees'),
      name,
      madeFor: job.id,
      branch: `muster/${slugOf(name)}`,
    }));

  const cwd = made?.cwd ?? from;
  await store.write((tx) => tx.update('jobs', job.id, { cwd, worktreeId: made?.worktree.id }));
  return cwd;
}

async function startRunner(script: string, order: RunnerOrder, env: Environment, onExit: () => void) {
  const runner = spawn(process.execPath, [script], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  runner.stdin.on('error', () => {}).end(JSON.stringify(order));
  runner.once('exit', onExit).unref();

  const [said] = await Promise.race([once(runner.stdout, 'data'), once(runner, 'close')]);
  runner.stdout.destroy();
  const pid = Buffer.isBuffer(said) ? Number.parseInt(said.toString(), 10) : Number.NaN;

  // Either may have ended already, which the next look at the job finds.
  const [own, cli] = await Promise.all([runner.pid, pid].map((each) => (each ? identify(each) : undefined)));
  return { runnerPid: own?.pid, runnerStart: own?.start, pid: cli?.pid, processStart: cli?.start };
}

import type { Lifecycle } from '../agents/host';
import { endFamily, type Family, findFamily } from '../processes/family';
import { looksAlive, type ProcessRef } from '../processes/table';
import { MusterError } from '../protocol/errors';
import { isJobLive, type JobState } from '../protocol/jobs';
import { findProvider } from '../providers';
import type { JobSummary } from '../providers/provider';
import { getJob, type JobRow } from '../records/jobs';
import { storable } from '../records/requests';
import { withLock } from '../storage/lock';
import type { Store } from '../storage/store';
import type { Transaction } from '../storage/transaction';
import { discardUnfinished } from '../worktrees/unfinished';
import { type Exit, readExit, readLaunch } from './files';
import { addInput, moveJob, pendingInputs, recordRunning } from './states';

const STEP_WAIT = { ms: 30 * 60_000, onTimeout: () => new MusterError('conflict', 'job.stepUnderWay') };

export const jobLock = (store: Store, id: string) => store.lockPath(`job-${id}`);

/** Runs one step of a job's life, on its latest state, once any window's earlier step has ended. */
export function withJob<Result>(
  store: Store,
  id: string,
  step: (job: JobRow) => Promise<Result>,
): Promise<Result> {
  return withLock(jobLock(store, getJob(store.read, id).id), STEP_WAIT, async () => {
    await store.refresh();
    return step(getJob(store.read, id));
  });
}

function processesOf({ runnerPid, runnerStart, pid, processStart }: JobRow): ProcessRef[] {
  const pairs = [
    [runnerPid, runnerStart],
    [pid, processStart],
  ] as const;
  return pairs.flatMap(([each, start]) => (each === null || start === null ? [] : [{ pid: each, start }]));
}

export const looksRunning = (job: JobRow) => processesOf(job).some(looksAlive);
const familyOf = (job: JobRow): Family => ({ id: job.id, root: processesOf(job).find(looksAlive) });

function stillRuns({ id, prompt }: JobRow, key: 'job.stillRuns' | 'job.willNotEnd'): MusterError {
  return new MusterError('blocked', key, {}, { blockers: [{ kind: 'job', id, label: prompt.slice(0, 80) }] });
}

/** Records how a launch ended, if it has. The caller holds the job's lock. */
export async function reconcileJob(life: Lifecycle, job: JobRow): Promise<void> {
  if (!isJobLive(job.state)) return;
  if (job.stopRequested) return confirmStop(life, job);
  // A job has a token from just before its runner is started.
  if (job.state === 'starting' && job.tokenHash === null) return requeue(life, job);

  // The runner writes the exit before it ends, so it is looked for second.
  const running = looksRunning(job) || (await adoptRunner(life, job));
  const exit = await readExit(job);
  if (running && !exit) return;

  const summary = await readLaunch(job, job.launches);
  const error = exit && failureOf(exit, summary);
  await life.store.write((tx) => {
    const latest = getJob(tx, job.id);
    const finished = pendingInputs(tx, job.id).length > 0 ? 'queued' : 'review';
    const state: JobState = !exit ? 'uncertain' : error ? 'failed' : finished;
    recordSummary(tx, latest, summary);
    moveJob(tx, latest, state, { error: error ? storable(error) : null });
  });
}

/** Its window died before anything was launched, so the job can safely wait for its turn again. */
async function requeue({ store }: Lifecycle, job: JobRow): Promise<void> {
  await endLeftovers(job);
  await discardUnfinished(store, job.id);
  await store.write((tx) => {
    const latest = getJob(tx, job.id);
    if (!latest.stopRequested) moveJob(tx, latest, 'queued', { launches: job.launches - 1 });
  });
}

/** Finds a runner whose window died before it had recorded the process. */
async function adoptRunner({ store }: Lifecycle, job: JobRow): Promise<boolean> {
  if (processesOf(job).length > 0) return false;
  const family = await findFamily(familyOf(job));
  // What a setup command left running is older than the runner.
  const runner = family.findLast(({ parent }) => !family.some(({ pid }) => pid === parent));
  if (!runner) return false;

  await store.write((tx) => recordRunning(tx, job.id, { runnerPid: runner.pid, runnerStart: runner.start }));
  return true;
}

function failureOf(
  { code, signal, failure }: Exit,
  { error, stderr }: JobSummary & { stderr: string },
): string | undefined {
  if (error ?? failure) return error ?? failure;
  return code === 0 ? undefined : [signal ?? `exit ${code}`, stderr].filter(Boolean).join(': ');
}

function recordSummary(tx: Transaction, job: JobRow, { sessionId, reply, usage }: JobSummary): void {
  tx.update('jobs', job.id, { sessionId, reply: reply === undefined ? null : storable(reply) });
  if (!usage) return;

  const totals = findProvider(job.provider)?.job.runningTotals ?? [];
  const sum = (kind: 'tokens' | 'cost', before: number, now: number) =>
    totals.includes(kind) ? Math.max(before, now) : before + now;
  tx.update('jobs', job.id, {
    inputTokens: Math.round(sum('tokens', job.inputTokens, usage.input)),
    outputTokens: Math.round(sum('tokens', job.outputTokens, usage.output)),
    cost: usage.cost === undefined ? undefined : sum('cost', job.cost ?? 0, usage.cost),
  });
}

/** A stop is a request. The job is cancelled only once the OS shows none of its processes. */
export async function stopJob(life: Lifecycle, id: string): Promise<void> {
  await life.store.write((tx) => {
    const job = getJob(tx, id);
    if (job.state === 'completed') throw new MusterError('conflict', 'job.over');
    if (job.state !== 'cancelled') tx.update('jobs', id, { stopRequested: true });
  });
  await withJob(life.store, id, (job) => confirmStop(life, job));
}

/** Ends whatever the job's launches have left running. */
export async function endLeftovers(job: JobRow): Promise<void> {
  if (job.launches > 0 && !(await endFamily(familyOf(job)))) throw stillRuns(job, 'job.willNotEnd');
}

async function confirmStop({ store }: Lifecycle, job: JobRow): Promise<void> {
  if (job.state === 'cancelled') return;
  await endLeftovers(job);
  await discardUnfinished(store, job.id);

  const summary = isJobLive(job.state) ? await readLaunch(job, job.launches) : undefined;
  await store.write((tx) => {
    const latest = getJob(tx, job.id);
    if (summary) recordSummary(tx, latest, summary);
    moveJob(tx, latest, 'cancelled');
  });
}

/** Accepts the job's result. Nothing is merged or removed. */
export function completeJob(life: Lifecycle, id: string): Promise<void> {
  return withJob(life.store, id, async (before) => {
    await reconcileJob(life, before);
    const job = getJob(life.store.read, id);
    if (job.state === 'completed') return;
    if (
      isJobLive(job.state) ||
      (await findFamily(familyOf(job))).some(({ pid }) => pid !== before.runnerPid)
    ) {
      throw stillRuns(job, 'job.stillRuns');
    }

    await life.store.write((tx) => {
      const latest = getJob(tx, id);
      if (latest.state === 'queued') throw new MusterError('conflict', 'job.notRun');
      if (latest.state === 'cancelled' || latest.stopRequested) throw new MusterError('conflict', 'job.over');
      moveJob(tx, latest, 'completed');
    });
  });
}

/** Input for a running job waits for its launch to end. A job that has ended is launched again. */
export function sendToJob({ store }: Lifecycle, id: string, text: string): Promise<void> {
  return withJob(store, id, async (before) => {
    // A launch that nobody saw may be running yet, and must not get a twin.
    if (before.state === 'uncertain' && (await findFamily(familyOf(before))).length > 0)
      throw stillRuns(before, 'job.stillRuns');

    await store.write((tx) => {
      const job = getJob(tx, id);
      if (job.state === 'completed' || job.stopRequested) throw new MusterError('conflict', 'job.over');
      // It would run outside its task's limits, and its outcome has been counted.
      if (job.agentId === null) throw new MusterError('invalid', 'task.jobTakesNoInput');
      const holder = tx.get<{ name: string }>(
        "SELECT name FROM agents WHERE sessionId = ? AND state = 'active'",
        job.sessionId,
      );
      if (holder) throw new MusterError('conflict', 'job.conversationOpen', holder);
      addInput(tx, job, text);
      if (!isJobLive(job.state)) moveJob(tx, job, 'queued');
    });
  });
}

import type { Lifecycle } from '../agents/host';
import { describeFailure } from '../locale/translator';
import { findJob, getJob, type JobRow, liveJobs } from '../records/jobs';
import { isHeld } from '../storage/lock';
import type { Reader, Transaction } from '../storage/transaction';
import { nextLaunch } from './files';
import { jobLock, looksRunning, reconcileJob, withJob } from './finish';
import { launchJob } from './launch';
import { moveJob } from './states';

/** The queued jobs for which there is room, oldest first. */
export function dueJobs(reader: Reader, limit: number): string[] {
  const due = reader.all<{ id: string }>(
    `SELECT jobs.id FROM jobs LEFT JOIN agents ON agents.id = jobs.agentId
     WHERE jobs.state = 'queued' AND NOT stopRequested AND agents.fenced IS NOT 1 ORDER BY jobs.seq
     LIMIT max(?1 - (SELECT count(*) FROM jobs WHERE state IN ('starting', 'running', 'blocked')), 0)`,
    limit,
  );
  return due.map(({ id }) => id);
}

/** Takes a job out of the queue, if it is due. From here on it counts as launched. */
export function claimJob(tx: Transaction, id: string, limit: number): JobRow | undefined {
  if (!dueJobs(tx, limit).includes(id)) return undefined;
  const job = getJob(tx, id);
  moveJob(tx, job, 'starting', { launches: nextLaunch(job) });
  return getJob(tx, id);
}

/** Launches queued jobs, up to the limit across all windows, and records how launches end. */
export function createScheduler(life: Lifecycle) {
  const { store, host, t } = life;
  const steps = new Map<string, Promise<void>>();
  let stopped = false;

  function step(id: string, body: (job: JobRow) => Promise<void>): void {
    if (stopped || steps.has(id) || !findJob(store.read, id)) return;
    const done = withJob(store, id, body).then(
      () => true,
      // A job that was deleted meanwhile needs nothing more.
      (error) => findJob(store.read, id) && void host.log.error(error),
    );
    steps.set(
      id,
      done.then((succeeded) => {
        steps.delete(id);
        // After a failure the next beat tries again, rather than at once and without end.
        if (succeeded) sync();
      }),
    );
  }

  async function claimAndLaunch({ id }: JobRow): Promise<void> {
    const claimed = await store.write((tx) => claimJob(tx, id, host.jobLimit()));
    if (!claimed) return;

    try {
      await launchJob(life, claimed, check);
    } catch (error) {
      await store.write((tx) => {
        const job = getJob(tx, id);
        if (!job.stopRequested)
          moveJob(tx, job, 'failed', { error: describeFailure(t.unmarked, error).message });
      });
    }
    await reconcileJob(life, getJob(store.read, id));
  }

  function sync(): void {
    if (!stopped) for (const id of dueJobs(store.read, host.jobLimit())) step(id, claimAndLaunch);
  }

  function check(): void {
    for (const job of stopped ? [] : liveJobs(store.read)) {
      const needsLook = job.stopRequested || !looksRunning(job);
      if (needsLook && !isHeld(jobLock(store, job.id))) step(job.id, (latest) => reconcileJob(life, latest));
    }
  }

  return {
    sync,
    needsBeat: () =>
      store.read.get("SELECT 1 FROM jobs WHERE state IN ('queued', 'starting', 'running', 'blocked')") !==
      undefined,
    async beat(): Promise<void> {
      check();
      sync();
    },
    stop() {
      stopped = true;
      return Promise.all(steps.values());
    },
  };
}

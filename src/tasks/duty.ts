import type { Lifecycle } from '../agents/host';
import { isWindowOpen } from '../agents/lock';
import { outputSize, readLaunch } from '../jobs/files';
import { hasJobEnded, startedAt } from '../jobs/states';
import { findJob, getJob } from '../records/jobs';
import { getTask, limitsOf } from '../records/tasks';
import { advanceTask } from './advance';
import { fences, liftFence } from './delete-worker';
import { removeDiscarded } from './discarded';
import { settleJob } from './settle';
import { askToEnd, openJobs, type TaskJobRow } from './task-jobs';
import { copyTrace, STEPS_OF_A_RUN } from './trace';

/** Keeps tasks going. Every window does, and holds nothing that another would need. */
export function createTaskDuty(life: Lifecycle) {
  const { store, host, t } = life;
  const steps = new Map<string, Promise<unknown>>();
  const sizesRead = new Map<string, number>();
  let stopped = false;

  const runningTasks = () => store.read.all<{ id: string }>("SELECT id FROM tasks WHERE state = 'running'");

  /** A step that is skipped or fails is taken at the next commit or beat. */
  function step(key: string, body: () => Promise<unknown>): void {
    if (stopped || steps.has(key)) return;
    const done = body().catch(host.log.error);
    steps.set(
      key,
      done.finally(() => steps.delete(key)),
    );
  }

  function sync(): void {
    for (const { id } of openJobs(store.read)) {
      const { state, stopRequested } = getJob(store.read, id);
      if (stopRequested || hasJobEnded(state)) step(`settle ${id}`, () => settleJob(life, id));
    }
    for (const { id } of runningTasks())
      step(`advance ${id}`, () => store.write((tx) => advanceTask(tx, host.profiles(), t, id)));
  }

  async function watchJob({ id, taskId, role, stepsCopied, ending }: TaskJobRow): Promise<void> {
    const [job, since] = [findJob(store.read, id), startedAt(store.read, id)];
    if (!job || !since || ending !== null || hasJobEnded(job.state)) return;

    if (Date.now() - Date.parse(since) > limitsOf(getTask(store.read, taskId)).jobMinutes * 60_000) {
      await store.write((tx) =>
        askToEnd(
          tx,
          openJobs(tx, taskId).filter((each) => each.id === id),
          'exhausted',
        ),
      );
    } else if (role === 'worker' && stepsCopied < STEPS_OF_A_RUN) {
      const size = await outputSize(job);
      if (size === sizesRead.get(id)) return;
      const soFar = await readLaunch(job, job.launches, { unfinished: true });
      await store.write((tx) => copyTrace(tx, id, soFar.steps));
      sizesRead.set(id, size);
    }
  }

  step('discarded', () => removeDiscarded(store));

  return {
    sync,
    needsBeat: () => runningTasks().length + openJobs(store.read).length + fences(store.read).length > 0,

    async beat(): Promise<void> {
      if (stopped) return;
      for (const { seq, fence } of fences(store.read)) {
        if (!isWindowOpen(store, fence))
          step(`fence ${seq}`, () => store.write((tx) => liftFence(tx, seq, fence)));
      }
      const jobs = openJobs(store.read);
      for (const id of sizesRead.keys()) if (!jobs.some((job) => job.id === id)) sizesRead.delete(id);
      for (const job of jobs) step(`watch ${job.id}`, () => watchJob(job));
      sync();
    },

    stop() {
      stopped = true;
      return Promise.all(steps.values());
    },
  };
}

import type { Lifecycle } from '../agents/host';
import { FAMILY_VARIABLE } from '../processes/family';
import { MusterError } from '../protocol/errors';
import { findJob } from '../records/jobs';
import { findWorktree, getWorktree } from '../worktrees/records';
import { planSetup, runSetup } from '../worktrees/setup';

/** Runs the setup command in a job's worktree, if the user has allowed it: a job has no card to ask on. */
export async function setUpJob({ store, host }: Lifecycle, jobId: string): Promise<void> {
  const worktree = findWorktree(store.read, findJob(store.read, jobId)?.worktreeId ?? null);
  const { setup: command } = host.worktrees(worktree?.source ?? undefined);
  if (!worktree || !command || (worktree.setup === 'done' && worktree.setupCommand)) return;

  const latest = () => getWorktree(store.read, worktree.id);
  await store.write((tx) => planSetup(tx, worktree, command));
  if (latest().setup === 'asking') return;

  const stopped = new AbortController();
  const unsubscribe = store.onChange(() => findJob(store.read, jobId)?.stopRequested && stopped.abort());
  await runSetup(store, latest(), { ...host.env, [FAMILY_VARIABLE]: jobId }, stopped.signal).finally(
    unsubscribe,
  );
  if (latest().setup === 'failed')
    throw new MusterError('launch-failed', 'setup.jobFailed', { output: latest().setupOutput });
}

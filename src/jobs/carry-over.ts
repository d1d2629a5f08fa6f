import { findJob, type JobRow } from '../records/jobs';
import type { Reader, Transaction } from '../storage/transaction';
import { moveJob } from './states';

/** A backup's job that was still to be launched may have run since, and must not run again by itself. */
export function carryJobsOver(tx: Transaction, current: Reader): void {
  const unlaunched = tx.all<JobRow>(
    "SELECT * FROM jobs WHERE state = 'queued' OR (state = 'starting' AND tokenHash IS NULL)",
  );
  for (const job of unlaunched) {
    const { worktreeId, cwd } = findJob(current, job.id) ?? {};
    if (worktreeId) tx.update('jobs', job.id, { worktreeId, cwd });
    if (!job.stopRequested) moveJob(tx, job, 'uncertain');
  }
  tx.run('UPDATE job_entries SET pending = 0 WHERE pending = 1');
}

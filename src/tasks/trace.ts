import { STEP_LENGTH } from '../protocol/graph';
import type { JobSummary } from '../providers/provider';
import { storable } from '../records/requests';
import { wordsOf } from '../records/words';
import type { Transaction } from '../storage/transaction';
import { findTaskJob } from './task-jobs';

/** The job's own log keeps the rest. */
export const STEPS_OF_A_RUN = 1000;

export function addStep(tx: Transaction, worker: number, text: string): void {
  tx.insert('trace_steps', { worker, text });
  tx.run(
    'INSERT INTO trace_words (docid, words) VALUES ((SELECT max(seq) FROM trace_steps), ?)',
    wordsOf(text, true).join(' '),
  );
}

/** Adds the steps that no window has yet. A worker is deleted only once its jobs have settled. */
export function copyTrace(tx: Transaction, jobId: string, steps: JobSummary['steps']): void {
  const job = findTaskJob(tx, jobId);
  if (job?.role !== 'worker' || job.worker === null || job.settled) return;

  const fresh = steps.slice(job.stepsCopied, STEPS_OF_A_RUN);
  for (const { text } of fresh) addStep(tx, job.worker, storable(text.slice(0, STEP_LENGTH)));
  tx.update('task_jobs', jobId, { stepsCopied: job.stepsCopied + fresh.length });
}

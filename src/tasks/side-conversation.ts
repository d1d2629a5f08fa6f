import type { Paging } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { SideMessage } from '../protocol/tasks';
import type { ProfileSettings } from '../providers/profiles';
import { getTask } from '../records/tasks';
import { toPageBySeq } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';
import { graphOf, type WorkerRow, writableWorker } from './graph';
import { sidePrompt } from './prompts';
import { openJobs, queueTaskJob } from './task-jobs';
import type { WorkerRef } from './workers';

const MESSAGES_RECALLED = 20;

/** Adds a question to the worker's side conversation, and queues the job that answers it. */
export function askAbout(tx: Transaction, profiles: ProfileSettings, ref: WorkerRef, text: string): string {
  const worker = writableWorker(graphOf(tx, ref.taskId), ref.id);
  if (openJobs(tx, ref.taskId).some((job) => job.role === 'side' && job.worker === worker.seq))
    throw new MusterError('conflict', 'worker.stillAnswering');

  tx.insert('side_messages', { worker: worker.seq, role: 'question', text });
  const messages = tx.all<{ role: string; text: string }>(
    `SELECT role, substr(text, 1, 8000) AS text FROM side_messages
     WHERE worker = ? AND role <> 'failure' ORDER BY seq DESC LIMIT ?`,
    worker.seq,
    MESSAGES_RECALLED,
  );
  const task = getTask(tx, ref.taskId);
  const prompt = sidePrompt(task, worker, messages.reverse());
  return queueTaskJob(tx, profiles, task, { worker, brief: { role: 'side' }, prompt });
}

export function listSideMessages(reader: Reader, worker: WorkerRow, { limit, cursor }: Paging) {
  const rows = reader.all<Omit<SideMessage, 'id'> & { seq: number }>(
    'SELECT seq, role, text FROM side_messages WHERE worker = ? AND seq > ? ORDER BY seq LIMIT ?',
    worker.seq,
    Number(cursor ?? 0),
    limit + 1,
  );
  return toPageBySeq(rows, limit, ({ seq, ...message }) => ({ id: String(seq), ...message }));
}

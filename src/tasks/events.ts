import type { Reader, Transaction } from '../storage/transaction';

export type TaskEvent = { seq: number; text: string; at: number };

const QUIET_MS = 1000;
const LONGEST_WAIT_MS = 10_000;
const MOST_IN_A_ROUND = 50;

/** Leaves word for the planner's next round. It stays until a round has ended well. */
export function tellPlanner(tx: Transaction, taskId: string, text: string, byUser = false): void {
  tx.insert('task_events', { taskId, text, byUser, at: Date.now() });
}

export const pendingEvents = (reader: Reader, taskId: string) =>
  reader.all<TaskEvent>(
    'SELECT * FROM task_events WHERE taskId = ? ORDER BY seq LIMIT ?',
    taskId,
    MOST_IN_A_ROUND,
  );

export const hasNewsFromUser = (reader: Reader, taskId: string) =>
  reader.get('SELECT 1 FROM task_events WHERE taskId = ? AND byUser = 1 LIMIT 1', taskId) !== undefined;

/** Events that come close together share a round, but a steady stream cannot put it off for ever. */
export const haveSettled = (events: TaskEvent[], time: number) =>
  time - (events.at(-1)?.at ?? 0) >= QUIET_MS || time - (events[0]?.at ?? 0) >= LONGEST_WAIT_MS;

export function forgetEvents(tx: Transaction, taskId: string, upTo: number): void {
  tx.run('DELETE FROM task_events WHERE taskId = ? AND seq <= ?', taskId, upTo);
}

import { describeFailure, type Translate } from '../locale/translator';
import { type ProfileSettings, resolveProfile } from '../providers/profiles';
import { findTask, limitsOf, type TaskRow } from '../records/tasks';
import type { Transaction } from '../storage/transaction';
import { startCompaction } from './digests';
import { haveSettled, pendingEvents, type TaskEvent, tellPlanner } from './events';
import { allGoalsMet, graphOf, isDeleting, setNode, workersIn } from './graph';
import { plannerPrompt } from './prompts';
import { haltTask, stallTask } from './states';
import { openJobs, queueTaskJob } from './task-jobs';
import { startWorker } from './workers';

/** Takes whatever step a running task is due. It decides under the lock, so each is taken by one window. */
export function advanceTask(tx: Transaction, profiles: ProfileSettings, t: Translate, taskId: string): void {
  const [task, time] = [findTask(tx, taskId), Date.now()];
  // Work that started during a deletion could block it after its worker had been stopped.
  if (task?.state !== 'running' || isDeleting(tx, taskId)) return;
  if (time > task.deadline) return void haltTask(tx, taskId, { state: 'stalled', stall: 'time' });

  function faultOf(profile: string): string | undefined {
    try {
      resolveProfile(profiles, profile);
    } catch (error) {
      return describeFailure(t.unmarked, error).message;
    }
  }

  const room = Math.max(limitsOf(task).workers - workersIn(tx, taskId, 'running').length, 0);
  const due = workersIn(tx, taskId, 'pending', room);
  for (const worker of due.length > 0 && allGoalsMet(tx, taskId) ? [] : due) {
    const reason = faultOf(worker.profile ?? task.profile);
    if (reason === undefined) {
      startWorker(tx, profiles, task, worker);
    } else {
      setNode(tx, worker, { state: 'blocked', reason });
      tellPlanner(tx, taskId, `Worker ${worker.id} is blocked.`);
    }
  }

  const roles = openJobs(tx, taskId).map(({ role }) => role);
  if (roles.includes('planner')) return;

  const events = pendingEvents(tx, taskId);
  if (events.length > 0 && task.rounds < task.lastRound) {
    const fault = faultOf(task.profile);
    if (fault !== undefined) stallTask(tx, taskId, 'planner', fault);
    else if (task.rounds === 0 || haveSettled(events, time)) startRound(tx, profiles, task, events);
  } else if (!roles.includes('worker')) {
    if (allGoalsMet(tx, taskId)) haltTask(tx, taskId, { state: 'done' });
    else if (workersIn(tx, taskId, 'pending', 1).length === 0)
      stallTask(tx, taskId, events.length > 0 ? 'rounds' : 'idle');
  }
}

function startRound(tx: Transaction, profiles: ProfileSettings, before: TaskRow, events: TaskEvent[]): void {
  const task = { ...before, rounds: before.rounds + 1 };
  tx.update('tasks', task.id, { rounds: task.rounds });
  queueTaskJob(tx, profiles, task, {
    brief: { role: 'planner', eventsUpTo: events.at(-1)?.seq ?? 0 },
    prompt: plannerPrompt(graphOf(tx, task.id), task, events),
  });
  startCompaction(tx, profiles, task);
}

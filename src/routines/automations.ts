import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { MusterError } from '../protocol/errors';
import type { Automation, routineActions, Schedule } from '../protocol/routines';
import { getUnfencedAgent } from '../records/agents';
import { type OwnedPaging, ownedPage } from '../records/owned-page';
import { fingerprint, isRepeat } from '../records/requests';
import { findTurn } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { notifyUser } from '../team/notifications';
import { queueTurn } from '../work/queue';
import { editTurn, requirePromptable, stopTurn } from '../work/turns';
import { checkSchedule, firstTime, isoOf, timeAfter, timesFrom } from './schedule';

const MOST_AUTOMATIONS = 50;

type Input<Name extends keyof typeof routineActions> = z.output<(typeof routineActions)[Name]['input']>;

type AutomationRow = Omit<Automation, 'schedule' | 'nextTimes'> & {
  seq: number;
  request: string;
  schedule: string;
  notificationId: string | null;
  dueAt: number | null;
  turnId: string | null;
};

const scheduleOf = (row: AutomationRow): Schedule => JSON.parse(row.schedule);

const findAutomation = (reader: Reader, id: string) =>
  reader.get<AutomationRow>('SELECT * FROM automations WHERE id = ?', id);

function getAutomation(reader: Reader, id: string): AutomationRow {
  const row = findAutomation(reader, id);
  if (!row) throw new MusterError('not-found', 'automation.notFound');
  return row;
}

function present(row: AutomationRow, now: number): Automation {
  const { id, agentId, prompt, state, author, lastFiredAt, createdAt } = row;
  const schedule = scheduleOf(row);
  const first = state === 'proposed' ? firstTime(schedule, now) : (row.dueAt ?? undefined);
  const nextTimes = timesFrom(schedule, first, now);
  return { id, agentId, prompt, schedule, state, author, nextTimes, lastFiredAt, createdAt };
}

const dueAt = (time: number | undefined) => ({
  state: time === undefined ? 'done' : 'active',
  dueAt: time ?? null,
});

/** With `announcement`, it is the agent's proposal: the user is told, and nothing is scheduled. */
export function createAutomation(
  tx: Transaction,
  { id = randomUUID(), agentId, prompt, ...input }: Input<'automations.create'>,
  now: number,
  announcement?: string,
): Automation {
  const agent = getUnfencedAgent(tx, agentId);
  const request = fingerprint([agentId, prompt, input.schedule]);
  const existing = findAutomation(tx, id);
  if (isRepeat(existing, request)) return present(existing, now);

  requirePromptable(agent);
  const schedule = checkSchedule(input.schedule, now);
  const unfinished = tx.all("SELECT 1 FROM automations WHERE agentId = ? AND state <> 'done'", agentId);
  if (unfinished.length >= MOST_AUTOMATIONS)
    throw new MusterError('invalid', 'automation.tooMany', { limit: MOST_AUTOMATIONS });

  tx.insert('automations', {
    ...{ id, agentId, request, prompt, schedule: JSON.stringify(schedule), createdAt: isoOf(now) },
    ...(announcement === undefined
      ? { author: 'user', ...dueAt(firstTime(schedule, now)) }
      : { author: 'agent', state: 'proposed', notificationId: notifyUser(tx, agentId, announcement).id }),
  });
  return present(getAutomation(tx, id), now);
}

export function acceptAutomation(tx: Transaction, id: string, now: number): Automation {
  const row = getAutomation(tx, id);
  if (row.state === 'proposed') {
    tx.update('automations', id, dueAt(firstTime(scheduleOf(row), now)));
    dismissProposal(tx, row);
  }
  return present(getAutomation(tx, id), now);
}

/** A proposal stays one, however it is edited. A new schedule starts a finished automation again. */
export function updateAutomation(
  tx: Transaction,
  { id, prompt, paused, ...input }: Input<'automations.update'>,
  now: number,
): Automation {
  const row = getAutomation(tx, id);
  const schedule = input.schedule ? checkSchedule(input.schedule, now) : scheduleOf(row);
  const rescheduled = JSON.stringify(schedule) !== row.schedule;
  tx.update('automations', id, { prompt, schedule: JSON.stringify(schedule) });

  const queued = queuedTurnOf(tx, row);
  if (queued && paused) stopTurn(tx, queued.id);
  else if (queued && prompt) editTurn(tx, { id: queued.id, text: prompt });

  if (row.state !== 'proposed' && (row.state !== 'done' || rescheduled)) {
    const wasPaused = row.state === 'paused';
    if (paused ?? wasPaused) tx.update('automations', id, { state: 'paused', dueAt: null });
    else if (rescheduled || wasPaused) tx.update('automations', id, dueAt(firstTime(schedule, now)));
  }
  return present(getAutomation(tx, id), now);
}

/** An agent, named in `by`, may take back only what it proposed itself. */
export function deleteAutomation(tx: Transaction, id: string, by?: string | null): void {
  const row = by === undefined ? findAutomation(tx, id) : getAutomation(tx, id);
  if (!row) return;
  if (by !== undefined && (row.agentId !== by || row.author !== 'agent'))
    throw new MusterError('invalid', 'automation.notOwn');

  const queued = queuedTurnOf(tx, row);
  if (queued) stopTurn(tx, queued.id);
  dismissProposal(tx, row);
  tx.run('DELETE FROM automations WHERE id = ?', id);
}

function queuedTurnOf(reader: Reader, { turnId }: AutomationRow) {
  const turn = findTurn(reader, turnId);
  return turn?.state === 'queued' ? turn : undefined;
}

function dismissProposal(tx: Transaction, { notificationId }: AutomationRow): void {
  if (notificationId) tx.update('notifications', notificationId, { dismissed: true });
}

export const listAutomations = (reader: Reader, paging: OwnedPaging, now: number) =>
  ownedPage(reader, 'automations', paging, (row: AutomationRow) => present(row, now));

const ABLE_TO_FIRE = `FROM automations CROSS JOIN agents ON agents.id = agentId
  WHERE dueAt IS NOT NULL AND agents.state <> 'archived' AND acceptsPrompts AND NOT fenced`;

export const nextAutomationTime = (reader: Reader) =>
  reader.get<{ dueAt: number }>(`SELECT dueAt ${ABLE_TO_FIRE} ORDER BY dueAt LIMIT 1`)?.dueAt;

/** Queues each due prompt once, behind whatever waits, and leaves a held queue held. */
export function fireAutomations(tx: Transaction, now: number): void {
  for (const row of tx.all<AutomationRow>(
    `SELECT automations.* ${ABLE_TO_FIRE} AND dueAt <= ? ORDER BY dueAt`,
    now,
  )) {
    const schedule = scheduleOf(row);
    tx.update('automations', row.id, dueAt(timeAfter(schedule, row.dueAt ?? now, now)));

    // A single time has no later one to make up for it.
    if (findTurn(tx, row.turnId)?.endedAt === null && !('at' in schedule)) continue;
    const turn = queueTurn(tx, { agentId: row.agentId, source: 'automation', text: row.prompt });
    tx.update('automations', row.id, { turnId: turn.id, lastFiredAt: isoOf(now) });
  }
}

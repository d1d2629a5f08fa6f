import { Cron } from 'croner';
import { MusterError, reasonOf } from '../protocol/errors';
import type { Schedule } from '../protocol/routines';

const SHOWN = 3;
/** A caller who says "now" is a moment late by the time it is read. */
const GRACE_MS = 60_000;

export const isoOf = (time: number) => new Date(time).toISOString();

/** The first time after `now` that follows `due`. An interval keeps its beat, however late it fired. */
export function timeAfter(schedule: Schedule, due: number, now: number): number | undefined {
  if ('at' in schedule) return undefined;
  if ('cron' in schedule)
    return new Cron(schedule.cron, { timezone: schedule.timezone }).nextRun(new Date(now))?.getTime();

  const step = schedule.everySeconds * 1000;
  return due + (Math.floor((now - due) / step) + 1) * step;
}

export const firstTime = (schedule: Schedule, now: number) =>
  'at' in schedule ? Date.parse(schedule.at) : timeAfter(schedule, now, now);

export function timesFrom(schedule: Schedule, first: number | undefined, now: number): string[] {
  const times: string[] = [];
  for (let time = first; time !== undefined && times.length < SHOWN; ) {
    times.push(isoOf(time));
    time = timeAfter(schedule, time, Math.max(time, now));
  }
  return times;
}

/** Refuses a schedule that cannot fire, and pins its zone, so that it means the same in every window. */
export function checkSchedule(schedule: Schedule, now: number): Schedule {
  const refuse = (key: 'past' | 'never' | 'cron' | 'timezone', value: string, reason = '') =>
    new MusterError('invalid', `schedule.${key}`, { value, reason }, { field: 'schedule' });

  if ('everySeconds' in schedule) return schedule;
  if ('at' in schedule) {
    if (Date.parse(schedule.at) < now - GRACE_MS) throw refuse('past', schedule.at);
    return { at: isoOf(Date.parse(schedule.at)) };
  }

  const { cron, timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = schedule;
  try {
    new Intl.DateTimeFormat('en', { timeZone: timezone });
  } catch {
    throw refuse('timezone', timezone);
  }

  let first: number | undefined;
  try {
    first = firstTime({ cron, timezone }, now);
  } catch (error) {
    throw refuse('cron', cron, reasonOf(error).replace(/^Cron\w+: /, ''));
  }
  if (first === undefined) throw refuse('never', cron);
  return { cron, timezone };
}

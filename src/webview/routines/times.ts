import type { Schedule } from '../../protocol/routines';
import { isolate, start, t } from '../host';

export const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };
export type Unit = keyof typeof UNITS;

/** An interval in the largest unit that fits it whole. */
export function intervalOf(seconds: number): { count: number; unit: Unit } {
  const unit = (Object.keys(UNITS) as Unit[]).find((each) => seconds % UNITS[each] === 0) ?? 'second';
  return { count: seconds / UNITS[unit], unit };
}

/** A cron schedule's times are shown in its own zone. */
export function formatTime(time: string, schedule?: Schedule): string {
  const date = new Date(time);
  const timeZone = schedule && 'cron' in schedule ? schedule.timezone : undefined;
  return date.toLocaleString(start.language, {
    ...{ weekday: 'short', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZone },
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
  });
}

/** A line may break between the times, but not inside one. */
export const describeNext = (times: string[], schedule: Schedule) =>
  t('automation.next', {
    times: times.map((time) => formatTime(time, schedule).replaceAll(' ', '\u00a0')).join(' · '),
  });

export function describeSchedule(schedule: Schedule): string {
  if ('cron' in schedule) return isolate(`${schedule.cron} (${schedule.timezone})`, 'command');
  return 'at' in schedule
    ? t('schedule.kind', { kind: 'at' })
    : t('schedule.interval', intervalOf(schedule.everySeconds));
}

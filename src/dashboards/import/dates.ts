import { isExists } from 'date-fns/isExists';
import { enUS } from 'date-fns/locale/en-US';

export type DateOrder = 'dayFirst' | 'monthFirst' | 'yearFirst';

const TIME =
  /(?:T|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s?([ap]m)?\s?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})[日.]?$/;
// A short year after dots needs two digits throughout, or a version number would be a date.
const DOTTED = /^(?:(\d{1,2})\. ?(\d{1,2})\. ?(\d{4})|(\d\d)\.(\d\d)\.(\d\d))$/;
const YEAR_LAST = /^(\d{1,2})[-/](\d{1,2})[-/](\d{4}|\d\d)$/;
export const SHORT_YEAR_FIRST = /^(\d\d)[-/.](\d\d?)[-/.](\d\d?)(?![\d/.-])/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th|\.)?[- /]?([a-z]{3,9})\.?,?[- /]?(\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[- /](\d{1,2})(?:st|nd|rd|th)?,?[- /](\d{4}|\d\d)$/i;
const LONGEST = 60;

const two = (value: number | string) => String(value).padStart(2, '0');

function monthOf(name = ''): number | undefined {
  const match = enUS.match.month(name.replace(/^sept$/i, 'sep'), {
    width: name.length > 4 || /^ju(ne|ly)$/i.test(name) ? 'wide' : 'abbreviated',
  });
  return match?.rest === '' ? match.value + 1 : undefined;
}

function partsOf(text: string, order: DateOrder): (string | number | undefined)[] {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return yearFirst.slice(1);
  if (order === 'yearFirst') return SHORT_YEAR_FIRST.exec(text)?.[0] === text ? text.split(/\D/) : [];
  const dotted = DOTTED.exec(text);
  if (dotted) return dotted.slice(1).filter(Boolean).reverse();
  const [, a, b, year] = YEAR_LAST.exec(text) ?? [];
  if (year) return order === 'dayFirst' ? [year, b, a] : [year, a, b];

  const named = text.replace(WEEKDAY, '');
  const [dayFirst, nameFirst] = [DAY_THEN_NAME.exec(named), NAME_THEN_DAY.exec(named)];
  if (dayFirst) return [dayFirst[3], monthOf(dayFirst[2]), dayFirst[1]];
  return nameFirst ? [nameFirst[3], monthOf(nameFirst[1]), nameFirst[2]] : [];
}

/** The date in ISO 8601. One with a zone is moved to UTC, and one without stays as it is written. */
export function readDate(text: string, order: DateOrder): string | undefined {
  if (text.length > LONGEST) return undefined;
  const time = TIME.exec(text);
  const parts = partsOf(text.slice(0, time?.index), order);
  const [given = Number.NaN, month = 0, day = 0] = parts.map(Number);
  // Spreadsheets read a short year so.
  const year = String(parts[0]).length > 2 ? given : given + (given < 30 ? 2000 : 1900);
  if (!isExists(year, month - 1, day)) return undefined;

  const date = `${String(year).padStart(4, '0')}-${two(month)}-${two(day)}`;
  if (!time) return date;

  const [, hours, minutes, seconds = '00', fraction, half, zone] = time;
  const [shown, isAfternoon] = [Number(hours), /p/i.test(half ?? '')];
  // 13:00 PM says the same twice, but 13:00 AM and 24:00 name no time of this day.
  if (shown > (half && !isAfternoon ? 12 : 23)) return undefined;
  const hour = half ? (shown % 12) + (isAfternoon ? 12 : 0) : shown;
  const local = `${date}T${two(hour)}:${minutes}:${seconds}${Number(fraction) ? `.${fraction}` : ''}`;
  const offset =
    zone && /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  const instant = new Date(local + offset);
  // A zone can take the last day of 9999 into a year that has no plain ISO form.
  if (Number.isNaN(instant.getTime()) || instant.getUTCFullYear() > 9999) return undefined;
  if (zone) return instant.toISOString().replace('.000Z', 'Z');
  return local.replace(/T00:00:00$/, '');
}

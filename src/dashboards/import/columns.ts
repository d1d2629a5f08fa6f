import type { Cell, Column, ImportOptions } from '../../protocol/dashboards';
import { readDate, SHORT_YEAR_FIRST } from './dates';
import { readNumber } from './numbers';
import { excerpt, type Note, refuse, type Sheet } from './sheet';

/** What people and programs write for "no value". In a column of text, these stay text. */
const MISSING = /^(?:|[-–—]|n\/?a|#n\/a|null|nan|none|#(?:div\/0!|value!|ref!|num!|name\?))$/i;
export const isMissing = (text: string) => MISSING.test(text);
const BOOLEANS = new Map([
  ['true', true],
  ['false', false],
]);
const SAMPLE = 200;

/** One way to read a column. `answers` is the option that chooses it over its twin. */
type Reading = {
  type: Column['type'];
  answers?: ['decimal' | 'dateOrder', string];
  read(text: string): Cell | undefined;
};

const READINGS: Reading[] = [
  ...(['point', 'comma'] as const).map(
    (decimal): Reading => ({
      type: 'number',
      answers: ['decimal', decimal],
      read: (text) => readNumber(text, decimal),
    }),
  ),
  ...(['dayFirst', 'monthFirst'] as const).map(
    (order): Reading => ({
      type: 'date',
      answers: ['dateOrder', order],
      read: (text) => readDate(text, order),
    }),
  ),
  { type: 'boolean', read: (text) => BOOLEANS.get(text.toLowerCase()) },
];

/** Nearly any date with a short year can be read so, which is why it is no twin of the others. */
const YEAR_FIRST: Reading = { type: 'date', read: (text) => readDate(text, 'yearFirst') };

/** Days vary more than years do. Unless the first part varies most, as it cannot in one row, it may be the year. */
function mayBeginWithYear(texts: string[]): boolean {
  const dates = texts.map((text) => SHORT_YEAR_FIRST.exec(text)).filter((parts) => parts !== null);
  const variety = (part: number) => new Set(dates.map((parts) => parts[part])).size;
  return variety(3) >= variety(1);
}

/** Without padding, and with full-width digits and no-break spaces as the usual ones. */
const plain = (text: string) =>
  text.replace(/[\uff01-\uff5e\u00a0\u202f]/g, (wide) => wide.normalize('NFKC')).trim();

/** The type that a cell has by itself. */
export const typeOfText = (text: string) =>
  READINGS.find(({ read }) => read(plain(text)) !== undefined)?.type ?? 'text';

type Fit = Reading & { cells: Cell[] };
export type TypedColumn = Column & { cells: Cell[] };

function fitsOf(texts: string[], readings: Reading[]): Fit[] {
  // Sums in different currencies cannot be added up.
  if (texts.every(isMissing) || new Set(texts.join('').match(/\p{Sc}/gu)).size > 1) return [];
  return readings.flatMap((reading) => {
    const cells: Cell[] = [];
    for (const text of texts) {
      const cell = isMissing(text) ? null : reading.read(text);
      if (cell === undefined) return [];
      cells.push(cell);
    }
    return [{ ...reading, cells }];
  });
}

type Hints = { types?: Column['type'][]; pointIfUnsure?: boolean };

/**
 * Gives each column the type that all its cells have. Where two readings differ, as for 1,234 or 01/02/2024,
 * the option decides, or else the file's other columns do. Nothing is guessed.
 */
export function typeColumns(
  sheet: Sheet<string>,
  options: ImportOptions,
  { types, pointIfUnsure }: Hints,
): TypedColumn[] {
  const readings = READINGS.filter(({ type }) => types?.includes(type) ?? true);
  const columns = sheet.names.map((name, index) => {
    const texts = sheet.rows.map((row) => plain(row[index] ?? ''));
    const fits = fitsOf(texts, readings);
    const mayBeDates = fits[0] ? fits[0].type === 'date' : options.dateOrder === 'yearFirst';
    const [yearFirst] = mayBeDates ? fitsOf(texts, [YEAR_FIRST]) : [];
    return { name, index, texts, fits, yearFirst };
  });
  const proven = columns.flatMap(({ fits }) =>
    fits.length === 1 && fits[0]?.answers ? [fits[0].answers] : [],
  );

  // Dates that cannot begin with the year show how the file writes the others.
  const endsWithYear = columns.some(
    ({ fits, yearFirst }) => fits.length === 1 && fits[0]?.type === 'date' && !yearFirst,
  );

  return columns.map(({ name, index, texts, fits: [first, twin], yearFirst }) => {
    if (yearFirst && options.dateOrder === 'yearFirst') return { name, type: 'date', cells: yearFirst.cells };
    if (!first) {
      sheet.notes.push(...whyText(name, texts, sheet.numbers, readings));
      return {
        name,
        type: 'text',
        cells: sheet.rows.map((row, at) => (texts[at] ? (row[index] ?? null) : null)),
      };
    }

    const unclear = (option: 'decimal' | 'dateOrder', at: number, rival: Fit) => {
      const [one, other] = [String(first.cells[at]), String(rival.cells[at])];
      const place = { row: sheet.numbers[at] ?? 0, name, value: excerpt(texts[at]) };
      return refuse(`unclear.${option}`, { ...place, one, other }, option);
    };

    const other = yearFirst ? first.cells.findIndex((cell, at) => cell !== yearFirst.cells[at]) : -1;
    if (yearFirst && other >= 0 && !options.dateOrder && !endsWithYear && mayBeginWithYear(texts))
      throw unclear('dateOrder', other, yearFirst);

    const differs = twin ? first.cells.findIndex((cell, at) => cell !== twin.cells[at]) : -1;
    if (looksLikeSerials(name, first.cells)) sheet.notes.push({ key: 'import.serials', params: { name } });
    if (!twin || !first.answers || differs < 0) return { name, type: first.type, cells: first.cells };

    const [option, firstAnswer] = first.answers;
    const shown = new Set(proven.filter(([each]) => each === option).map(([, answer]) => answer));
    const usual =
      option === 'decimal' && pointIfUnsure && shown.size === 0 && !texts.some((text) => text.includes(','));
    const answer = options[option] ?? (shown.size === 1 ? [...shown][0] : usual ? 'point' : undefined);
    if (!answer || answer === 'yearFirst') throw unclear(option, differs, twin);
    return { name, type: first.type, cells: (answer === firstAnswer ? first : twin).cells };
  });
}

/** A spreadsheet saves a date that has lost its format as a count of days. It may also just be a number. */
const looksLikeSerials = (name: string, cells: Cell[]) =>
  /dat(e|um)|day|time|(\b|_)at$/i.test(name) &&
  cells.every((cell) => cell === null || (typeof cell === 'number' && cell > 30_000 && cell < 60_000));

/** Names the cell that keeps a column of mostly numbers or dates from having that type. */
function whyText(name: string, texts: string[], numbers: number[], readings: Reading[]): Note[] {
  const sample = texts.filter((text) => !isMissing(text)).slice(0, SAMPLE);
  const [best] = readings
    .map((reading) => ({
      ...reading,
      count: sample.filter((text) => reading.read(text) !== undefined).length,
    }))
    .sort((a, b) => b.count - a.count);
  if (!best || best.count === 0 || best.count < sample.length / 2) return [];

  const at = texts.findIndex((text) => !isMissing(text) && best.read(text) === undefined);
  if (at < 0) return [{ key: 'import.currencies', params: { name } }];
  return [
    {
      key: 'import.keptAsText',
      params: { name, type: best.type, row: numbers[at] ?? 0, value: excerpt(texts[at]) },
    },
  ];
}

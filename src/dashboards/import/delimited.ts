import Papa from 'papaparse';
import { LIMITS } from '../../protocol/dashboards';
import { FORMULA } from '../export';
import { pastLimit } from '../row-file';
import { isMissing, typeOfText } from './columns';
import { excerpt, type Note, refuse, type Sheet } from './sheet';

/** A comma is the likeliest to be inside a value, so it loses a tie. */
const SEPARATORS = ['\t', ';', '|', ','];
const SAMPLE = 100;
/** Room for a title and a footer, in the count that ends the reading of a file past the limit. */
const SLACK = 1000;
/** A spreadsheet may pad each row with empty cells, up to this many. */
const WIDEST_SHEET = 16_384;
const MOST_NOTES = 10;
const TOTAL = /^(?:(?:grand )?totals?|sum|summe|gesamt|totale?|合计|合計|总计):?$/i;

/** As a table comes when it is copied from a model's answer. */
const FENCED = /^```\w*\n([\s\S]*\n)```\n*$/;

/** One name above figures like 1,5 is one column, not a title above two. */
const COLUMN_OF_DECIMALS = /^[^,;|\t\n]+\n(?:-?[\d.]+(?:,\d+)?\n|\n)+[-\d.,]*$/;

type Row = { number: number; cells: string[]; filled: number; extent: number };

const isFilled = (cell: string) => cell.trim() !== '';

function commonest(values: number[]): { value: number; count: number } {
  const counted = [...new Set(values)].map((value) => ({
    value,
    count: values.filter((each) => each === value).length,
  }));
  return counted.sort((a, b) => b.count - a.count || b.value - a.value)[0] ?? { value: 0, count: 0 };
}

/** The separator that splits the most rows, and splits them alike. The parser's own guess is misled by a title. */
function separatorOf(text: string): string {
  if (COLUMN_OF_DECIMALS.test(text.slice(0, 2000))) return ';';

  const scored = SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text.slice(0, 200_000), {
      delimiter,
      preview: SAMPLE,
      skipEmptyLines: 'greedy',
    });
    const widths = data.map(({ length }) => length).filter((width) => width > 1);
    return {
      delimiter,
      score: widths.length * 3 > data.length ? widths.length + commonest(widths).count : 0,
    };
  });
  const [best] = scored.sort((a, b) => b.score - a.score);
  return best?.score ? best.delimiter : ',';
}

/** The rows that hold anything. */
function parseRows(text: string, delimiter: string): Row[] {
  const rows: Row[] = [];
  let number = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    step({ data: cells, errors }) {
      number += 1;
      if (errors.length > 0) throw refuse('import.quotes', { row: number });
      const filled = cells.filter(isFilled).length;
      if (filled > LIMITS.columns || cells.length > WIDEST_SHEET) throw pastLimit('columns');
      if (filled > 0) rows.push({ number, cells, filled, extent: cells.findLastIndex(isFilled) + 1 });
      if (rows.length > LIMITS.rows + SLACK) throw pastLimit('rows');
    },
  });
  return rows;
}

const isValue = (cell: string) => typeOfText(cell) !== 'text' && !/^(19|20)\d\d$/.test(cell.trim());
const hasValues = (row: Row | undefined) => row?.cells.some(isValue) ?? false;

/** Above nothing but text, a title shows only by a gap, by a merged cell's copies, or by a sentence's comma. */
function looksLikeTitle([first, second, third]: Row[]): boolean {
  if (!first || !second || !third || second.filled < first.filled || first.filled < 2) return false;
  if (hasValues(second) || hasValues(third)) return false;

  const isSpaced = ({ cells }: Row) => cells.slice(1).some((cell) => cell.startsWith(' '));
  const standsApart = second.number > first.number + 1 && third.number === second.number + 1;
  const isMerged = new Set(first.cells.filter(isFilled)).size === 1;
  return standsApart || isMerged || (isSpaced(first) && !isSpaced(second));
}

/** The index of the header: the first row that spans the table, below nothing but titles. */
function findHeader(rows: Row[]): number {
  const sample = rows.slice(0, SAMPLE);
  const width = commonest(sample.map(({ extent }) => extent).filter((extent) => extent > 1)).value;
  const standsApart = (index: number) => (rows[index + 1]?.number ?? 0) > (rows[index]?.number ?? 0) + 1;
  const isAboveNames = (index: number) =>
    standsApart(index) &&
    !hasValues(rows[index + 1]) &&
    hasValues(rows[index + 2]) &&
    (rows[index + 1]?.filled ?? 0) >= width;

  const index = Math.max(
    0,
    sample.findIndex((row, at) => row.extent >= width && !isAboveNames(at)),
  );
  const header = rows[index] as Row;
  const below = rows[index + 1];
  const typedBelow = (cell: string, at: number) =>
    isFilled(cell) &&
    typeOfText(cell) === 'text' &&
    rows.slice(index + 2, SAMPLE).every(({ cells }) => isValue(cells[at] ?? ''));
  if (
    below &&
    rows[index + 2] &&
    below.filled >= header.filled &&
    below.filled > 1 &&
    !hasValues(below) &&
    below.cells.some(typedBelow) &&
    !below.cells.some(isMissing)
  )
    throw refuse('unclear.headerRow', { one: header.number, other: below.number }, 'headerRow');

  if (below && looksLikeTitle(rows.slice(index, index + 3)))
    throw refuse('unclear.headerRow', { one: header.number, other: below.number }, 'headerRow');

  const doubtful = rows.slice(0, index).findLastIndex((row, at) => row.filled > 1 || standsApart(at));
  const rival = doubtful >= 0 && !standsApart(doubtful) ? rows[doubtful] : undefined;
  if (rival && (rival.filled * 2 > width || hasValues(header)))
    throw refuse('unclear.headerRow', { one: rival.number, other: header.number }, 'headerRow');

  const value = header.cells.find(
    (cell, at) => isValue(cell) && typeOfText(cell) === typeOfText(rows[index + 1]?.cells[at] ?? ''),
  );
  if (value !== undefined)
    throw refuse('import.noHeader', { row: header.number, value: excerpt(value) }, 'headerRow');
  return index;
}

/** How many rows at the end are no data: notes below a gap, and a row of totals. */
function footerLength(rows: Row[], header: Row): number {
  const isNote = ({ extent, cells }: Row) =>
    header.filled > 1 && extent === 1 && typeOfText(cells[0] ?? '') === 'text';
  let end = rows.findLastIndex((row) => !isNote(row)) + 1;
  while (end < rows.length && (end === 0 || rows[end]?.number === (rows[end - 1]?.number ?? 0) + 1)) end += 1;

  // In a column of text, a note looks like a row whose other cells are empty. Only a lone gap tells them apart.
  const [first, last] = [rows[0], rows[end - 1]];
  const hasGaps = first && last && last.number - first.number >= end;
  if (typeOfText(first?.cells[0] ?? '') === 'text' && (hasGaps || rows.length - end > MOST_NOTES))
    end = rows.length;

  const isTotal = ({ cells }: Row) => {
    const [label = '', ...figures] = cells.filter(isFilled);
    return (
      TOTAL.test(label.trim()) && figures.length > 0 && figures.every((cell) => typeOfText(cell) === 'number')
    );
  };
  if (end > 1 && rows.findIndex(isTotal) === end - 1) end -= 1;
  return rows.length - end;
}

/** A row under the header that holds only units, such as $ or (kg), and only above numbers. */
const isUnits = ({ cells }: Row, next: Row | undefined) =>
  cells.every(
    (cell, at) =>
      !isFilled(cell) ||
      (/^(?:[-%\p{Sc}]|[([]\D{1,12}[)\]])$/u.test(cell.trim()) &&
        typeOfText(next?.cells[at] ?? '') === 'number'),
  );

/** Takes off the apostrophe with which an export keeps text from being a formula. */
const unescaped = (cell: string) => (cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell);

export function readDelimited(
  source: string,
  headerRow: number | undefined,
): Sheet<string> & { delimiter: string } {
  // Excel's first line names the separator. It is blanked, so that the rows keep their numbers.
  const [declaration = '', declared] = /^"?sep=(.)"?(?=[\r\n])/i.exec(source) ?? [];
  const text = source
    .slice(declaration.length)
    .replace(/\r\r?\n|\r/g, '\n')
    .replace(FENCED, '\n$1');
  const delimiter = declared ?? separatorOf(text);
  const all = parseRows(text, delimiter);

  const at = headerRow
    ? all.findIndex(({ number }) => number === headerRow)
    : all.length > 0
      ? findHeader(all)
      : -1;
  const header = all[at];
  if (!header)
    throw headerRow ? refuse('import.emptyRow', { row: headerRow }, 'headerRow') : refuse('import.empty');

  const repeatsHeader = ({ cells }: Row) =>
    header.filled > 1 && header.cells.every((name, index) => name === cells[index]);
  const body = all.slice(at + 1).filter((row) => !repeatsHeader(row));
  const footer = body.splice(body.length - footerLength(body, header));

  const units = body[0] && isUnits(body[0], body[1]) ? body.splice(0, 1) : [];

  const tooWide = body.find(({ extent }) => extent > header.cells.length);
  if (tooWide)
    throw refuse('import.tooWide', {
      row: tooWide.number,
      cells: tooWide.extent,
      columns: header.cells.length,
    });

  const filled = new Set<number>();
  for (const { cells } of [header, ...body])
    for (const [index, cell] of cells.entries()) if (isFilled(cell)) filled.add(index);
  if (filled.size > LIMITS.columns) throw pastLimit('columns');
  const used = [...filled].sort((a, b) => a - b);
  // A header with a space after each separator shows that such spaces are no part of the values.
  const padded = header.cells.length > 1 && header.cells.slice(1).every((name) => name.startsWith(' '));
  const pick = ({ cells }: Row) =>
    used.map((index) => unescaped((padded ? cells[index]?.trim() : cells[index]) ?? ''));
  const leftOut = [...all.slice(0, at), ...units, ...footer];
  const notes = leftOut.slice(0, MOST_NOTES).map(
    ({ number, cells }): Note => ({
      key: 'import.leftOut',
      params: { row: number, value: excerpt(cells.filter(isFilled).join(' ')) },
    }),
  );
  if (leftOut.length > MOST_NOTES)
    notes.push({ key: 'import.moreLeftOut', params: { count: leftOut.length - MOST_NOTES } });
  const isAllText = !body.slice(0, SAMPLE).some(hasValues);
  // With no figure below it, nothing tells a header from a title that is as wide.
  if (!headerRow && isAllText && body.length > 1 && header.filled > 1 && body[0]?.filled === used.length)
    notes.push({
      key: 'import.firstRow',
      params: { row: header.number, value: excerpt(pick(header).join(', ')) },
    });
  return {
    delimiter,
    names: pick(header),
    rows: body.map(pick),
    numbers: body.map(({ number }) => number),
    notes,
  };
}

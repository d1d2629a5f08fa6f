import { readFileSync, statSync } from 'node:fs';
import { type Cell, type ImportOptions, LIMITS } from '../../protocol/dashboards';
import { asMusterError, MusterError } from '../../protocol/errors';
import { MOST_BYTES, pastLimit, type Table } from '../row-file';
import { type TypedColumn, typeColumns } from './columns';
import { readDelimited } from './delimited';
import { readJson } from './json';
import { type Note, refuse, type Sheet } from './sheet';

/** Reads a CSV, TSV or JSON file as typed rows, or says what keeps it from being read. */
export function readTable(path: string, options: ImportOptions): Table & { notes: Note[] } {
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(path)) throw refuse('import.workbook');
  const text = decode(readBytes(path), options.encoding);
  const { sheet, typed } = /\.json$/i.test(path) ? fromJson(text, options) : fromDelimited(text, options);
  if (typed.length === 0) throw refuse('import.empty');

  for (const { name, cells } of typed) {
    const at = cells.findIndex((cell) => typeof cell === 'string' && cell.length > LIMITS.cell);
    if (at >= 0) throw refuse('import.longCell', { row: sheet.numbers[at] ?? 0, name, limit: LIMITS.cell });
    const withNul = cells.findIndex((cell) => typeof cell === 'string' && cell.includes('\0'));
    if (withNul >= 0) throw refuse('import.nul', { row: sheet.numbers[withNul] ?? 0, name });
  }
  return {
    columns: typed.map(({ name, type }) => ({ name, type })),
    rows: sheet.rows.map((_, at) => typed.map(({ cells }) => cells[at] ?? null)),
    notes: sheet.notes,
  };
}

function readBytes(path: string): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new MusterError('invalid', 'file.notFile', { path }, { field: 'path' });
    if (stats.size > MOST_BYTES) throw pastLimit('megabytes');
    return readFileSync(path);
  } catch (error) {
    throw asMusterError(error, 'invalid', 'file.unreadable');
  }
}

function decode(bytes: Buffer, encoding = 'UTF-8'): string {
  let text: string | undefined;
  try {
    // As a stream, because Node's shortcut for a whole buffer takes Windows-1252 for Latin-1.
    const decoder = new TextDecoder(encoding, { fatal: true });
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {}
  // UTF-16 that is read as UTF-8 has a NUL after each Latin letter.
  if (text === undefined || /\0[^\0]\0/.test(text))
    throw refuse('unclear.encoding', { encoding }, 'encoding');
  return text;
}

function fromDelimited(text: string, options: ImportOptions) {
  const sheet = named(readDelimited(text, options.headerRow));
  // Where commas are decimal marks, spreadsheets separate with something else.
  return { sheet, typed: typeColumns(sheet, options, { pointIfUnsure: sheet.delimiter === ',' }) };
}

/** JSON's own numbers and booleans stand. Its strings are read as a CSV's cells are. */
function fromJson(text: string, options: ImportOptions) {
  const sheet = named(readJson(text));
  const asText = { ...sheet, rows: sheet.rows.map((row) => row.map((cell) => String(cell ?? ''))) };

  const typed = typeColumns(asText, options, { pointIfUnsure: true }).map((column, index): TypedColumn => {
    const cells = sheet.rows.map((row) => (row[index] === '' ? null : (row[index] ?? null)));
    const [type, another] = new Set(cells.filter((cell) => cell !== null).map((cell) => typeof cell));
    return !another && (type === 'number' || type === 'boolean')
      ? { name: column.name, type, cells }
      : column;
  });
  return { sheet, typed };
}

/** Gives every column a name of its own. */
function named<S extends Sheet<Cell>>(sheet: S): S {
  if (sheet.names.length > LIMITS.columns) throw pastLimit('columns');
  const names = new Set<string>();
  for (const [index, given] of sheet.names.entries()) {
    const base =
      given
        .replace(/[\s\0]+/g, ' ')
        .slice(0, LIMITS.name - 5)
        .trim() || `#${index + 1}`;
    let name = base;
    for (let copy = 2; names.has(name); copy += 1) name = `${base} ${copy}`;
    names.add(name);
  }
  return { ...sheet, names: [...names] };
}

// A dataset's rows are a file with one JSON array a line. The store records how many of its bytes count,
// so an append whose transaction failed is never read, and the next one writes over it.
import { ftruncateSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Cell, type Column, LIMITS } from '../protocol/dashboards';
import { MusterError } from '../protocol/errors';
import { syncDirectory, withFile } from '../storage/durable';

export type Table = { columns: Column[]; rows: Cell[][] };
export type Extent = { bytes: number; rowCount: number };
export type RowFile = { path: string; bytes: number };

export const EMPTY: Extent = { bytes: 0, rowCount: 0 };
export const MOST_BYTES = LIMITS.megabytes * 1024 * 1024;

export const pastLimit = (what: 'rows' | 'columns' | 'megabytes' | 'datasets' | 'widgets') =>
  new MusterError('invalid', `dataLimit.${what}`, { limit: LIMITS[what] });

export function appendRows(path: string, from: Extent, rows: Cell[][]): Extent {
  const added = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const extent = { bytes: from.bytes + added.length, rowCount: from.rowCount + rows.length };
  if (extent.rowCount > LIMITS.rows) throw pastLimit('rows');
  if (extent.bytes > MOST_BYTES) throw pastLimit('megabytes');

  if (from.bytes > 0) requireWhole({ path, bytes: from.bytes });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  withFile(path, from.bytes > 0 ? 'r+' : 'w', (fd) => ftruncateSync(fd, from.bytes));
  writeFileSync(path, added, { flag: 'a', flush: true });
  if (from.bytes === 0) syncDirectory(dirname(path));
  return extent;
}

function requireWhole({ path, bytes }: RowFile): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? -1) < bytes)
    throw new MusterError('storage-failed', 'dataset.rowsLost', { path });
}

export function readRows(file: RowFile, start = 0, end?: number): Cell[][] {
  requireWhole(file);
  const lines = readFileSync(file.path).toString('utf8', 0, file.bytes).split('\n').slice(0, -1);
  return JSON.parse(`[${lines.slice(start, end).join()}]`);
}

export const recordsOf = ({ columns, rows }: Table): Record<string, Cell>[] =>
  rows.map((row) => Object.fromEntries(columns.map(({ name }, index) => [name, row[index] ?? null])));

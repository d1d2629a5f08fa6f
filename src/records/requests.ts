import { createHash } from 'node:crypto';
import { MusterError } from '../protocol/errors';

export const now = () => new Date().toISOString();

/** Stands for a caller's input, so that a repeated id can be told from a reused one. */
export function fingerprint(input: unknown): string {
  return createHash('sha256').update(JSON.stringify(input)).digest('base64url').slice(0, 22);
}

/** Whether the record exists because this very request made it. */
export function isRepeat<Row extends { request: string | null }>(
  row: Row | undefined,
  request: string,
): row is Row {
  if (row && row.request !== request) throw new MusterError('conflict', 'error.idReused');
  return row !== undefined;
}

const LONGEST_TEXT = 1_000_000;

/** An agent's text, as the store can hold it: SQLite would cut it short at a NUL, and garble half a surrogate pair. */
export const storable = (text: string) =>
  text.slice(0, LONGEST_TEXT).replaceAll('\0', '\u2400').toWellFormed();

// A journal that has lost its end looks like a shorter one, so a closing window notes how far it went.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const markPath = (directory: string) => join(directory, 'reached');

/** It needs no sync: a mark that is lost or cut short only claims less. The caller holds the store's lock. */
export const markEnd = (directory: string, number: number) =>
  writeFileSync(markPath(directory), String(number), { mode: 0o600 });

/** The number of a transaction that the files must reach. */
export function markedEnd(directory: string): number {
  const text = existsSync(markPath(directory)) ? readFileSync(markPath(directory), 'latin1') : '';
  return /^\d{1,15}$/.test(text) ? Number(text) : 0;
}

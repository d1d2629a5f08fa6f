import type { Cell, ImportOptions } from '../../protocol/dashboards';
import { type MessageKey, type MessageParams, MusterError } from '../../protocol/errors';

/** Something that the import did, and that the user may not expect. */
export type Note = { key: MessageKey; params: MessageParams };

/** A file's cells before they have types. `numbers` are the rows' numbers, as a spreadsheet shows them. */
export type Sheet<Value extends Cell> = {
  names: string[];
  rows: Value[][];
  numbers: number[];
  notes: Note[];
};

/** With `option`, that option of the import settles the matter. */
export const refuse = (key: MessageKey, params: MessageParams = {}, option?: keyof ImportOptions) =>
  new MusterError('invalid', key, params, { field: 'path', option });

export const excerpt = (value: Cell | undefined) => String(value).slice(0, 60);

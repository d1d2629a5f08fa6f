import { type Cell, LIMITS } from '../../protocol/dashboards';
import { reasonOf } from '../../protocol/errors';
import { DEEPEST, isTooDeep } from '../../protocol/nesting';
import { pastLimit } from '../row-file';
import { refuse, type Sheet } from './sheet';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads an array of objects, which may be the one array inside an object. A nested value becomes its JSON. */
export function readJson(text: string): Sheet<Cell> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw refuse('import.json', { reason: reasonOf(error).replace(/\s+/g, ' ') });
  }

  const [records, another] = (isRecord(parsed) ? Object.values(parsed) : [parsed]).filter(Array.isArray);
  if (!records || another || !records.every(isRecord)) throw refuse('import.jsonShape');
  if (records.length > LIMITS.rows) throw pastLimit('rows');

  const names = [...new Set(records.flatMap(Object.keys))];
  if (names.length > LIMITS.columns) throw pastLimit('columns');

  const rows = records.map((record, index) =>
    names.map((name): Cell => {
      const value = Object.hasOwn(record, name) ? record[name] : null;
      if (
        typeof value === 'number' &&
        Math.abs(value) > Number.MAX_SAFE_INTEGER &&
        (Math.abs(value) < 1e21 || !Number.isFinite(value))
      )
        throw refuse('import.longNumber', { row: index + 1, name });
      if (isTooDeep(value)) throw refuse('import.tooDeep', { row: index + 1, name, limit: DEEPEST });
      return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value as Cell);
    }),
  );
  return { names, rows, numbers: rows.map((_, index) => index + 1), notes: [] };
}

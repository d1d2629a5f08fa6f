import type { Page } from '../protocol/action';

/** Makes a page of rows that were selected with `LIMIT limit + 1`. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => number,
  present: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(present), next: last ? String(cursorOf(last)) : null };
}

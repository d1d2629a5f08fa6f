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

/** The end of a WHERE clause that pages by `seq`, and the value of its one parameter. */
export function bySeq(newestFirst: boolean, cursor: string | null | undefined) {
  return newestFirst
    ? { range: 'seq < ? ORDER BY seq DESC', from: Number(cursor ?? Number.MAX_SAFE_INTEGER) }
    : { range: 'seq > ? ORDER BY seq', from: Number(cursor ?? 0) };
}

/** The same, for rows that are in the order of their `seq`. */
export const toPageBySeq = <Row extends { seq: number }, Item>(
  rows: Row[],
  limit: number,
  present: (row: Row) => Item,
) => toPage(rows, limit, (row) => row.seq, present);

import type { Page, Paging } from '../protocol/action';
import { bySeq, toPageBySeq } from '../storage/paging';
import type { Reader } from '../storage/transaction';
import { getAgent } from './agents';

export type OwnedPaging = Paging & { agentId: string; newestFirst?: boolean };

/** A page of an agent's rows in a table that has `agentId` and `seq`. */
export function ownedPage<Row extends { seq: number }, Item>(
  reader: Reader,
  table: string,
  { agentId, limit, cursor, newestFirst = false }: OwnedPaging,
  present: (row: Row) => Item,
): Page<Item> {
  const { range, from } = bySeq(newestFirst, cursor);
  const sql = `SELECT * FROM ${table} WHERE agentId = ? AND ${range} LIMIT ?`;
  const rows = reader.all<Row>(sql, getAgent(reader, agentId).id, from, limit + 1);
  return toPageBySeq(rows, limit, present);
}

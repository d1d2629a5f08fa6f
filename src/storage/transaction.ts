import { MusterError } from '../protocol/errors';
import { MOST_BYTES, tooLarge } from './journal';
import type { Param, Sqlite, Write } from './sqlite';

export type Fields = Record<string, Param | undefined>;

export interface Reader {
  all<Row>(sql: string, ...params: Param[]): Row[];
  get<Row>(sql: string, ...params: Param[]): Row | undefined;
}

/** Statements are replayed in other windows, so times, ids and random values must be parameters. */
export interface Transaction extends Reader {
  /** Returns how many rows changed, which makes a conditional update a compare-and-set. */
  run(sql: string, ...params: Param[]): number;
  insert(table: string, fields: Fields): void;
  /** Sets the fields that are not undefined, and writes nothing if they have those values already. */
  update(table: string, id: string, fields: Fields): void;
}

export function createReader(query: <Row>(sql: string, params: Param[]) => Row[]): Reader {
  const all = <Row>(sql: string, ...params: Param[]) => query<Row>(sql, params);
  return { all, get: <Row>(sql: string, ...params: Param[]) => all<Row>(sql, ...params)[0] };
}

export const readerOf = (db: Sqlite) => createReader((sql, params) => db.all(sql, params));

export function createTransaction(db: Sqlite, writes: Write[]): Transaction {
  let size = 0;

  function run(sql: string, ...params: Param[]): number {
    let added = sql.length;
    for (const param of params) {
      if (typeof param === 'string') added += param.length;
      // JSON would turn it into null, and other windows would hold another value than this one.
      else if (typeof param === 'number' && Math.abs(param) === Number.POSITIVE_INFINITY)
        throw new MusterError('invalid', 'store.infinite');
    }
    // The journal counts exactly. This spares the work of a transaction that is sure to be refused.
    if (size + added > MOST_BYTES) throw tooLarge();

    const changed = db.run(sql, params);
    if (changed > 0) {
      writes.push([sql, params]);
      size += added;
    }
    return changed;
  }

  return {
    ...readerOf(db),
    run,
    insert(table, fields) {
      const { columns, values } = split(fields);
      run(`INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()})`, ...values);
    },
    update(table, id, fields) {
      const { columns, values } = split(fields);
      if (columns.length === 0) return;
      const [names, slots] = [columns.join(), columns.map((_, index) => `?${index + 2}`).join()];
      run(
        `UPDATE ${table} SET (${names}) = (${slots}) WHERE id = ?1 AND (${names}) IS NOT (${slots})`,
        id,
        ...values,
      );
    },
  };
}

function split(fields: Fields): { columns: string[]; values: Param[] } {
  const given = Object.entries(fields).filter((field): field is [string, Param] => field[1] !== undefined);
  return { columns: given.map(([column]) => column), values: given.map(([, value]) => value) };
}

const tablesBySql = new Map<string, string[]>();

/** The tables that a statement names. It may name too many, which costs only a needless refresh. */
export function tablesIn(sql: string): string[] {
  let tables = tablesBySql.get(sql);
  if (!tables) {
    tables = [...sql.matchAll(/\b(?:FROM|JOIN|INTO|UPDATE)\s+(\w+)/g)].map((match) => match[1] ?? '');
    tablesBySql.set(sql, tables);
  }
  return tables;
}

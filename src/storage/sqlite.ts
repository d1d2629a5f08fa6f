import initSqlJs, { type Database, type SqlJsStatic, type Statement } from 'sql.js';

export type Param = string | number | boolean | null;
export type Write = [sql: string, params: Param[]];

/** A longer answer is for one caller, such as a cascade, and not worth a copy. */
const MOST_SHARED_ROWS = 1000;

let engine: Promise<SqlJsStatic> | undefined;

/** sql.js copies its input with `slice`, which for a Buffer is no copy: the database lives in those very bytes. */
export async function loadSqlite(wasmPath: string): Promise<(bytes?: Buffer) => Sqlite> {
  engine ??= initSqlJs({ locateFile: () => wasmPath });
  const { Database } = await engine;
  return (bytes) => new Sqlite(new Database(bytes));
}

/** One in-memory database, with its prepared statements. */
export class Sqlite {
  private readonly statements = new Map<string, { statement: Statement; columns: string[] }>();
  private readonly answers = new Map<string, object[]>();

  constructor(private readonly db: Database) {
    try {
      this.setPragmas();
    } catch (error) {
      // sql.js keeps the bytes until then.
      db.close();
      throw error;
    }
  }

  all<Row>(sql: string, params: Param[] = []): Row[] {
    const { statement, columns } = this.prepare(sql);
    try {
      statement.bind(params.map((param) => (typeof param === 'boolean' ? Number(param) : param)));
      const rows: Row[] = [];
      while (statement.step()) {
        const row: Record<string, unknown> = {};
        const values = statement.get();
        for (const [index, column] of columns.entries()) row[column] = values[index];
        rows.push(row as Row);
      }
      return rows;
    } finally {
      statement.reset();
    }
  }

  /** After a commit every view and duty asks about the same agents. They share answers until that burst or a write ends it. */
  shared<Row>(sql: string, params: Param[]): Row[] {
    const key = sql + JSON.stringify(params);
    let rows = this.answers.get(key);
    if (!rows) {
      rows = this.all<object>(sql, params);
      if (rows.length > MOST_SHARED_ROWS) return rows as Row[];
      if (this.answers.size === 0) setImmediate(() => this.answers.clear());
      this.answers.set(key, rows);
    }
    return rows.map((row) => ({ ...row }) as Row);
  }

  /** Runs one statement, and returns how many rows it changed. */
  run(sql: string, params: Param[] = []): number {
    this.answers.clear();
    this.all(sql, params);
    return this.db.getRowsModified();
  }

  script(sql: string): void {
    // It may change the columns that a statement returns.
    this.forgetStatements();
    this.db.exec(sql);
  }

  transaction<Result>(body: () => Result): Result {
    this.run('BEGIN');
    try {
      const result = body();
      this.run('COMMIT');
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  pragma(name: string): number {
    return Number(this.db.exec(`PRAGMA ${name}`)[0]?.values[0]?.[0]);
  }

  get bytes(): number {
    return this.pragma('page_count') * this.pragma('page_size');
  }

  /** sql.js reopens the database to export it, which drops statements and pragmas. */
  export(): Uint8Array {
    const { bytes: length } = this;
    this.forgetStatements();
    const bytes = this.db.export().subarray(0, length);
    this.setPragmas();
    return bytes;
  }

  close(): void {
    this.db.close();
  }

  private forgetStatements(): void {
    for (const { statement } of this.statements.values()) statement.free();
    this.statements.clear();
    this.answers.clear();
  }

  private rollBack(): void {
    try {
      this.run('ROLLBACK');
    } catch {
      // After some errors SQLite has rolled back already.
    }
  }

  private setPragmas(): void {
    this.script('PRAGMA foreign_keys = ON; PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE');
    // 24 MB, which leaves room for the pages of a large deletion.
    this.script('PRAGMA cache_size = -24000');
  }

  /** sql.js would read the columns' names again for every row. */
  private prepare(sql: string) {
    let prepared = this.statements.get(sql);
    if (!prepared) {
      const statement = this.db.prepare(sql);
      prepared = { statement, columns: statement.getColumnNames() };
      this.statements.set(sql, prepared);
    }
    return prepared;
  }
}

import initSqlJs, { type Database, type SqlJsStatic, type Statement } from 'sql.js';

export type Param = string | number | boolean | null;
export type Write = [sql: string, params: Param[]];

let engine: Promise<SqlJsStatic> | undefined;

/** sql.js copies its input with `slice`, which for a Buffer is no copy: the database lives in those very bytes. */
export async function loadSqlite(wasmPath: string): Promise<(bytes?: Buffer) => Sqlite> {
  engine ??= initSqlJs({ locateFile: () => wasmPath });
  const { Database } = await engine;
  return (bytes) => new Sqlite(new Database(bytes));
}

/** One in-memory database, with its prepared statements. */
export class Sqlite {
  private readonly statements = new Map<string, Statement>();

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
    const statement = this.prepare(sql);
    try {
      statement.bind(params.map((param) => (typeof param === 'boolean' ? Number(param) : param)));
      const rows: Row[] = [];
      while (statement.step()) rows.push(statement.getAsObject() as Row);
      return rows;
    } finally {
      statement.reset();
    }
  }

  /** Runs one statement, and returns how many rows it changed. */
  run(sql: string, params: Param[] = []): number {
    this.all(sql, params);
    return this.db.getRowsModified();
  }

  script(sql: string): void {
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
    const bytes = this.db.export().subarray(0, length);
    this.statements.clear();
    this.setPragmas();
    return bytes;
  }

  close(): void {
    this.db.close();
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

  private prepare(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.db.prepare(sql);
      this.statements.set(sql, statement);
    }
    return statement;
  }
}

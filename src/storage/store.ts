import { type FSWatcher, mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { asMusterError, MusterError, reasonOf } from '../protocol/errors';
import { compact } from './compaction';
import { replaceFile } from './durable';
import { DamagedStore } from './journal';
import { withLock } from './lock';
import { type Damage, loadReplica } from './recovery';
import type { Replica, ReplicaOptions } from './replica';
import { DELETED } from './schema/owned';
import { loadSqlite, type Write } from './sqlite';
import { createReader, createTransaction, type Reader, type Transaction, tablesIn } from './transaction';

export type StoreOptions = {
  directory: string;
  backups: string;
  /** The script at index n takes the schema from version n to n + 1. */
  migrations: string[];
  wasmPath: string;
  workerPath: string;
  onDamage(damage: Damage): void;
  /** A failure of work that no caller waits for. */
  onError(error: unknown): void;
};

/** Says whether a commit may have changed the table. */
export type Changed = (table: string) => boolean;

const LOCK_WAIT = { ms: 5000, onTimeout: () => new MusterError('storage-failed', 'store.locked') };
const COMPACT_AT_BYTES = 2 * 1024 * 1024;

/** The database that all windows share: a snapshot and a journal on disk, and a replica in memory. */
export class Store {
  /** Reads this window's replica, which `refresh` and every write bring up to date. */
  readonly read: Reader = createReader(
    () => this.openReplica().db,
    (sql) => {
      for (const table of this.tracked ? tablesIn(sql) : []) this.tracked?.add(table);
    },
  );

  private replica!: Replica;
  private watcher?: FSWatcher;
  private tracked?: Set<string>;
  private changed: Set<string> | 'all' = new Set();
  private queue: Promise<unknown> = Promise.resolve();
  private refreshing?: Promise<void>;
  private compacting?: Promise<void>;
  private closed = false;
  private readonly listeners = new Set<(changed: Changed) => void>();

  private constructor(private readonly options: StoreOptions & ReplicaOptions) {}

  static async open(options: StoreOptions): Promise<Store> {
    try {
      mkdirSync(options.directory, { recursive: true, mode: 0o700 });
      const open = await loadSqlite(options.wasmPath);
      const store = new Store({ ...options, open, version: options.migrations.length });

      await withLock(store.lockPath('store'), LOCK_WAIT, () => {
        store.load();
        store.watcher = watch(options.directory, () => store.refresh().catch(options.onError));
        store.watcher.on('error', options.onError);
      });
      return store;
    } catch (error) {
      throw asMusterError(error, 'storage-failed', 'store.failed');
    }
  }

  /** Runs `body` as one transaction on the latest state, and resolves once it is on disk. */
  async write<Result>(body: (tx: Transaction) => Result): Promise<Result> {
    const result = await this.underLock((replica) => {
      let written: Write[] = [];
      const value = replica.commit((writes) => {
        written = writes;
        const value = body(createTransaction(replica.db, writes));
        if (value instanceof Promise) throw new Error('a transaction must not await');
        return value;
      });
      this.noteChanges(written);
      return value;
    });

    if (!this.closed && this.replica.journalBytes > COMPACT_AT_BYTES) {
      this.compact().catch(this.options.onError);
    }
    return result;
  }

  /** Catches up with other windows. */
  refresh(): Promise<void> {
    this.refreshing ??= this.underLock(() => {}).finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  compact(): Promise<void> {
    const { directory, version, wasmPath, workerPath } = this.options;
    this.compacting ??= compact({ directory, version, wasmPath, workerPath }, (body) =>
      this.underLock(body),
    ).finally(() => {
      this.compacting = undefined;
    });
    return this.compacting;
  }

  /** Calls `listener` after commits, from this window or any other. */
  onChange(listener: (changed: Changed) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Resolves after the next commit, or when `signal` aborts. */
  nextChange(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        this.listeners.delete(done);
        signal.removeEventListener('abort', done);
        resolve();
      };
      this.listeners.add(done);
      signal.addEventListener('abort', done);
      if (signal.aborted) done();
    });
  }

  /** Asks `query` after each commit until it has an answer, or `signal` aborts. */
  async until<Result>(query: () => Result | undefined, signal: AbortSignal): Promise<Result | undefined> {
    for (;;) {
      const result = query();
      if (result !== undefined || signal.aborted) return result;
      await this.nextChange(signal);
    }
  }

  /** Runs `query`, and adds the tables that it reads to `tables`. */
  track<Result>(tables: Set<string>, query: () => Result): Result {
    this.tracked = tables;
    try {
      return query();
    } finally {
      this.tracked = undefined;
    }
  }

  /** Where an OS lock of this name lives, for all the windows that share the store. */
  lockPath(name: string): string {
    return join(this.options.directory, 'locks', name);
  }

  async close(): Promise<void> {
    this.watcher?.close();
    this.listeners.clear();
    await this.compacting?.catch(() => {});
    await this.queue;
    this.closed = true;
    this.replica.db.close();
  }

  /** Callers in this window go in the order in which they asked. */
  private underLock<Result>(body: (replica: Replica) => Result): Promise<Result> {
    const done = this.queue.then(async () => {
      try {
        this.openReplica();
        return await withLock(this.lockPath('store'), LOCK_WAIT, () => {
          this.catchUp();
          return body(this.replica);
        });
      } catch (error) {
        if (reasonOf(error) === DELETED) throw new MusterError('deleted', 'agent.deleted');
        throw asMusterError(error, 'storage-failed', 'store.failed');
      } finally {
        this.announce();
      }
    });
    this.queue = done.catch(() => {});
    return done;
  }

  private openReplica(): Replica {
    if (this.closed) throw new MusterError('storage-failed', 'store.closed');
    return this.replica;
  }

  private catchUp(): void {
    try {
      if (this.openReplica().catchUp((entry) => this.noteChanges(entry.writes))) return;
    } catch (error) {
      if (!(error instanceof DamagedStore)) throw error;
    }
    const stale = this.replica;
    this.load();
    stale.db.close();
    this.changed = 'all';
  }

  private load(): void {
    const replica = loadReplica(this.options, this.options.onDamage);
    const { version, migrations, backups } = this.options;
    const from = replica.version;

    if (from < version) {
      const backup = from === 0 ? null : join(backups, `store-v${from}-${Date.now()}.sqlite`);
      try {
        if (backup) {
          mkdirSync(backups, { recursive: true, mode: 0o700 });
          replaceFile(backup, replica.export());
        }
        replica.migrate({ version, scripts: migrations.slice(from), backup });
      } catch (error) {
        replica.db.close();
        throw new MusterError('storage-failed', 'store.migrationFailed', { reason: reasonOf(error) });
      }
    }
    this.replica = replica;
  }

  private noteChanges(writes: Write[]): void {
    for (const [sql] of writes) {
      // A delete can cascade into tables that it does not name.
      if (sql.startsWith('DELETE')) this.changed = 'all';
      if (this.changed === 'all') return;
      for (const table of tablesIn(sql)) this.changed.add(table);
    }
  }

  private announce(): void {
    const { changed } = this;
    if (changed !== 'all' && changed.size === 0) return;
    this.changed = new Set();

    for (const listener of [...this.listeners]) {
      try {
        listener((table) => changed === 'all' || changed.has(table));
      } catch (error) {
        this.options.onError(error);
      }
    }
  }
}

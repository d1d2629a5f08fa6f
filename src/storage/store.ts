import { type FSWatcher, mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { type MessageKey, MusterError, reasonOf } from '../protocol/errors';
import { type Backup, Backups } from './backups';
import { compact } from './compaction';
import { markEnd } from './end-mark';
import { DamagedStore, storeFailure } from './failure';
import { withFilesLock } from './files-lock';
import { Follower, type FollowerOptions } from './follower';
import { endOfJournal, isSegment } from './journal';
import { sweepLocks, withLock } from './lock';
import type { Replica } from './replica';
import { type Adjust, readBackup, restore } from './restore';
import { RoutineBackups } from './routine-backups';
import { loadSqlite, type Write } from './sqlite';
import { createReader, createTransaction, type Reader, type Transaction, tablesIn } from './transaction';
import { inWorker } from './worker';

export type StoreOptions = Pick<
  FollowerOptions,
  'directory' | 'migrations' | 'wasmPath' | 'workerPath' | 'onDamage' | 'onError'
> & {
  /** The folder for backups, which other stores may share. */
  backups: string;
  /** How many things there are to lose. No routine backup is made without any. */
  count?(reader: Reader): number;
};

/** Says whether a commit may have changed the table. */
export type Changed = (table: string) => boolean;

const onTimeout = () => new MusterError('storage-failed', 'store.locked');
const LOCK_WAIT = { ms: 5000, onTimeout };
/** Windows that start together load one after another, and one of them may upgrade the store. */
const OPEN_WAIT = {
  ms: 60_000,
  onTimeout: () => new MusterError('storage-failed', 'store.lockedAtStart'),
};
const COMPACT_AT_BYTES = 2 * 1024 * 1024;

/** The database that all windows share: a snapshot and a journal on disk, and a replica in memory. */
export class Store {
  /** Reads this window's replica, which `refresh` and every write bring up to date. */
  readonly read: Reader = createReader((sql, params) => {
    for (const table of this.tracked ? tablesIn(sql) : []) this.tracked?.add(table);
    return this.openReplica().db.shared(sql, params);
  });
  readonly backups: Backups;

  private readonly follower: Follower;
  private readonly routine: RoutineBackups;
  private watcher?: FSWatcher;
  private tracked?: Set<string>;
  private changed: Set<string> | 'all' = new Set();
  private queue: Promise<unknown> = Promise.resolve();
  private refreshing?: Promise<void>;
  private compacting?: Promise<void>;
  private sweeping?: Promise<void>;
  private closing = false;
  private closed = false;
  private readonly listeners = new Set<(changed: Changed) => void>();

  private constructor(private readonly options: StoreOptions & FollowerOptions) {
    this.backups = new Backups(options);
    this.follower = new Follower(options, this.backups, {
      onEntry: ({ writes }) => this.noteChanges(writes),
      onReload: () => {
        this.changed = 'all';
        // A watch dies with its folder, which may have been erased and made again.
        if (this.watcher) this.watch();
      },
    });
    this.routine = new RoutineBackups(this.backups, {
      count: () => options.count?.(this.read) ?? 0,
      underLock: (body) => this.underLock(body),
      run: (body) =>
        this.maintain('store.backupFailed', () => withFilesLock(options.directory, body)).catch(
          options.onError,
        ),
    });
  }

  static async open(options: StoreOptions): Promise<Store> {
    let store: Store | undefined;
    try {
      mkdirSync(options.directory, { recursive: true, mode: 0o700 });
      const open = await loadSqlite(options.wasmPath);
      store = new Store({ ...options, open, version: options.migrations.length });
      await store.start();
      return store;
    } catch (error) {
      await store?.close();
      throw storeFailure(error, options.directory);
    }
  }

  /** Runs `body` as one transaction on the latest state, and resolves once it is on disk. */
  async write<Result>(body: (tx: Transaction) => Result): Promise<Result> {
    let written: Write[] = [];
    const result = await this.underLock((replica) => {
      const value = replica.commit((writes) => {
        written = writes;
        const value = body(createTransaction(replica.db, writes));
        if (value instanceof Promise) throw new Error('a transaction must not await');
        return value;
      });
      this.noteChanges(written);
      return value;
    });
    if (this.closing || written.length === 0) return result;

    const { position, wroteHeavy } = this.follower.replica;
    if (!this.compacting && (position.offset > COMPACT_AT_BYTES || wroteHeavy))
      this.compact().catch(this.options.onError);
    this.routine.noteCommit();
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
    this.compacting ??= this.maintain('store.compactionFailed', () =>
      compact(this.options, (body) => this.underLock(body)),
    ).finally(() => {
      this.compacting = undefined;
      this.sweep();
    });
    return this.compacting;
  }

  /** Checks the files from end to end, in a worker. Returns what was wrong with them, after mending it if it can. */
  verify(): Promise<string | undefined> {
    return withFilesLock(this.options.directory, async () => {
      try {
        await inWorker(this.options, 'verify', await this.underLock(({ number }) => number));
        return undefined;
      } catch (error) {
        if (error instanceof DamagedStore) await this.underLock(() => this.follower.mend(error.message));
        return reasonOf(error);
      }
    });
  }

  /** Fails if the backup cannot be restored. */
  async checkBackup(backup: Backup): Promise<void> {
    (await readBackup(this.options, backup)).db.close();
  }

  /** Makes the backup the store, in every window. Returns a new backup of what it replaced. */
  async restore(backup: Backup, adjust: Adjust): Promise<Backup> {
    // What it replaces can be kept only if its files are whole.
    await this.verify();
    return withFilesLock(this.options.directory, () =>
      this.underLock(async (current) => {
        const count = this.options.count?.(this.read) ?? 0;
        const replaced = await restore(this.options, this.backups, { backup, current, count, adjust });
        await this.follower.catchUp();
        return replaced;
      }),
    );
  }

  /** The size of the database. */
  get bytes(): number {
    return this.openReplica().db.bytes;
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
    if (this.closing) return;
    this.closing = true;
    this.watcher?.close();
    this.watcher = undefined;
    this.listeners.clear();
    await this.queue;
    await this.routine.finish();
    await this.compacting?.catch(() => {});
    await this.sweeping;
    // On a failing disk the last mark stands.
    if (this.routine.committed)
      await this.underLock(({ number }) => markEnd(this.options.directory, number)).catch(() => {});
    await this.queue;
    this.closed = true;
    this.follower.close();
  }

  private async start(): Promise<void> {
    await this.underLock(async () => {
      // All of this is cold code, so each part gets a turn of the event loop.
      await breathe();
      await this.follower.upgrade(this.options.count);
      this.watch();
    }, OPEN_WAIT);
    await breathe();
    this.sweep();
  }

  /** Only the journal matters. On Windows the folder of locks reports changes too, and each refresh takes one. */
  private watch(): void {
    this.watcher?.close();
    this.watcher = watch(this.options.directory, (_, name) => {
      if (name === null || isSegment(name)) this.refresh().catch(this.options.onError);
    }).on('error', this.options.onError);
  }

  private sweep(): void {
    // A file that stays does no harm.
    this.sweeping = sweepLocks(this.lockPath('')).catch(() => {});
  }

  /** Work on the files may be the first to meet damage that this window's memory does not have. */
  private async maintain(failure: MessageKey, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof DamagedStore) return this.underLock(() => this.follower.mend(error.message));
      if (error instanceof MusterError) throw error;
      throw new MusterError('storage-failed', failure, { reason: reasonOf(error) });
    }
  }

  /** Callers in this window go in the order in which they asked. */
  private underLock<Result>(
    body: (replica: Replica) => Result | Promise<Result>,
    wait = LOCK_WAIT,
  ): Promise<Result> {
    const progress = () => endOfJournal(this.options.directory);
    const done = this.queue.then(async () => {
      try {
        for (;;) {
          this.requireOpen();
          const outcome = await withLock(this.lockPath('store'), { ...wait, progress }, async () => {
            const leapTo = await this.follower.catchUp();
            return leapTo === undefined ? { result: await body(this.follower.replica) } : { leapTo };
          });
          if (outcome.leapTo === undefined) return outcome.result;
          await this.follower.leap(outcome.leapTo);
        }
      } catch (error) {
        throw storeFailure(error, this.options.directory);
      } finally {
        this.announce();
      }
    });
    this.queue = done.catch(() => {});
    return done;
  }

  private requireOpen(): void {
    if (this.closed) throw new MusterError('storage-failed', 'store.closed');
  }

  private openReplica(): Replica {
    this.requireOpen();
    return this.follower.replica;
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

import { existsSync } from 'node:fs';
import { MusterError, reasonOf } from '../protocol/errors';
import { syncFile } from './durable';
import { DamagedStore } from './failure';
import {
  appendEntry,
  createSegment,
  type Entry,
  listSegments,
  type Migration,
  readLines,
  segmentPath,
} from './journal';
import { createPace, startStopwatch } from './pace';
import { readSnapshot, seal } from './snapshot';
import type { Sqlite, Write } from './sqlite';

export type ReplicaOptions = {
  directory: string;
  /** The newest schema that this Muster understands. */
  version: number;
  open: (bytes?: Buffer) => Sqlite;
};

/** The last transaction applied, and where the journal goes on. */
export type Position = { number: number; segment: number; offset: number };

export type CatchUp = {
  onEntry?(entry: Entry): void;
  last?: number;
  /** Stops before a heavy transaction with a higher number. */
  heavyUpTo?: number;
};

/** A transaction that took this long would stall each window that replays it. */
const HEAVY_MS = 50;

/** A copy in memory of the snapshot and the journal. Its caller holds the store's lock. */
export class Replica {
  /** The last transaction applied. */
  number = 0;
  /** Whether the segment that is being written holds a heavy transaction from here. */
  wroteHeavy = false;
  private segment = 0;
  private offset = 0;

  private constructor(
    readonly db: Sqlite,
    private readonly options: ReplicaOptions,
  ) {}

  static empty(options: ReplicaOptions): Replica {
    const db = options.open();
    db.script(
      'CREATE TABLE store (covers INTEGER NOT NULL, backup TEXT); INSERT INTO store VALUES (0, NULL)',
    );
    return new Replica(db, options);
  }

  static async fromSnapshot(options: ReplicaOptions): Promise<Replica> {
    const bytes = await readSnapshot(options.directory);
    return bytes ? Replica.fromBytes(options, bytes) : Replica.empty(options);
  }

  static fromBytes(options: ReplicaOptions, bytes: Buffer, position?: Position): Replica {
    const replica = new Replica(options.open(bytes), options);
    try {
      const [row] = replica.db.all<{ covers: number; backup: string | null }>('SELECT * FROM store');
      if (!row) throw new DamagedStore('the snapshot does not say what it covers');
      replica.refuseNewer({ version: replica.version, backup: row.backup });
      return Object.assign(replica, position ?? { number: row.covers });
    } catch (error) {
      replica.db.close();
      throw error;
    }
  }

  /** Reads the files as far as transaction `last`, which was committed, so no lock is needed. */
  static async upTo(options: ReplicaOptions, last: number): Promise<Replica> {
    const replica = await Replica.fromSnapshot(options);
    try {
      await replica.catchUp({ last });
      if (replica.number !== last) throw new DamagedStore(`transaction ${replica.number + 1} is missing`);
      return replica;
    } catch (error) {
      replica.db.close();
      throw error;
    }
  }

  get version(): number {
    return this.db.pragma('user_version');
  }

  get position(): Position {
    return { number: this.number, segment: this.segment, offset: this.offset };
  }

  /** Applies what others have appended. Only a reload can cross a gap. */
  async catchUp({ onEntry, last = Infinity, heavyUpTo = Infinity }: CatchUp = {}) {
    const segments = listSegments(this.options.directory);
    const start = segments.findLastIndex((first) => first <= this.number + 1);
    if (start === -1 || (segments[start] ?? 0) < this.segment) return 'gap';

    const pace = createPace();
    for (const first of segments.slice(start)) {
      if (this.number >= last) break;
      if (first > this.number + 1) return 'gap';
      if (first !== this.segment) [this.segment, this.offset, this.wroteHeavy] = [first, 0, false];

      for (const line of readLines(this.path, this.offset)) {
        if (line.heavy && this.number >= heavyUpTo) return 'heavy';
        const entry = line.entry();
        if (entry.number > this.number + 1) return 'gap';
        if (entry.number > this.number) {
          this.replay(entry);
          onEntry?.(entry);
        }
        this.offset = line.end;
        if (this.number >= last) break;
        await pace();
      }
    }
    return 'current';
  }

  /** Runs `body` as one transaction, and keeps it only if the journal has taken its writes. */
  commit<Result>(body: (writes: Write[]) => Result): Result {
    return this.db.transaction(() => {
      const writes: Write[] = [];
      const worked = startStopwatch();
      const result = body(writes);
      if (writes.length > 0) this.append({ writes }, worked());
      return result;
    });
  }

  migrate(migration: Migration): void {
    const worked = startStopwatch();
    // The first is on an empty store, and slow only because the code is cold.
    this.runMigration(migration, () =>
      this.append({ writes: [], migration }, migration.backup ? worked() : 0),
    );
  }

  /** For a replica that no journal follows. */
  migrateInMemory(migration: Migration): void {
    this.runMigration(migration, () => {});
  }

  startSegment(): void {
    // A writer that was killed may have left a line unsynced, which what follows must not outlive.
    if (existsSync(this.path)) syncFile(this.path);
    createSegment(this.options.directory, this.number + 1);
    [this.segment, this.offset, this.wroteHeavy] = [this.number + 1, 0, false];
  }

  /** An ordinary SQLite file that says which transactions it covers. */
  export(covers = this.number): Uint8Array {
    this.db.run('UPDATE store SET covers = ?', [covers]);
    return seal(this.db.export());
  }

  private get path(): string {
    return segmentPath(this.options.directory, this.segment);
  }

  private append(entry: Omit<Entry, 'number'>, workedMs: number): void {
    const heavy = workedMs > HEAVY_MS || undefined;
    this.offset = appendEntry(this.path, this.offset, { heavy, number: this.number + 1, ...entry });
    this.number += 1;
    if (heavy) this.wroteHeavy = true;
  }

  private replay({ number, writes, migration }: Entry): void {
    if (migration) this.refuseNewer(migration);
    try {
      if (migration) this.migrateInMemory(migration);
      this.db.transaction(() => {
        for (const [sql, params] of writes) this.db.run(sql, params);
      });
    } catch (error) {
      throw new DamagedStore(`transaction ${number} cannot be replayed: ${reasonOf(error)}`);
    }
    this.number = number;
  }

  /** Foreign keys are checked at the end, so that a script can rebuild a table without cascading. */
  private runMigration({ version, scripts, backup }: Migration, beforeCommit: () => void): void {
    this.db.script('PRAGMA foreign_keys = OFF');
    try {
      this.db.transaction(() => {
        for (const script of scripts) this.db.script(script);
        if (this.db.all('PRAGMA foreign_key_check').length > 0) throw new Error('a foreign key is broken');
        this.db.script(`PRAGMA user_version = ${version}`);
        this.db.run('UPDATE store SET backup = ?', [backup]);
        beforeCommit();
      });
    } finally {
      this.db.script('PRAGMA foreign_keys = ON');
    }
  }

  private refuseNewer({ version, backup }: Omit<Migration, 'scripts'>): void {
    if (version <= this.options.version) return;
    throw backup
      ? new MusterError('storage-failed', 'store.newer', { backup }, { backup })
      : new MusterError('storage-failed', 'store.newerWithoutBackup');
  }
}

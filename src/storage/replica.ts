import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError, reasonOf } from '../protocol/errors';
import {
  appendEntry,
  createSegment,
  DamagedStore,
  type Entry,
  listSegments,
  type Migration,
  readEntries,
  segmentPath,
} from './journal';
import type { Sqlite, Write } from './sqlite';

export const snapshotPath = (directory: string) => join(directory, 'snapshot.sqlite');

export type ReplicaOptions = {
  directory: string;
  /** The newest schema that this Muster understands. */
  version: number;
  open: (bytes?: Uint8Array) => Sqlite;
};

/** A copy in memory of the snapshot and the journal. Its caller holds the store's lock. */
export class Replica {
  /** The last transaction applied. */
  number = 0;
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

  static fromSnapshot(options: ReplicaOptions): Replica {
    const path = snapshotPath(options.directory);
    if (!existsSync(path)) return Replica.empty(options);

    const bytes = readFileSync(path);
    let replica: Replica;
    let backup: string | null;
    try {
      replica = new Replica(options.open(bytes), options);
      const [row] = replica.db.all<{ covers: number; backup: string | null }>('SELECT * FROM store');
      if (!row) throw new Error('its position is missing');
      replica.number = row.covers;
      backup = row.backup;
    } catch (error) {
      throw new DamagedStore(`${path} cannot be read: ${reasonOf(error)}`);
    }
    replica.refuseNewer({ version: replica.version, backup });
    return replica;
  }

  get version(): number {
    return this.db.pragma('user_version');
  }

  /** The size of the segment that is being written. */
  get journalBytes(): number {
    return this.offset;
  }

  /** Applies what others have appended. Returns false at a gap, which only a reload can cross. */
  catchUp(onEntry: (entry: Entry) => void, last = Number.POSITIVE_INFINITY): boolean {
    const segments = listSegments(this.options.directory);
    const start = segments.findLastIndex((first) => first <= this.number + 1);
    if (start === -1) return false;

    for (const first of segments.slice(start)) {
      if (first > last) break;
      if (first > this.number + 1) return false;
      if (first !== this.segment) [this.segment, this.offset] = [first, 0];

      for (const [entry, end] of readEntries(this.path, this.offset)) {
        if (entry.number > this.number + 1) return false;
        if (entry.number > this.number) {
          this.replay(entry);
          onEntry(entry);
        }
        this.offset = end;
      }
    }
    return true;
  }

  /** Runs `body` as one transaction, and keeps it only if the journal has taken its writes. */
  commit<Result>(body: (writes: Write[]) => Result): Result {
    return this.db.transaction(() => {
      const writes: Write[] = [];
      const result = body(writes);
      if (writes.length > 0) this.append({ writes });
      return result;
    });
  }

  migrate(migration: Migration): void {
    this.runMigration(migration, () => this.append({ writes: [], migration }));
  }

  startSegment(): void {
    createSegment(this.options.directory, this.number + 1);
    [this.segment, this.offset] = [this.number + 1, 0];
  }

  /** An ordinary SQLite file that says which transactions it covers. */
  export(): Uint8Array {
    this.db.run('UPDATE store SET covers = ?', [this.number]);
    return this.db.export();
  }

  private get path(): string {
    return segmentPath(this.options.directory, this.segment);
  }

  private append(entry: Omit<Entry, 'number'>): void {
    this.offset = appendEntry(this.path, this.offset, { number: this.number + 1, ...entry });
    this.number += 1;
  }

  private replay({ number, writes, migration }: Entry): void {
    if (migration) this.refuseNewer(migration);
    try {
      if (migration) this.runMigration(migration, () => {});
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

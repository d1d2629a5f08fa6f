import { MusterError, reasonOf } from '../protocol/errors';
import type { Backups } from './backups';
import { markedEnd } from './end-mark';
import { DamagedStore } from './failure';
import { storeFiles } from './files';
import { type Entry, lastNumber } from './journal';
import { type Damage, repair, salvage } from './recovery';
import { Replica, type ReplicaOptions } from './replica';
import { type Reader, readerOf } from './transaction';
import { inWorker, type Source } from './worker';

export type FollowerOptions = ReplicaOptions &
  Source & {
    /** The script at index n takes the schema from version n to n + 1. */
    migrations: string[];
    onDamage(damage: Damage): void;
    /** A failure of work that no caller waits for. */
    onError(error: unknown): void;
  };

type Events = { onEntry(entry: Entry): void; onReload(): void };

/** After this many in a row, a window that commits heavily without a pause is followed in place. */
const MOST_LEAPS = 3;

/** Keeps one window's replica true to the files. All but `leap` runs under the store's lock. */
export class Follower {
  private loaded?: Replica;
  private leaps = 0;
  private marked?: number;

  constructor(
    private readonly options: FollowerOptions,
    private readonly backups: Backups,
    private readonly events: Events,
  ) {}

  get replica(): Replica {
    if (!this.loaded) throw new MusterError('storage-failed', 'store.closed');
    return this.loaded;
  }

  /** Applies what others have committed. At a heavy transaction it stops, and returns where to `leap` to. */
  async catchUp(): Promise<number | undefined> {
    this.marked ??= markedEnd(this.options.directory);
    for (;;) {
      try {
        const heavyUpTo = this.leaps < MOST_LEAPS ? 0 : undefined;
        const reached = await this.loaded?.catchUp({ onEntry: this.events.onEntry, heavyUpTo });
        if (reached === 'heavy') return this.leapTarget();
        if (reached === 'current' && this.replica.number >= this.marked) break;
      } catch (error) {
        if (!(error instanceof DamagedStore)) throw error;
      }
      await this.reload();
    }
    this.leaps = 0;
    return undefined;
  }

  /** Has a worker replay as far as `last`, while this window and the others go on. */
  async leap(last: number): Promise<void> {
    try {
      const { buffer, position } = await inWorker(this.options, 'replay', last);
      this.swap(Replica.fromBytes(this.options, Buffer.from(buffer), position));
      this.leaps += 1;
    } catch {
      // A compaction took the files away, or something is wrong that replaying in place will name.
      this.leaps = MOST_LEAPS;
    }
  }

  /** Writes damaged files anew from memory, which has caught up and so has everything. */
  async mend(reason: string): Promise<void> {
    const keptIn = await repair(this.replica, this.options.directory);
    this.options.onDamage({ reason, keptIn, whole: true });
  }

  /** Brings the schema up to date, after a backup. */
  async upgrade(count?: (reader: Reader) => number): Promise<void> {
    const { version, migrations } = this.options;
    const { replica } = this;
    const from = replica.version;
    if (from === version) return;

    try {
      const things = from === 0 ? 0 : (count?.(readerOf(replica.db)) ?? 0);
      const backup = from === 0 ? null : (await this.backups.makeUnderLock('upgrade', replica, things)).path;
      replica.migrate({ version, scripts: migrations.slice(from), backup });
    } catch (error) {
      throw new MusterError('storage-failed', 'store.migrationFailed', { reason: reasonOf(error) });
    }
  }

  close(): void {
    this.loaded?.db.close();
  }

  private leapTarget(): number {
    // Counting may meet damage, which only replaying in place gets as far as.
    const before = this.leaps;
    this.leaps = MOST_LEAPS;
    const last = lastNumber(this.options.directory);
    this.leaps = before;
    return last;
  }

  private async reload(): Promise<void> {
    const { directory, onDamage, onError } = this.options;
    const offerBackup = () => this.backups.offerLatest().catch(onError);
    if (!this.loaded && storeFiles(directory).length === 0) await offerBackup();

    const { replica, reason } = await salvage(this.options, this.loaded, this.marked);
    try {
      if (reason !== undefined) {
        await offerBackup();
        onDamage({ reason, keptIn: await repair(replica, directory), whole: false });
      }
    } catch (error) {
      if (replica !== this.loaded) replica.db.close();
      throw error;
    }
    this.swap(replica);
  }

  private swap(replica: Replica): void {
    if (replica !== this.loaded) this.loaded?.db.close();
    this.loaded = replica;
    this.events.onReload();
  }
}

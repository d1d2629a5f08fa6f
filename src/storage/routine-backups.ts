import type { Backups } from './backups';
import type { UnderLock } from './compaction';

const EVERY_MS = 60 * 60_000;

type Access = {
  count(): number;
  underLock: UnderLock;
  /** Runs `body` while no window replaces the store's files, and reports its failure. */
  run(body: () => Promise<void>): Promise<void>;
};

const isRecent = (time: number) => Math.abs(Date.now() - time) < EVERY_MS;

/** Backs the store up at a commit once an hour, and when a window that has committed closes. It has no timer. */
export class RoutineBackups {
  /** Whether this window has committed anything. */
  committed = false;
  private lastAt = 0;
  private running?: Promise<void>;

  constructor(
    private readonly backups: Backups,
    private readonly store: Access,
  ) {}

  noteCommit(): void {
    this.committed = true;
    if (this.running || isRecent(this.lastAt) || this.store.count() === 0) return;
    // A failure, too, is tried again in an hour, and not at each commit.
    this.lastAt = Date.now();
    this.running = this.backUp({ evenIfRecent: false }).finally(() => {
      this.running = undefined;
    });
  }

  async finish(): Promise<void> {
    await this.running;
    if (this.committed && this.store.count() > 0) await this.backUp({ evenIfRecent: true });
    await this.running;
  }

  private backUp({ evenIfRecent }: { evenIfRecent: boolean }): Promise<void> {
    const { backups, store } = this;
    return store.run(async () => {
      const [latest] = await backups.list();
      if (latest?.kind === 'routine') {
        const at = Date.parse(latest.createdAt);
        if (!evenIfRecent && isRecent(at)) {
          this.lastAt = at;
          return;
        }
        if (latest.number === (await store.underLock(({ number }) => number))) return;
      }
      const note = () => store.underLock((replica) => backups.pointOf(replica, store.count()));
      await backups.prune(await backups.make('routine', note));
    });
  }
}

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { MusterError } from '../protocol/errors';
import { renameSynced, replaceFile, writeSynced } from './durable';
import { hasCode } from './failure';
import { rowsBeside } from './files';
import type { Position, Replica } from './replica';
import { expired } from './retention';
import { inWorker, type Source } from './worker';

const Manifest = z.object({
  /** A `rescue` was the latest when the store was damaged or erased. A restore keeps what it `replaced`. */
  kind: z.enum(['routine', 'rescue', 'upgrade', 'replaced']),
  createdAt: z.iso.datetime(),
  /** Its last transaction. */
  number: z.int(),
  count: z.int(),
});

export type Backup = z.infer<typeof Manifest> & { id: string; path: string };

/** A moment of the store, noted under its lock. */
export type Point = { position: Position; rows: string[]; count: number };

const MOST_TRIES = 10;
const MANIFEST = 'backup.json';

/** One store's backups. Their folder is named for the store's, which is the same after a reinstall. */
export class Backups {
  readonly folder: string;
  private readonly offerPath: string;

  constructor(private readonly source: Source & { backups: string }) {
    const { backups, directory } = source;
    // The editor spells a drive's letter either way.
    const spelling = process.platform === 'win32' ? directory.toLowerCase() : directory;
    this.folder = join(backups, createHash('sha256').update(spelling).digest('hex').slice(0, 12));
    this.offerPath = join(directory, 'restore-offer');
  }

  /** The newest first. */
  async list(): Promise<Backup[]> {
    const names = await readdir(this.folder).catch((error) => {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
      throw error;
    });
    const ids = names.filter((name) => /^\d{4}-/.test(name)).sort();
    return (await Promise.all(ids.reverse().map((id) => this.read(id)))).flat();
  }

  pointOf({ position }: Replica, count: number): Point {
    const rows = rowsBeside(this.source.directory);
    const files = existsSync(rows) ? readdirSync(rows).filter((name) => name.endsWith('.jsonl')) : [];
    return { position, count, rows: files };
  }

  /** Copies and checks in a worker. `note` is asked again if a file of rows was replaced under the copy. */
  async make(kind: Backup['kind'], note: () => Point | Promise<Point>): Promise<Backup> {
    // A lock lets only one of each kind be made at a time.
    const target = join(this.folder, `draft-${kind}`);
    try {
      for (let tries = 0; tries < MOST_TRIES; tries += 1) {
        await rm(target, { recursive: true, force: true });
        mkdirSync(target, { recursive: true, mode: 0o700 });
        const { position, rows, count } = await note();
        const createdAt = new Date().toISOString();
        if (!(await inWorker(this.source, 'copyStore', { target, position, rows }))) continue;

        const manifest = { kind, createdAt, number: position.number, count };
        const id = createdAt.replace(/[:.]/g, '-');
        writeSynced(join(target, MANIFEST), JSON.stringify(manifest));
        await renameSynced(target, join(this.folder, id));
        return { ...manifest, id, path: join(this.folder, id) };
      }
      throw new MusterError('storage-failed', 'backup.rowsMoving');
    } finally {
      await rm(target, { recursive: true, force: true }).catch(() => {});
    }
  }

  makeUnderLock(kind: Backup['kind'], replica: Replica, count: number): Promise<Backup> {
    return this.make(kind, () => this.pointOf(replica, count));
  }

  /** Never takes `latest`, which a clock that was set back makes look old. */
  async prune(latest: Backup): Promise<void> {
    const old = expired(await this.list()).filter(({ id }) => id !== latest.id);
    // A backup that is half removed must not be listed.
    const bin = join(this.folder, 'expired');
    for (const { path } of old) {
      await rm(bin, { recursive: true, force: true, maxRetries: 3 });
      await renameSynced(path, bin);
    }
    await rm(bin, { recursive: true, force: true, maxRetries: 3 });
  }

  /** After damage or an erasure: keeps the latest backup from being pushed out, and offers it until answered. */
  async offerLatest(): Promise<void> {
    const latest = (await this.list()).find(({ count }) => count > 0);
    if (!latest) return;
    await replaceFile(this.offerPath, latest.id);
    if (latest.kind === 'routine')
      await replaceFile(
        join(latest.path, MANIFEST),
        JSON.stringify(Manifest.parse({ ...latest, kind: 'rescue' })),
      );
  }

  async offered(): Promise<Backup | undefined> {
    const id = await readFile(this.offerPath, 'utf8').catch(() => undefined);
    return id === undefined ? undefined : (await this.list()).find((backup) => backup.id === id);
  }

  endOffer(): Promise<void> {
    return rm(this.offerPath, { force: true });
  }

  private async read(id: string): Promise<Backup[]> {
    const path = join(this.folder, id);
    try {
      return [{ ...Manifest.parse(JSON.parse(await readFile(join(path, MANIFEST), 'utf8'))), id, path }];
    } catch {
      // What is not known to be a backup is neither offered nor removed.
      return [];
    }
  }
}

import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from './failure';

const RENAME_WAIT_MS = 2000;

export function withFile<Result>(path: string, flags: string, use: (fd: number) => Result): Result {
  const fd = openSync(path, flags, 0o600);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Windows syncs only a file that is open for writing. */
export const syncFile = (path: string) => withFile(path, 'r+', fsyncSync);

/** Makes a new or renamed entry survive a power cut. Windows and some shared folders cannot sync a directory. */
export function syncDirectory(path: string): void {
  try {
    if (process.platform !== 'win32') withFile(path, 'r', fsyncSync);
  } catch (error) {
    if (!hasCode(error, 'EINVAL', 'ENOTSUP')) throw error;
  }
}

/** Leaves no part of the file behind, which would keep a full disk full. */
export function writeSynced(path: string, bytes: Uint8Array | string): void {
  try {
    writeFileSync(path, bytes, { mode: 0o600, flush: true });
  } catch (error) {
    discard(path);
    throw error;
  }
}

/** For what does no harm by staying, as on Windows it may while a virus scanner has it open. */
export function discard(path: string): void {
  try {
    rmSync(path, { force: true, recursive: true });
  } catch {
    // The next tidying takes it.
  }
}

/** Windows refuses a rename while anyone, a scanner or an indexer included, has either file open. */
export async function renameSynced(from: string, to: string): Promise<void> {
  const deadline = performance.now() + (process.platform === 'win32' ? RENAME_WAIT_MS : 0);
  for (;;) {
    try {
      renameSync(from, to);
      return syncDirectory(dirname(to));
    } catch (error) {
      if (!hasCode(error, 'EPERM', 'EACCES', 'EBUSY') || performance.now() >= deadline) throw error;
      await sleep(20);
    }
  }
}

/** The file is either as it was or wholly new, whenever the process dies. */
export async function replaceFile(path: string, bytes: Uint8Array | string): Promise<void> {
  writeSynced(`${path}.tmp`, bytes);
  await renameSynced(`${path}.tmp`, path);
}

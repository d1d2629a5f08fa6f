import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export function withFile<Result>(path: string, flags: string, use: (fd: number) => Result): Result {
  const fd = openSync(path, flags, 0o600);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Makes a new or renamed entry survive a power cut. Windows cannot sync a directory. */
export function syncDirectory(path: string): void {
  if (process.platform !== 'win32') withFile(path, 'r', fsyncSync);
}

export function writeSynced(path: string, bytes: Uint8Array): void {
  writeFileSync(path, bytes, { mode: 0o600, flush: true });
}

export function renameSynced(from: string, to: string): void {
  renameSync(from, to);
  syncDirectory(dirname(to));
}

/** The file is either as it was or wholly new, whenever the process dies. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  writeSynced(`${path}.tmp`, bytes);
  renameSynced(`${path}.tmp`, path);
}

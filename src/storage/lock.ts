import { closeSync, existsSync, fstatSync, mkdirSync, openSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock, unlock } from 'fs-native-extensions';
import { discard } from './durable';
import { hasCode } from './failure';

export type Release = () => void;

/** A file this new may be one that its maker is about to lock, and that one tries only once. */
const SWEEP_AFTER_MS = 60_000;

/** Takes an OS file lock, which the OS frees when its holder dies. Returns nothing if it is held. */
export function tryAcquire(path: string): Release | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  for (;;) {
    const fd = openLock(path);
    if (fd === undefined) return undefined;

    let held = false;
    try {
      if (!tryLock(fd)) return undefined;
      // A sweep may have removed the file since it was opened, and a lock on that one excludes nobody.
      held =
        fstatSync(fd, { bigint: true }).ino === statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
    } finally {
      if (!held) closeSync(fd);
    }
    if (!held) continue;

    return () => {
      // A child between fork and exec shares the descriptor, so closing alone may not free the lock.
      unlock(fd);
      closeSync(fd);
    };
  }
}

function openLock(path: string): number | undefined {
  try {
    // Windows cannot lock a file that is open only for appending.
    return openSync(path, 'a+', 0o600);
  } catch (error) {
    // There a swept file keeps its name, and cannot be opened, until its last handle is closed.
    if (process.platform === 'win32' && isSwept(path) && hasCode(error, 'EPERM')) return undefined;
    throw error;
  }
}

export function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const release = tryAcquire(path);
  release?.();
  return !release;
}

/** Locks named `<kind>-<id>` come and go with what they guard. The few others stay. */
const isSwept = (path: string) => basename(path).includes('-');

/** Removes the files of locks that nobody holds, each while holding it. Whoever needs one makes it again. */
export async function sweepLocks(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter(isSwept)) {
    const path = join(folder, name);
    const file = await stat(path).catch(() => undefined);
    const release = file && Date.now() - file.mtimeMs > SWEEP_AFTER_MS ? tryAcquire(path) : undefined;
    if (!release) continue;
    discard(path);
    release();
  }
}

type Wait = { ms: number; onTimeout: () => Error; inTurn?: boolean };

/** Waits for the lock without blocking. The OS's own wait cannot be given up, so this retries. */
async function acquire(path: string, wait: Wait, started: number): Promise<Release> {
  for (;;) {
    const waited = performance.now() - started;
    if (waited > wait.ms) throw wait.onTimeout();
    await sleep(waited < 500 || wait.inTurn ? 1 : 10);
    const release = tryAcquire(path);
    if (release) return release;
  }
}

/** With `inTurn`, whoever waits holds a second lock, so that a busy holder cannot keep taking the first. */
export async function withLock<Result>(
  path: string,
  wait: Wait,
  body: () => Result | Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const line = `${path}.next`;
  const leaveLine = wait.inTurn ? (tryAcquire(line) ?? (await acquire(line, wait, started))) : undefined;
  let release: Release;
  try {
    release = tryAcquire(path) ?? (await acquire(path, wait, started));
  } finally {
    leaveLine?.();
  }

  try {
    return await body();
  } finally {
    release();
  }
}

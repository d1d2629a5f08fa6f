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

export type Wait = {
  ms: number;
  onTimeout: () => Error;
  /**
   * For a lock that is taken briefly and often. Those who wait line up, so that a busy holder cannot keep
   * taking it, and the time runs out only while this value stays the same, as it does behind one that hangs.
   */
  progress?: () => unknown;
};

/** The first in line may itself hang, which must not keep the others from a free lock. */
const LINE_WAIT_MS = 1000;

/** Waits for the lock without blocking. The OS's own wait cannot be given up, so this retries. */
async function retry(path: string, deadline: number, eager: boolean): Promise<Release | undefined> {
  const started = performance.now();
  for (;;) {
    await sleep(eager || performance.now() - started < 500 ? 1 : 10);
    const release = tryAcquire(path);
    if (release || performance.now() > deadline) return release;
  }
}

async function acquireInTurn(path: string, { ms, progress }: Required<Wait>): Promise<Release | undefined> {
  const [line, started] = [`${path}.next`, performance.now()];
  const leaveLine = tryAcquire(line) ?? (await retry(line, started + LINE_WAIT_MS, true));
  try {
    let release = tryAcquire(path);
    for (let deadline = started + ms; !release; deadline = performance.now() + ms) {
      const before = progress();
      release = await retry(path, deadline, true);
      if (!release && progress() === before) break;
    }
    return release;
  } finally {
    leaveLine?.();
  }
}

export async function withLock<Result>(
  path: string,
  wait: Wait,
  body: () => Result | Promise<Result>,
): Promise<Result> {
  const { progress } = wait;
  const release = progress
    ? await acquireInTurn(path, { ...wait, progress })
    : (tryAcquire(path) ?? (await retry(path, performance.now() + wait.ms, false)));
  if (!release) throw wait.onTimeout();

  try {
    return await body();
  } finally {
    release();
  }
}

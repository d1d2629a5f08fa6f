import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock, unlock } from 'fs-native-extensions';

export type Release = () => void;

/** Takes an OS file lock, which the OS frees when its holder dies. Returns nothing if it is held. */
export function tryAcquire(path: string): Release | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const fd = openSync(path, 'a', 0o600);
  let locked = false;
  try {
    locked = tryLock(fd);
  } finally {
    if (!locked) closeSync(fd);
  }
  if (!locked) return undefined;

  return () => {
    // A child between fork and exec shares the descriptor, so closing alone may not free the lock.
    unlock(fd);
    closeSync(fd);
  };
}

export function isHeld(path: string): boolean {
  const release = tryAcquire(path);
  release?.();
  return !release;
}

/** Waits for the lock without blocking. The OS's own wait cannot be given up, so this retries. */
export async function withLock<Result>(
  path: string,
  wait: { ms: number; onTimeout: () => Error },
  body: () => Result | Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  let release = tryAcquire(path);
  while (!release) {
    const waited = performance.now() - started;
    if (waited > wait.ms) throw wait.onTimeout();
    await sleep(waited < 500 ? 1 : 10);
    release = tryAcquire(path);
  }

  try {
    return await body();
  } finally {
    release();
  }
}

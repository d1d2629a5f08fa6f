import type { BigIntStats } from 'node:fs';

const fold = (raw: string) => Buffer.from(raw, 'latin1').toString().normalize().toLowerCase();

const folded = new WeakMap<Set<string>, Map<string, string>>();

/**
 * Whether this file is among those raw paths under another spelling. The disks of macOS and Windows find
 * `readme.md` as `README.md` too, so a file that is renamed so would stand in its own way.
 */
export async function isAmongByAnotherName(
  raw: string,
  files: Set<string>,
  statOf: (raw: string) => Promise<BigIntStats>,
): Promise<boolean> {
  if (!folded.has(files)) folded.set(files, new Map([...files].map((file) => [fold(file), file])));
  const twin = folded.get(files)?.get(fold(raw));
  if (twin === undefined) return false;

  const [one, other] = await Promise.all([raw, twin].map((each) => statOf(each).catch(() => undefined)));
  return one !== undefined && one.ino !== 0n && one.ino === other?.ino;
}

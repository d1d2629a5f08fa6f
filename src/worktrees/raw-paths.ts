// A raw path is one from git with a character for each byte, so that a name which is not UTF-8 survives.
import { lstat, readdir } from 'node:fs/promises';
import { isAmongByAnotherName } from './same-file';

export const rawPath = (path: string) => Buffer.from(path).toString('latin1');
export const shownPath = (raw: string) => Buffer.from(raw, 'latin1').toString();
export const onDisk = (root: string, raw: string) => Buffer.from(`${rawPath(root)}/${raw}`, 'latin1');

export const statOf = (root: string, raw: string) => lstat(onDisk(root, raw)).catch(() => undefined);

/** The folders above a path, outermost first. */
export const foldersOf = (raw: string) => [...raw.matchAll(/\//g)].map(({ index }) => raw.slice(0, index));

/**
 * Whether writing a new file here would replace something, or go through a link or into another
 * repository, once the files in `leaving` are gone.
 */
export async function isBlocked(root: string, raw: string, leaving: Set<string>): Promise<boolean> {
  for (const folder of foldersOf(raw)) {
    const stats = await statOf(root, folder);
    if (!stats || leaving.has(folder)) return false;
    if (!stats.isDirectory() || (await statOf(root, `${folder}/.git`))) return true;
  }
  return holdsOther(root, raw, leaving);
}

async function holdsOther(root: string, raw: string, leaving: Set<string>): Promise<boolean> {
  const stats = await statOf(root, raw);
  if (!stats || (!stats.isDirectory() && leaving.has(raw))) return false;
  if (!stats.isDirectory())
    return !(await isAmongByAnotherName(raw, leaving, (each) => lstat(onDisk(root, each), { bigint: true })));

  for (const name of await readdir(onDisk(root, raw), 'latin1')) {
    if (await holdsOther(root, `${raw}/${name}`, leaving)) return true;
  }
  return false;
}

import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';

/** A folder as a process that runs in it sees it: with no link or short name, and in the disk's own case. */
export const realFolder = (path: string) => realpath(path).catch(() => path);

/** Makes the test of whether a CLI's record of a folder names one of these, or one below. */
export async function within(folders: string[]): Promise<(recorded: string) => boolean> {
  const roots = [...folders, ...(await Promise.all(folders.map(realFolder)))];
  // `relative` ignores case on Windows, where the editor spells a drive with a small letter.
  return (recorded) =>
    isAbsolute(recorded) &&
    roots
      .map((root) => relative(root.normalize(), recorded.normalize()))
      .some((rest) => rest.split(sep)[0] !== '..' && !isAbsolute(rest));
}

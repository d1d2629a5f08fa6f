// The copying that a worker does for backups. A backup has the layout of the folder that holds the store.
import { constants, copyFileSync, existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile, syncDirectory, syncFile, writeSynced } from './durable';
import { DamagedStore, hasCode } from './failure';
import { ROWS, rowsBeside, STORE, storeFiles } from './files';
import { listSegments, readLines, segmentPath } from './journal';
import type { Position } from './replica';
import { readSnapshot, snapshotPath } from './snapshot';

type Place = { directory: string };

function copyInto(folder: string, files: string[]): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of files) {
    const copy = join(folder, basename(file));
    if (file === snapshotPath(dirname(file))) {
      copyFileSync(file, copy, constants.COPYFILE_FICLONE);
      syncFile(copy);
    } else {
      // Others append to these meanwhile, and Windows' own copy may keep them out.
      writeSynced(copy, readFileSync(file));
    }
  }
  syncDirectory(folder);
}

/** Copies the store as it was at `position`. Returns false if a file of rows has been replaced since. */
export async function copyStore(
  { directory }: Place,
  { target, position, rows }: { target: string; position: Position; rows: string[] },
): Promise<boolean> {
  const paths = rows.map((name) => join(rowsBeside(directory), name));
  try {
    copyInto(join(target, ROWS), paths);
  } catch (error) {
    if (hasCode(error, 'ENOENT') && !paths.every(existsSync)) return false;
    throw error;
  }

  const copy = join(target, STORE);
  const later = listSegments(directory).filter((first) => first > position.segment);
  const skipped = new Set(later.map((first) => segmentPath(directory, first)));
  copyInto(
    copy,
    storeFiles(directory).filter((path) => !skipped.has(path)),
  );

  const last = segmentPath(copy, position.segment);
  if (!existsSync(last)) throw new DamagedStore(`${basename(last)} is missing`);
  truncateSync(last, position.offset);
  syncFile(last);
  await check(copy, position.number);
  syncDirectory(target);
  return true;
}

/** A copy of damaged files must not take the place of a good backup. */
async function check(copy: string, last: number): Promise<void> {
  const segments = listSegments(copy);
  let reached = (await readSnapshot(copy)) ? (segments[0] ?? 1) - 1 : 0;
  for (const first of segments) {
    for (const line of readLines(segmentPath(copy, first), 0))
      if (line.entry().number === reached + 1) reached += 1;
  }
  if (reached < last) throw new DamagedStore(`transaction ${reached + 1} is missing`);
}

/** Puts a backup's files of rows back. One that has only grown stays, and serves either store. */
export async function copyBack({ directory }: Place, files: string[]): Promise<void> {
  mkdirSync(rowsBeside(directory), { recursive: true, mode: 0o700 });
  for (const file of files) {
    const [rows, target] = [readFileSync(file), join(rowsBeside(directory), basename(file))];
    if (!existsSync(target) || !readFileSync(target).subarray(0, rows.length).equals(rows))
      await replaceFile(target, rows);
  }
}

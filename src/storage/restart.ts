import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { discard, renameSynced, writeSynced } from './durable';
import { markedEnd } from './end-mark';
import { createSegment, listSegments, removeSegmentsBefore, segmentPath } from './journal';
import type { Replica } from './replica';
import { snapshotPath } from './snapshot';

/** Makes the files hold what `replica` does, and nothing else. Other windows then find a gap, and reload. */
export async function restartFrom(
  replica: Replica,
  directory: string,
  after: number,
  onUnchanged = () => {},
): Promise<void> {
  // Skip past every number that the lost entries can have used.
  const ends = listSegments(directory).map((first) => first + statSync(segmentPath(directory, first)).size);
  const covers = Math.max(after, markedEnd(directory), ...ends) + 1;

  // The segment comes before the snapshot, or a window could write on in a journal that counts no more.
  const draft = join(directory, 'snapshot.restart');
  let written = false;
  try {
    writeSynced(draft, replica.export(covers));
    written = true;
    createSegment(directory, covers + 1);
    await renameSynced(draft, snapshotPath(directory));
  } catch (error) {
    if (!written || existsSync(draft)) {
      for (const path of [segmentPath(directory, covers + 1), draft]) discard(path);
      onUnchanged();
    }
    throw error;
  }
  replica.number = covers;
  removeSegmentsBefore(directory, covers + 1);
}

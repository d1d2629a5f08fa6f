import { join } from 'node:path';
import { discard, renameSynced } from './durable';
import { withFilesLock } from './files-lock';
import { listSegments, removeSegmentsBefore } from './journal';
import { tryAcquire } from './lock';
import type { Replica } from './replica';
import { snapshotPath } from './snapshot';
import { inWorker, type Source } from './worker';

export type UnderLock = <Result>(body: (replica: Replica) => Result | Promise<Result>) => Promise<Result>;

/** Folds the journal into a new snapshot, in a worker so that the editor does not stall. */
export async function compact(source: Source, underLock: UnderLock): Promise<void> {
  const release = tryAcquire(join(source.directory, 'locks', 'compaction'));
  if (release) await withFilesLock(source.directory, () => fold(source, underLock)).finally(release);
}

async function fold(source: Source, underLock: UnderLock): Promise<void> {
  const { directory } = source;
  const output = join(directory, 'snapshot.next');
  const last = await underLock((replica) => {
    replica.startSegment();
    return replica.number;
  });
  // A recovery from damage may write a later snapshot meanwhile.
  const overtaken = () => !listSegments(directory).includes(last + 1);

  try {
    await inWorker(source, 'compact', { last, output });
    await underLock(async () => {
      if (overtaken()) return;
      await renameSynced(output, snapshotPath(directory));
      removeSegmentsBefore(directory, last + 1);
    });
  } catch (error) {
    if (!overtaken()) throw error;
  } finally {
    discard(output);
  }
}

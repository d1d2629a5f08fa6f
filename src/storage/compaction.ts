import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { renameSynced } from './durable';
import { listSegments, removeSegmentsBefore } from './journal';
import { tryAcquire } from './lock';
import { type Replica, snapshotPath } from './replica';

export type SnapshotOrder = {
  directory: string;
  version: number;
  wasmPath: string;
  last: number;
  output: string;
};

/** Folds the journal into a new snapshot, in a worker so that the editor does not stall. */
export async function compact(
  { workerPath, ...order }: Omit<SnapshotOrder, 'last' | 'output'> & { workerPath: string },
  underLock: <Result>(body: (replica: Replica) => Result) => Promise<Result>,
): Promise<void> {
  const { directory } = order;
  const release = tryAcquire(join(directory, 'locks', 'compaction'));
  if (!release) return;

  try {
    const last = await underLock((replica) => {
      replica.startSegment();
      return replica.number;
    });

    const output = join(directory, 'snapshot.next');
    const workerData: SnapshotOrder = { ...order, last, output };
    const [code] = await once(new Worker(workerPath, { workerData }), 'exit');
    if (code !== 0) throw new Error(`the snapshot worker exited with ${code}`);

    await underLock(() => {
      // A recovery from damage has written a later snapshot meanwhile.
      if (!listSegments(directory).includes(last + 1)) return;
      renameSynced(output, snapshotPath(directory));
      removeSegmentsBefore(directory, last + 1);
    });
  } finally {
    release();
  }
}

import { mkdirSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { discard, syncDirectory, syncFile } from './durable';
import { DamagedStore } from './failure';
import { storeFiles } from './files';
import { Replica, type ReplicaOptions } from './replica';
import { restartFrom } from './restart';

/** It is `whole` if an open window still had every transaction, so that nothing is lost. */
export type Damage = { reason: string; keptIn: string; whole: boolean };

/**
 * Reads all that is whole in the files, and says why if that is not all. `known` is what this window had
 * already: the files cannot rightly hold less, nor end before `marked`. The caller holds the store's lock.
 */
export async function salvage(options: ReplicaOptions, known: Replica | undefined, marked = 0) {
  // A first load may stop at a heavy transaction, so it cannot be held to the mark yet.
  const least = known ? Math.max(known.number, marked) : 0;
  let replica: Replica | undefined;
  try {
    replica = await Replica.fromSnapshot(options);
    if (storeFiles(options.directory).length === 0 && !known) replica.startSegment();
    // A heavy transaction that is new to this window is left to the caller.
    const reached = await replica.catchUp({ heavyUpTo: least });
    if (reached === 'gap' || replica.number < least)
      throw new DamagedStore(`transaction ${replica.number + 1} is missing`);
    return { replica };
  } catch (error) {
    const damaged = error instanceof DamagedStore;
    if (damaged && replica && replica.number > (known?.number ?? -1))
      return { replica, reason: error.message };
    replica?.db.close();
    if (damaged) return { replica: known ?? Replica.empty(options), reason: error.message };
    throw error;
  }
}

/** Keeps a copy of the damaged files, replaces them with what `replica` holds, and returns where the copy is. */
export async function repair(replica: Replica, directory: string): Promise<string> {
  const keptIn = await keepAside(directory);
  // If there is no room to go on, each further try must not leave another copy.
  await restartFrom(replica, directory, replica.number, () => discard(keptIn));
  return keptIn;
}

async function keepAside(directory: string): Promise<string> {
  const aside = join(directory, `damaged-${Date.now()}`);
  mkdirSync(aside, { mode: 0o700 });
  try {
    for (const file of storeFiles(directory)) {
      await copyFile(file, join(aside, basename(file)));
      syncFile(join(aside, basename(file)));
    }
    syncDirectory(aside);
    return aside;
  } catch (error) {
    discard(aside);
    throw error;
  }
}

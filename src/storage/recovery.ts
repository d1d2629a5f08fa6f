import { copyFileSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFile } from './durable';
import { DamagedStore, listSegments, removeSegmentsBefore, segmentPath } from './journal';
import { Replica, type ReplicaOptions, snapshotPath } from './replica';

export type Damage = { reason: string; keptIn: string };

/** Reads the store from its files. If they are damaged, keeps them aside and goes on with what was whole. */
export function loadReplica(options: ReplicaOptions, onDamage: (damage: Damage) => void): Replica {
  let replica: Replica | undefined;
  try {
    replica = Replica.fromSnapshot(options);
    if (listSegments(options.directory).length === 0) replica.startSegment();
    if (!replica.catchUp(() => {})) throw new DamagedStore(`transaction ${replica.number + 1} is missing`);
    return replica;
  } catch (error) {
    if (!(error instanceof DamagedStore)) {
      replica?.db.close();
      throw error;
    }
    const keptIn = keepAside(options.directory);
    const salvaged = restartFrom(replica ?? Replica.empty(options), options.directory);
    onDamage({ reason: error.message, keptIn });
    return salvaged;
  }
}

function keepAside(directory: string): string {
  const aside = join(directory, `damaged-${Date.now()}`);
  mkdirSync(aside, { mode: 0o700 });

  const files = [snapshotPath(directory), ...listSegments(directory).map((n) => segmentPath(directory, n))];
  for (const file of files.filter(existsSync)) copyFileSync(file, join(aside, basename(file)));
  return aside;
}

function restartFrom(replica: Replica, directory: string): Replica {
  // Skip past every number that the lost entries can have used, so that open windows see a gap and reload.
  for (const first of listSegments(directory)) {
    replica.number = Math.max(replica.number, first + statSync(segmentPath(directory, first)).size);
  }
  replica.number += 1;

  replica.startSegment();
  replaceFile(snapshotPath(directory), replica.export());
  removeSegmentsBefore(directory, replica.number + 1);
  return replica;
}

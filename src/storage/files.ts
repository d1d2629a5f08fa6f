// Which files make up a store.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listSegments, segmentPath } from './journal';
import { snapshotPath } from './snapshot';

export const STORE = 'store';
export const ROWS = 'datasets';

export const rowsBeside = (directory: string) => join(dirname(directory), ROWS);

export const storeFiles = (directory: string) =>
  [snapshotPath(directory), ...listSegments(directory).map((n) => segmentPath(directory, n))].filter(
    existsSync,
  );

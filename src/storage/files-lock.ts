import { join } from 'node:path';
import { MusterError } from '../protocol/errors';
import { withLock } from './lock';

const FILES_WAIT = { ms: 10 * 60_000, onTimeout: () => new MusterError('storage-failed', 'store.busy') };

/** Held to read or replace the files at length, while commits go on. Take it before the store's lock. */
export const withFilesLock = <Result>(directory: string, body: () => Promise<Result>) =>
  withLock(join(directory, 'locks', 'files'), FILES_WAIT, body);

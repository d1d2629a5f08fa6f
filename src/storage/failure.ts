import { asMusterError, MusterError, reasonOf } from '../protocol/errors';
import { DELETED } from './schema/owned';

export class DamagedStore extends Error {}

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

/** Says what went wrong with the store in `folder`, and what to do about it where that is known. */
export function storeFailure(error: unknown, folder: string): MusterError {
  const params = { folder, reason: reasonOf(error) };
  if (params.reason === DELETED) return new MusterError('deleted', 'agent.deleted');
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return new MusterError('storage-failed', 'store.full', params);
  if (hasCode(error, 'EROFS', 'EACCES')) return new MusterError('storage-failed', 'store.readOnly', params);
  return asMusterError(error, 'storage-failed', 'store.failed');
}

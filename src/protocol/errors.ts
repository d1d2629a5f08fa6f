import type { english } from '../../l10n/en';

export type MessageKey = keyof typeof english;
/** A list, or a message within the message, is put into words in the reader's language. */
export type MessageParams = { [name: string]: string | number | string[] | Message };
export type Message = { key: MessageKey; params?: MessageParams };

export type ErrorCode =
  | 'invalid'
  | 'not-found'
  | 'deleted'
  | 'conflict'
  | 'blocked'
  | 'read-only'
  | 'launch-failed'
  | 'git-failed'
  | 'storage-failed'
  /** The user pressed Cancel. The public API has no way to. */
  | 'cancelled';

export class MusterError extends Error {
  constructor(
    readonly code: ErrorCode,
    readonly key: MessageKey,
    readonly params: MessageParams = {},
    readonly details?: Record<string, unknown>,
  ) {
    super(`${key} ${JSON.stringify(params)}`);
  }
}

/** A failure as it crosses to another extension, a webview or an agent. */
export type Failure = { code: ErrorCode | 'unexpected'; message: string; details?: Record<string, unknown> };

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Stands where all that came before can be left, or is taken back. */
export function stopIfCancelled(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new MusterError('cancelled', 'progress.cancelled');
}

export const isCancelled = (error: unknown) => error instanceof MusterError && error.code === 'cancelled';

/** Keeps a MusterError as it is, and gives any other failure a code and a sentence. */
export function asMusterError(error: unknown, code: ErrorCode, key: MessageKey): MusterError {
  return error instanceof MusterError ? error : new MusterError(code, key, { reason: reasonOf(error) });
}

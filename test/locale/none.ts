import assert from 'node:assert/strict';

/** Fails with the whole list, which a diff would cut short. */
export function assertNone(faults: string[]): void {
  if (faults.length > 0) assert.fail(`${faults.length} to mend:\n${faults.join('\n')}`);
}

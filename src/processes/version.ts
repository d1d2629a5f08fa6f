import { addAbortSignal, type Readable } from 'node:stream';
import spawn from 'cross-spawn';
import getStream from 'get-stream';
import type { Environment } from './command';

const VERSION_WAIT_MS = 30_000;
const OUTPUT_LIMIT = 64 * 1024;

/** What a program prints for `--version`, or nothing if that holds no version. */
export async function askVersion(command: string, env: Environment): Promise<string | undefined> {
  const child = spawn(command, ['--version'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  });
  child.on('error', () => {});
  // A wrapper's child holds the pipe after the wrapper is ended, so it is the reading that has the time limit.
  const stdout = child.stdout && addAbortSignal(AbortSignal.timeout(VERSION_WAIT_MS), child.stdout);
  const output = await getStream(stdout as Readable, { maxBuffer: OUTPUT_LIMIT }).catch((error) => {
    child.kill();
    return String(error.bufferedData ?? '');
  });
  return /(?<![\w.])\d+\.\d+\.\d+/.exec(output)?.[0];
}

export const isOlder = (version: string, than: string) =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import type { Environment } from './command';

const VERSION_WAIT_MS = 30_000;

/** What a program prints for `--version`, or nothing if that holds no version. */
export async function askVersion(command: string, env: Environment): Promise<string | undefined> {
  const child = spawn(command, ['--version'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: VERSION_WAIT_MS,
    windowsHide: true,
  });
  child.on('error', () => {});
  return child.stdout ? /(?<![\w.])\d+\.\d+\.\d+/.exec(await text(child.stdout))?.[0] : undefined;
}

export const isOlder = (version: string, than: string) =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

import { createServer } from 'node:net';
import type { Reader } from '../storage/transaction';
import type { Worktree } from './records';

const RANGE = 10;
// Below the ports that systems hand out by themselves.
const [LOWEST, HIGHEST] = [20_000, 32_000];

const isFree = (port: number) =>
  new Promise<boolean>((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });

export const isPortTaken = (reader: Reader, port: number | null) =>
  reader.get('SELECT 1 FROM worktrees WHERE port = ? AND removedAt IS NULL', port) !== undefined;

/** The first port of a range that no worktree has and nothing listens on. */
async function findRange(reader: Reader): Promise<number | null> {
  for (let first = LOWEST; first < HIGHEST; first += RANGE) {
    if (isPortTaken(reader, first)) continue;
    const free = await Promise.all(Array.from({ length: RANGE }, (_, offset) => isFree(first + offset)));
    if (!free.includes(false)) return first;
  }
  return null;
}

/** Finds a range for `claim`, which returns false if another window took it meanwhile. */
export async function claimRange(
  reader: Reader,
  claim: (port: number | null) => Promise<boolean>,
): Promise<void> {
  while (!(await claim(await findRange(reader))));
}

export const rangeOf = ({ port }: Worktree) =>
  port === null ? null : { first: port, last: port + RANGE - 1 };

export function portVariables(ports: { first: number; last: number } | null): Record<string, string> {
  if (!ports) return {};
  return {
    PORT: String(ports.first),
    MUSTER_PORT: String(ports.first),
    MUSTER_PORT_LAST: String(ports.last),
  };
}

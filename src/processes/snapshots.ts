// Outside Linux only another program can list processes, and on Windows that takes about a second.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** `start` is in milliseconds since 1970. `command` ends with the environment, where the OS shows that. */
export type Listed = { pid: number; parent: number; start: string; command: string };

const run = promisify(execFile);
const LIMITS = { maxBuffer: 256 * 1024 * 1024, timeout: 60_000 };

export function parsePs(output: string): Listed[] {
  const lines = output.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})(.*)$/gm);
  return [...lines].map(([, pid, parent, start, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    start: String(Date.parse(`${start} UTC`)),
    command,
  }));
}

export async function listWithPs(): Promise<Listed[]> {
  const args = ['-AEww', '-o', 'pid=,ppid=,state=,lstart=,command='];
  return parsePs((await run('/bin/ps', args, { ...LIMITS, env: { LC_ALL: 'C', TZ: 'UTC' } })).stdout);
}

/** Windows counts tenths of a microsecond from 1601. */
const fromFileTime = (ticks: string) => String(BigInt(ticks) / 10_000n - 11_644_473_600_000n);

export function parsePowerShell(output: string): Listed[] {
  const entries = [...output.matchAll(/^(\d+) (\d+) (\d+)\r?\n/gm)].map(([, pid, parent, ticks = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    start: fromFileTime(ticks),
    command: '',
  }));

  // Windows keeps a dead parent's pid, which a younger process may have been given since.
  const starts = new Map(entries.map(({ pid, start }) => [pid, Number(start)]));
  return entries.map((entry) =>
    (starts.get(entry.parent) ?? 0) > Number(entry.start) ? { ...entry, parent: 0 } : entry,
  );
}

export async function listWithPowerShell(): Promise<Listed[]> {
  const script =
    'Get-CimInstance Win32_Process -Property ProcessId,ParentProcessId,CreationDate -ErrorAction Stop | ? CreationDate | ' +
    '% { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() -join [char]32 }';
  // By its name alone, Windows would look for it in the working folder first.
  const program = join(
    process.env.SystemRoot ?? 'C:\\Windows',
    'System32/WindowsPowerShell/v1.0/powershell.exe',
  );
  const args = ['-NoProfile', '-NonInteractive', '-Command', script];
  return parsePowerShell((await run(program, args, { ...LIMITS, windowsHide: true })).stdout);
}

function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    // A process with higher rights is alive all the same.
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A process table that starts `take` as seldom as it can, and never for a process that it has seen before. */
export function createSnapshots(take: () => Promise<Listed[]>) {
  let starts = new Map<number, string>();
  /** Whether each process that no listing has shown is still given the benefit of the doubt. */
  const doubted = new Map<string, boolean>();
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<Listed[]> | undefined;

  /** One that is under way may have missed a new process, so all who ask meanwhile share the one after it. */
  function list(): Promise<Listed[]> {
    next ??= last.then(async () => {
      next = undefined;
      const listed = await take();
      starts = new Map(listed.map(({ pid, start }) => [pid, start]));
      return listed;
    });
    last = next.catch(() => {});
    return next;
  }

  return {
    list,
    find: async (pid: number) => (exists(pid) ? (await list()).find((each) => each.pid === pid) : undefined),

    looksAlive(pid: number, start: string): boolean {
      if (!exists(pid)) return false;
      if (starts.get(pid) === start) return true;

      // After a restart of the machine, the pid may well be another process's.
      const key = `${pid} ${start}`;
      if (!doubted.has(key)) {
        doubted.set(key, true);
        list().then(
          () => (starts.get(pid) === start ? doubted.delete(key) : doubted.set(key, false)),
          () => {},
        );
      }
      return doubted.get(key) === true;
    },
  };
}

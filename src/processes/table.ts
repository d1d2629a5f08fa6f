import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Pids are reused, so a process is known by its pid and the moment it started. */
export type ProcessRef = { pid: number; start: string };
export type ProcessEntry = ProcessRef & { parent: number; marked: boolean };

const run = promisify(execFile);
const OUTPUT_LIMIT = 256 * 1024 * 1024;

/** Every live process. `marked` says whether `marker` is in its environment, where the OS shows that. */
export function listProcesses(marker?: string): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return listFromProc(marker);
  return process.platform === 'win32' ? listFromPowerShell() : listFromPs(marker);
}

export async function identify(pid: number): Promise<ProcessRef | undefined> {
  const entry =
    process.platform === 'linux' ? readStat(pid) : (await listProcesses()).find((each) => each.pid === pid);
  return entry && { pid, start: entry.start };
}

export async function isAlive({ pid, start }: ProcessRef): Promise<boolean> {
  return (await identify(pid))?.start === start;
}

/** Cheap enough to ask every second. Outside Linux it can take a reused pid for the process. */
export function looksAlive({ pid, start }: ProcessRef): boolean {
  if (process.platform === 'linux') return readStat(pid)?.start === start;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

let bootId: string | undefined;

function readStat(pid: number): Omit<ProcessEntry, 'marked'> | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM'].includes((error as NodeJS.ErrnoException).code ?? '')) return;
    throw error;
  }

  // The name, in brackets, may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z' || fields[0] === 'X') return undefined;

  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
  return { pid, parent: Number(fields[1]), start: `${bootId}:${fields[19]}` };
}

async function listFromProc(marker?: string): Promise<ProcessEntry[]> {
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  const entries: ProcessEntry[] = [];
  for (const pid of pids) {
    const entry = readStat(pid);
    if (!entry) continue;
    const environment = marker ? await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '') : '';
    entries.push({ ...entry, marked: marker !== undefined && environment.includes(marker) });
  }
  return entries;
}

async function listFromPs(marker?: string): Promise<ProcessEntry[]> {
  const { stdout } = await run('ps', ['-AEww', '-o', 'pid=,ppid=,state=,lstart=,command='], {
    env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: OUTPUT_LIMIT,
  });
  return [...stdout.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.{24})(.*)$/gm)].map(
    ([, pid, parent, start = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      start,
      marked: marker !== undefined && command.includes(marker),
    }),
  );
}

async function listFromPowerShell(): Promise<ProcessEntry[]> {
  const script =
    'Get-CimInstance Win32_Process | ? CreationDate | % { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() -join [char]32 }';
  const { stdout } = await run('powershell.exe', ['-NoProfile', '-Command', script], { windowsHide: true });
  const entries = [...stdout.matchAll(/^(\d+) (\d+) (\d+)/gm)].map(([, pid, parent, start = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    start,
    marked: false,
  }));

  // Windows keeps a dead parent's pid, which a younger process may have been given since.
  const starts = new Map(entries.map(({ pid, start }) => [pid, start]));
  return entries.map((entry) =>
    (starts.get(entry.parent) ?? '') > entry.start ? { ...entry, parent: 0 } : entry,
  );
}

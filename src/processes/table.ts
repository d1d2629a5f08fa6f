import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { createSnapshots, listWithPowerShell, listWithPs } from './snapshots';

/** Pids are reused, so a process is known by its pid and the moment it started. */
export type ProcessRef = { pid: number; start: string };
export type ProcessEntry = ProcessRef & { parent: number; marked: boolean };

/** Linux needs none, as it has /proc. */
const snapshots =
  process.platform === 'linux'
    ? undefined
    : createSnapshots(process.platform === 'win32' ? listWithPowerShell : listWithPs);

/** Every live process. `marked` says whether `marker` is in its environment, where the OS shows that. */
export async function listProcesses(marker?: string): Promise<ProcessEntry[]> {
  if (!snapshots) return listFromProc(marker);
  return (await snapshots.list()).map(({ command, ...entry }) => ({
    ...entry,
    marked: marker !== undefined && command.includes(marker),
  }));
}

export async function identify(pid: number): Promise<ProcessRef | undefined> {
  const entry = snapshots ? await snapshots.find(pid) : readStat(pid);
  return entry && { pid, start: entry.start };
}

export async function isAlive({ pid, start }: ProcessRef): Promise<boolean> {
  return (await identify(pid))?.start === start;
}

/** Cheap enough to ask every second. Outside Linux it can take a reused pid for the process, until the next listing. */
export function looksAlive({ pid, start }: ProcessRef): boolean {
  return snapshots ? snapshots.looksAlive(pid, start) : readStat(pid)?.start === start;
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

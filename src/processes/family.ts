import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, looksAlive, type ProcessEntry, type ProcessRef } from './table';

/** A process and all that it started. Those that detach themselves are known by their environment. */
export type Family = { id: string; root: ProcessRef | undefined };

export const FAMILY_VARIABLE = 'MUSTER_RUN';

const POLITE_WAIT_MS = 3000;
const FORCED_WAIT_MS = 2000;
const FORCED_ROUNDS = 3;

/** Those in `known` stay members after they have lost their parent. */
export async function findFamily({ id, root }: Family, known: ProcessRef[] = []): Promise<ProcessEntry[]> {
  const table = await listProcesses(`${FAMILY_VARIABLE}=${id}`);

  // An agent may have started this very editor, which must not end itself.
  const parents = new Map(table.map(({ pid, parent }) => [pid, parent]));
  const ownLine = new Set([process.pid]);
  for (const pid of ownLine) ownLine.add(parents.get(pid) ?? pid);
  const others = table.filter(({ pid }) => !ownLine.has(pid));

  const isKnown = ({ pid, start }: ProcessRef) =>
    [root, ...known].some((each) => each?.pid === pid && each.start === start);
  const members = new Set(others.filter((each) => each.marked || isKnown(each)));
  for (const member of members) {
    for (const other of others) if (other.parent === member.pid) members.add(other);
  }
  return [...members];
}

/**
 * Ends the whole family, by force if need be, and says whether the OS now shows none of it.
 * `beforeSignal` runs once the members are known, for a step that may orphan some of them.
 */
export async function endFamily(family: Family, beforeSignal: () => unknown = () => {}): Promise<boolean> {
  let members = await findFamily(family);
  await beforeSignal();

  for (let round = 0; members.length > 0; round += 1) {
    if (round > FORCED_ROUNDS) return false;
    for (const member of members) signal(member, round === 0 ? 'SIGTERM' : 'SIGKILL');

    const deadline = performance.now() + (round === 0 ? POLITE_WAIT_MS : FORCED_WAIT_MS);
    while (members.some(looksAlive) && performance.now() < deadline) await sleep(10);

    members = await findFamily(family, members);
  }
  return true;
}

function signal(member: ProcessRef, name: NodeJS.Signals): void {
  try {
    if (looksAlive(member)) process.kill(member.pid, name);
  } catch {
    // Gone already, or not ours to end. The next look at the process table tells which.
  }
}

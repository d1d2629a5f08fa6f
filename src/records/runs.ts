import type { ProcessRef } from '../processes/table';
import type { AgentStatus, StatusDetail } from '../protocol/agents';
import type { Delivery } from '../providers/provider';
import type { Reader } from '../storage/transaction';

export type RunRow = {
  id: string;
  agentId: string;
  profile: string;
  provider: string;
  delivery: Delivery;
  /** The gateway's port when it started. A run cannot follow the gateway to another. */
  port: number;
  pid: number | null;
  processStart: string | null;
  /** The window that has claimed its terminal. */
  windowId: string;
  /** The workspace to which its terminal returns after a reload. */
  workspace: string;
  status: AgentStatus;
  detail: StatusDetail | null;
  awaitedSession: string | null;
  resume: 'none' | 'awaited' | 'confirmed' | 'unconfirmed' | 'differs';
  lastEvent: number;
  /** `goodbye` and `close` are the signs of an exit on purpose; an `abort` leaves the agent restorable. */
  ending: 'goodbye' | 'close' | 'abort' | null;
  /** Another window is ending it, and waits for the one with its terminal to close that. */
  terminal: 'closing' | 'closed' | null;
  /** Its agent has been given a worktree since it started. */
  misplaced: 0 | 1;
  link: string;
  startedAt: string;
  endedAt: string | null;
};

export const findRun = (reader: Reader, id: string) =>
  reader.get<RunRow>('SELECT * FROM runs WHERE id = ?', id);

export const liveRunOf = (reader: Reader, agentId: string) =>
  reader.get<RunRow>('SELECT * FROM runs WHERE agentId = ? AND endedAt IS NULL', agentId);

export const liveRuns = (reader: Reader) =>
  reader.all<RunRow>('SELECT * FROM runs INDEXED BY one_live_run_per_agent WHERE endedAt IS NULL');

export function processOf({ pid, processStart }: RunRow): ProcessRef | undefined {
  return pid === null || processStart === null ? undefined : { pid, start: processStart };
}

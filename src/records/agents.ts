import type { AgentState } from '../protocol/agents';
import { MusterError } from '../protocol/errors';
import type { Reader, Transaction } from '../storage/transaction';
import { isInside } from './folders';

export type Flag = 0 | 1;

export type AgentRow = {
  seq: number;
  id: string;
  request: string;
  name: string;
  profile: string;
  state: AgentState;
  acceptsPrompts: Flag;
  queueHeld: Flag;
  unread: Flag;
  /** A deletion is shutting its CLI down, so no new work may be claimed. */
  fenced: Flag;
  codingProfile: string | null;
  codingInstructions: string;
  home: string;
  project: string;
  /** The folder that the user chose. With a worktree, `cwd` is the same folder inside it. */
  baseCwd: string;
  cwd: string;
  worktreeId: string | null;
  worktreeGone: Flag;
  /** It was to have a worktree, which has not been made. */
  awaitsWorktree: Flag;
  /** JSON: the branch and base that were asked for, by which a creation that was cut short is finished. */
  worktreePlan: string | null;
  /** It was closed, and its worktree has yet to be removed if that is safe. */
  tidying: 'due' | 'removing' | null;
  lastTurnInWorktree: string | null;
  sessionId: string | null;
  sessionProvider: string | null;
  sessionSpoken: Flag;
  transcript: string | null;
  lastTurnId: string | null;
  inputTokens: number;
  outputTokens: number;
  cost: number | null;
  createdAt: string;
  closedAt: string | null;
  closedOrder: number | null;
};

export function findAgent(reader: Reader, id: string): AgentRow | undefined {
  return reader.get<AgentRow>('SELECT * FROM agents WHERE id = ?', id);
}

export const isDeleted = (reader: Reader, id: string) =>
  reader.get('SELECT 1 FROM tombstones WHERE id = ?', id) !== undefined;

/** A deleted agent is simply not found by a read, while a write is told that it was deleted. */
export function getAgent(source: Reader | Transaction, id: string): AgentRow {
  const agent = findAgent(source, id);
  if (agent) return agent;
  throw 'run' in source && isDeleted(source, id)
    ? new MusterError('deleted', 'agent.deleted')
    : new MusterError('not-found', 'agent.notFound');
}

/** For a write that reads before its transaction. */
export function getAgentToChange(reader: Reader, id: string): AgentRow {
  if (isDeleted(reader, id)) throw new MusterError('deleted', 'agent.deleted');
  return getAgent(reader, id);
}

export function getUnfencedAgent(tx: Transaction, id: string): AgentRow {
  const agent = getAgent(tx, id);
  if (agent.fenced) throw new MusterError('conflict', 'agent.beingDeleted', { name: agent.name });
  return agent;
}

/** Whether an agent, archived or not, was started in this folder, and could not be reopened without it. */
export const isBaseOfAgent = (reader: Reader, folder: string) =>
  reader.get(`SELECT 1 FROM agents WHERE ${isInside('baseCwd', '?1')}`, folder) !== undefined;

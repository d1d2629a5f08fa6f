import type { AgentState } from '../protocol/agents';
import { MusterError } from '../protocol/errors';
import type { Reader } from '../storage/transaction';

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
  home: string;
  project: string;
  /** The folder that the user chose. With a worktree, `cwd` is the same folder inside it. */
  baseCwd: string;
  cwd: string;
  worktreeId: string | null;
  worktreeGone: Flag;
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

export function getAgent(reader: Reader, id: string): AgentRow {
  const agent = findAgent(reader, id);
  if (!agent) throw new MusterError('not-found', 'agent.notFound');
  return agent;
}

import { sep } from 'node:path';
import type { Page, Paging } from '../protocol/action';
import type { Agent, AgentState } from '../protocol/agents';
import type { Turn } from '../protocol/turns';
import { findProvider } from '../providers';
import { type AgentRow, getAgent } from '../records/agents';
import { isInside } from '../records/folders';
import { liveRunOf } from '../records/runs';
import { findTurn, presentTurn } from '../records/turns';
import { fold } from '../records/words';
import { toPage } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';
import { findWorktree } from '../worktrees/records';

const EXCERPT = 400;

/** The projects to keep to; none means all. */
export type Projects = string[];

export const IN_PROJECTS = `(?1 = '[]' OR EXISTS (
  SELECT 1 FROM json_each(?1) WHERE ${isInside('project', 'value')}))`;

export const inProjects = (projects: Projects, project: string) =>
  projects.length === 0 || projects.some((each) => project === each || project.startsWith(each + sep));

export function presentAgent(reader: Reader, agent: AgentRow): Agent {
  const { id, name, profile, state, cwd, project, home, sessionId, createdAt, closedAt } = agent;
  const run = state === 'active' ? liveRunOf(reader, id) : undefined;
  const worktree = findWorktree(reader, agent.worktreeId);
  const queue = reader.get<{ count: number }>(
    "SELECT count(*) AS count FROM turns WHERE agentId = ? AND state = 'queued' AND consentId IS NULL",
    id,
  );

  return {
    id,
    name,
    profile,
    state,
    project,
    home,
    sessionId,
    createdAt,
    closedAt,
    status: state === 'active' ? (run?.status ?? 'starting') : 'stopped',
    statusDetail: run?.detail ?? null,
    pid: run?.pid ?? null,
    cwd: worktree?.removedAt ? agent.baseCwd : cwd,
    worktree: worktree && !worktree.removedAt ? { path: worktree.path, branch: worktree.branch } : null,
    worktreeGone: agent.worktreeGone === 1,
    queueHeld: agent.queueHeld === 1,
    acceptsPrompts: agent.acceptsPrompts === 1,
    unread: agent.unread === 1,
    queued: queue?.count ?? 0,
    usage: { input: agent.inputTokens, output: agent.outputTokens, cost: agent.cost },
    coding: { profile: agent.codingProfile, instructions: agent.codingInstructions },
    canSteer: findProvider(run?.provider ?? null)?.abilities.steer ?? false,
    lastTurn: lastTurnOf(reader, agent),
  };
}

function lastTurnOf(reader: Reader, { lastTurnId }: AgentRow): Turn | null {
  const turn = findTurn(reader, lastTurnId);
  if (!turn) return null;
  const excerpt = (text: string | null) => text?.slice(0, EXCERPT) ?? null;
  return {
    ...presentTurn(turn),
    text: turn.text.slice(0, EXCERPT),
    reply: excerpt(turn.reply),
    error: excerpt(turn.error),
  };
}

export const readAgent = (reader: Reader, id: string) => presentAgent(reader, getAgent(reader, id));

/** The agents that are not archived, in the order in which they were made. */
export function rosterRows(reader: Reader, projects: Projects): AgentRow[] {
  return reader.all<AgentRow>(
    `SELECT * FROM agents INDEXED BY agents_by_state
     WHERE state IN ('active', 'restorable') AND ${IN_PROJECTS} ORDER BY seq`,
    JSON.stringify(projects),
  );
}

export function listAgents(
  reader: Reader,
  projects: Projects,
  { state, query, limit, cursor }: { state?: AgentState | undefined; query?: string | undefined } & Paging,
): Page<Agent> {
  const archive = state === 'archived';
  const range = archive
    ? 'closedOrder < ?1 ORDER BY closedOrder DESC'
    : `seq > ?1 ${state ? 'AND state = ?2' : ''} ORDER BY seq`;

  const words = fold(query ?? '')
    .split(/\s+/)
    .filter(Boolean);
  // Spelt out, these are several times quicker than `json_each` over an archive with few matches.
  const inScope = projects.map((_, at) => isInside('project', `?${at + 4}`)).join(' OR ') || 'TRUE';
  const matches = words.map((_, at) => `AND instr(searchText, ?${projects.length + at + 4})`).join(' ');

  const rows = reader.all<AgentRow>(
    `SELECT * FROM agents ${archive ? 'INDEXED BY archive' : ''} WHERE (${inScope}) ${matches} AND ${range} LIMIT ?3`,
    Number(cursor ?? (archive ? Number.MAX_SAFE_INTEGER : 0)),
    state ?? null,
    limit + 1,
    ...projects,
    ...words,
  );
  return toPage(
    rows,
    limit,
    (row) => (archive ? (row.closedOrder ?? 0) : row.seq),
    (row) => presentAgent(reader, row),
  );
}

/** Brings what search sees in step with the agent's name, folder and branch. */
export function indexAgent(tx: Transaction, id: string): void {
  const { name, baseCwd, worktreeId } = getAgent(tx, id);
  const branch = findWorktree(tx, worktreeId)?.branch.replace(/^muster\//, '') ?? '';
  const folder = baseCwd.split(sep).slice(-2).join(sep);
  tx.update('agents', id, { searchText: fold([name, folder, branch].join('\n')) });
}

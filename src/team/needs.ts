import { inProjects, type Projects, presentAgent, rosterRows } from '../agents/roster';
import type { Agent } from '../protocol/agents';
import type { Need } from '../protocol/team';
import { type AgentRow, findAgent, getAgent } from '../records/agents';
import type { JobRow } from '../records/jobs';
import { taskJobOwner } from '../records/tasks';
import { findTurn } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { listApprovals } from '../work/approvals';
import { sendTurn } from '../work/turns';
import { findWorktree } from '../worktrees/records';
import { type ConsentRow, turnsAwaiting } from './consents';

const EXCERPT = 400;
const MOST_OF_A_KIND = 200;

/** Everything that needs the user, with what holds an agent up first. */
export function findNeeds(reader: Reader, projects: Projects): Need[] {
  const roster = rosterRows(reader, projects).map((row) => presentAgent(reader, row));
  const about = (id: string, agentId: string | null, jobId: string | null = null) => {
    const agent = agentId === null ? taskJobOwner(reader, jobId) : findAgent(reader, agentId);
    return agent && !inProjects(projects, agent.project)
      ? undefined
      : { id, agentId, agentName: agent?.name ?? '' };
  };

  const approvals = listApprovals(reader, { limit: MOST_OF_A_KIND }).items.flatMap((approval): Need[] => {
    const subject = about(approval.id, approval.agentId, approval.jobId);
    return subject ? [{ kind: 'approval', ...subject, approval }] : [];
  });

  const waiting = roster
    .filter(
      ({ id, status }) =>
        status === 'waiting' &&
        !approvals.some((need) => need.kind === 'approval' && need.agentId === id && !need.approval.jobId),
    )
    .map((agent): Need => ({ kind: 'waiting', ...subjectOf(agent), detail: agent.statusDetail }));

  const consents = reader
    .all<ConsentRow>('SELECT * FROM consents WHERE allow IS NULL')
    .flatMap((consent): Need[] => {
      const [subject, [turn]] = [about(consent.id, consent.fromId), turnsAwaiting(reader, consent.id)];
      if (!subject || !turn) return [];
      const colleague = getAgent(reader, consent.toId).name;
      return [
        {
          kind: 'consent',
          ...subject,
          colleague,
          profiles: consent.profiles,
          text: turn.text.slice(0, EXCERPT),
        },
      ];
    });

  const jobs = reader
    .all<JobRow & { state: 'review' | 'failed' | 'uncertain' }>(
      "SELECT * FROM jobs WHERE state IN ('review', 'failed', 'uncertain') AND +agentId IS NOT NULL LIMIT ?",
      MOST_OF_A_KIND,
    )
    .flatMap(({ id, agentId, state, prompt }): Need[] => {
      const subject = about(id, agentId);
      return subject ? [{ kind: 'job', ...subject, state, text: prompt.slice(0, EXCERPT) }] : [];
    });

  const notifications = reader
    .all<{ id: string; agentId: string; kind: 'notification' | 'chain'; text: string }>(
      'SELECT * FROM notifications WHERE dismissed = 0 ORDER BY seq DESC LIMIT ?',
      MOST_OF_A_KIND,
    )
    .flatMap(({ id, agentId, kind, text }): Need[] => {
      const subject = about(id, agentId);
      return subject ? [{ kind, ...subject, text }] : [];
    });

  const idle = roster.flatMap((agent) => idleNeed(reader, agent) ?? []);
  const [answers, stuck] = [true, false].map((wanted) =>
    idle.filter(({ kind }) => (kind === 'answer') === wanted),
  );
  return [
    ...approvals,
    ...waiting,
    ...consents,
    ...(stuck ?? []),
    ...jobs,
    ...notifications,
    ...(answers ?? []),
  ];
}

const subjectOf = ({ id, name, lastTurn }: Agent) => ({
  id: `${id} ${lastTurn?.id}`,
  agentId: id,
  agentName: name,
});

function idleNeed(reader: Reader, agent: Agent): Need | undefined {
  const { status, lastTurn, queueHeld, queued, unread } = agent;
  if (status !== 'idle') return undefined;

  const row = getAgent(reader, agent.id);
  const setup = findWorktree(reader, row.worktreeId)?.setup;
  if (setup === 'asking' || setup === 'failed')
    return { kind: 'setup', ...subjectOf(agent), failed: setup === 'failed' };

  const stoppedShort = whyStoppedShort(reader, row);
  if (stoppedShort)
    return { kind: stoppedShort, ...subjectOf(agent), text: lastTurn?.error ?? lastTurn?.text ?? '', queued };
  if (queueHeld && queued > 0) return { kind: 'held', ...subjectOf(agent), queued };
  return unread ? { kind: 'answer', ...subjectOf(agent), text: lastTurn?.reply ?? '' } : undefined;
}

/** The user's own Escape or stop is not among these: they meant it. */
function whyStoppedShort(
  reader: Reader,
  { queueHeld, lastTurnId, worktreeGone, lastTurnInWorktree }: AgentRow,
) {
  const turn = findTurn(reader, lastTurnId);
  // "Continue all" must not carry a worktree's work on in the user's own checkout.
  if (!queueHeld || !turn || (worktreeGone && lastTurnId === lastTurnInWorktree)) return undefined;
  return turn.state === 'failed' ? 'failure' : turn.cutOff ? 'cutOff' : undefined;
}

/** Prompts those of the agents that are still stopped short, by a failure or the end of their process. */
export function continueAgents(tx: Transaction, ids: string[]): string[] {
  return ids.filter((agentId) => {
    const agent = findAgent(tx, agentId);
    if (!agent || !whyStoppedShort(tx, agent)) return false;
    sendTurn(tx, { agentId, text: 'Continue where you left off.' });
    return true;
  });
}

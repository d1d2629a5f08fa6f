import { realpath } from 'node:fs/promises';
import { sep } from 'node:path';
import { workspaceFolder } from '../agents/home';
import type { Lifecycle } from '../agents/host';
import type { AgentRow } from '../records/agents';
import { isInside } from '../records/folders';
import { liveJobs } from '../records/jobs';
import { liveRunOf } from '../records/runs';
import type { Reader } from '../storage/transaction';
import { probeWorktree } from '../worktrees/probe';
import { findWorktree, type Worktree } from '../worktrees/records';
import { findRepository, rootOf } from '../worktrees/repository';
import { type Checkout, checkoutAt, shadowIn } from '../worktrees/snapshot';

/** The checkout that an agent works in: its own worktree, or one that it shares. */
export type Place = Checkout & { worktreeId: string | null };

export const placeAt = (worktree: Worktree): Place => ({ ...checkoutAt(worktree), worktreeId: worktree.id });

/** Nothing for an agent outside any repository, or whose worktree is gone. */
export async function placeOf(life: Lifecycle, agent: AgentRow): Promise<Place | undefined> {
  const worktree = findWorktree(life.store.read, agent.worktreeId);
  if (worktree) return (await probeWorktree(worktree)) ? placeAt(worktree) : undefined;

  // A home folder may be a repository, but that is not this agent's project.
  if (agent.cwd === workspaceFolder(agent.home)) return undefined;
  const folder = await realpath(agent.cwd).catch(() => undefined);
  const repository = folder && (await findRepository(folder).catch(() => undefined));
  if (!folder || !repository) return undefined;
  const root = rootOf(folder, repository);
  return {
    root,
    commonDir: repository.commonDir,
    worktreeId: null,
    shadow: shadowIn(life.host.home(), root),
  };
}

/** The agents that are not archived, and work in this folder. */
export const agentsIn = (reader: Reader, root: string) =>
  reader.all<AgentRow>(
    `SELECT * FROM agents WHERE state IN ('active', 'restorable') AND ${isInside('cwd', '?1')}`,
    root,
  );

/** The processes that run in this folder. */
export function usersOf(reader: Reader, root: string) {
  const agents = agentsIn(reader, root).filter(
    ({ id, state }) => state === 'active' || liveRunOf(reader, id),
  );
  const jobs = liveJobs(reader).filter(({ cwd }) => (cwd + sep).startsWith(root + sep));
  return [
    ...agents.map(({ id, name }) => ({ kind: 'process', id, label: name })),
    ...jobs.map(({ id, prompt }) => ({ kind: 'job', id, label: prompt.slice(0, 80) })),
  ];
}

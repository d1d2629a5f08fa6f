import { mkdir } from 'node:fs/promises';
import { describeFailure } from '../locale/translator';
import { type AgentRow, findAgent } from '../records/agents';
import { liveRunOf } from '../records/runs';
import type { Reader } from '../storage/transaction';
import type { Start } from '../worktrees/create';
import { resolveCommit } from '../worktrees/git';
import { findRepository } from '../worktrees/repository';
import { discardUnfinished, unfinishedWorktrees } from '../worktrees/unfinished';
import { endRun, reconcile } from './close';
import { giveWorktree } from './create';
import { workspaceFolder } from './home';
import type { Lifecycle } from './host';
import { tidyWorktree } from './tidy';

// A step that is unfinished while its agent's lock is free was left by a window that died.

/** The ids of the agents, in any state, whose worktree is being made or removed. */
export const UNFINISHED = `SELECT id FROM agents INDEXED BY untidied_agents WHERE tidying IS NOT NULL
  UNION SELECT madeFor FROM worktrees INDEXED BY unfinished_worktrees CROSS JOIN agents ON agents.id = madeFor
  WHERE madeFor IS NOT NULL`;

/** Whether an agent whose process lives is in the middle of being moved into a worktree. */
export const isHalfDone = (reader: Reader, id: string) =>
  unfinishedWorktrees(reader, id).length > 0 || runsOutsideWorktree(reader, id);

const runsOutsideWorktree = (reader: Reader, id: string) => liveRunOf(reader, id)?.misplaced === 1;

/** Finishes or takes back whatever step of this agent's life was cut short. The caller holds its lock. */
export async function repairAgent(life: Lifecycle, id: string): Promise<void> {
  const { store } = life;
  const agent = findAgent(store.read, id);
  if (!agent) return;

  await keepBase(life, agent);
  await clearHalfDone(life, id);
  await finishCreation(life, id);
  // Its next prompt would run in the user's checkout, while its card shows a worktree.
  if (runsOutsideWorktree(store.read, id)) await endRun(life, id, 'abort');
  await reconcile(life, id);
}

/** Leaves no half-made or half-removed worktree of this agent's. */
export async function clearHalfDone(life: Lifecycle, id: string): Promise<void> {
  await discardUnfinished(life.store, id).catch(life.host.log.error);
  await tidyWorktree(life, id);
}

/** By now the user may have another branch checked out than the one that the agent was to start from. */
async function keepBase({ store }: Lifecycle, { id, worktreePlan }: AgentRow): Promise<void> {
  const [begun] = unfinishedWorktrees(store.read, id);
  if (!worktreePlan || !begun || !(await resolveCommit(begun.commonDir, begun.base).catch(() => {}))) return;
  const plan = JSON.stringify({ base: begun.base, ...JSON.parse(worktreePlan) });
  await store.write((tx) => tx.update('agents', id, { worktreePlan: plan }));
}

/** Gives the agent the place that it was to have. Its CLI is left for the user to start. */
async function finishCreation(life: Lifecycle, id: string): Promise<void> {
  const { store, host, t } = life;
  const agent = findAgent(store.read, id);
  if (agent?.sessionProvider === null && agent.baseCwd === workspaceFolder(agent.home))
    await mkdir(agent.baseCwd, { recursive: true, mode: 0o700 }).catch(host.log.error);
  if (!agent?.awaitsWorktree || !agent.worktreePlan) return;

  const { branch, ...start }: Start & { branch?: string } = JSON.parse(agent.worktreePlan);
  try {
    const repository = await findRepository(agent.baseCwd);
    if (repository) await giveWorktree(life, agent, repository, branch, start);
  } catch (error) {
    // It comes back as one whose worktree is gone: with its queue held, and the offer of a new one.
    host.log.info(`${agent.name}: its worktree could not be made: ${describeFailure(t, error).message}`);
  }
  await store.write((tx) => tx.update('agents', id, { worktreePlan: null }));
}

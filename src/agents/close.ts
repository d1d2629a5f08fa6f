import { endFamily } from '../processes/family';
import { isAlive } from '../processes/table';
import { MusterError } from '../protocol/errors';
import { findProvider } from '../providers';
import { findAgent, getAgent } from '../records/agents';
import { now } from '../records/requests';
import { findRun, liveRunOf, processOf, type RunRow } from '../records/runs';
import type { Transaction } from '../storage/transaction';
import { endApprovals } from '../work/approvals';
import { failQueuedDelegations, interruptOpenTurns } from '../work/settle';
import { keepTranscript } from './home';
import type { Lifecycle } from './host';
import { awaitLateTerminal, closeTerminal } from './terminal';
import { tidyWorktree } from './tidy';

// Each function here runs under the agent's lock.

/** After a `restart` the agent stays active, as its next run is about to start. */
type Ending = 'close' | 'abort' | 'restart';

/** Ends the agent's run, if it has one, once the OS shows none of its processes. */
export async function endRun(life: Lifecycle, agentId: string, ending: Ending): Promise<void> {
  const { store, host } = life;
  const run = liveRunOf(store.read, agentId);
  if (!run) return;

  // The mark stops deliveries, and lets any window finish the step if this one dies.
  await store.write((tx) => tx.update('runs', run.id, { ending: ending === 'close' ? 'close' : 'abort' }));
  await endProcesses(life, run);
  await keepTranscript(getAgent(store.read, agentId)).catch(host.log.error);
  await store.write((tx) => recordEnd(tx, run, ending));
}

export async function endProcesses(life: Lifecycle, run: RunRow): Promise<void> {
  await awaitLateTerminal(life, run);
  const gone = await endFamily({ id: run.id, root: processOf(run) }, () => closeTerminal(life, run));
  const blockers = [{ kind: 'process', id: run.id, label: String(run.pid) }];
  if (!gone) throw new MusterError('blocked', 'agent.willNotEnd', {}, { blockers });
}

export function recordEnd(tx: Transaction, { id, agentId }: RunRow, ending: Ending): void {
  tx.update('runs', id, { status: 'stopped', detail: null, tokenHash: null, endedAt: now() });
  // A fence lasts only as long as the run that its deletion is ending.
  tx.update('agents', agentId, { fenced: false });
  interruptOpenTurns(tx, agentId);
  endApprovals(tx, id);
  if (ending === 'close') archive(tx, agentId);
  if (ending === 'abort') markRestorable(tx, agentId);
}

export async function closeAgent(life: Lifecycle, id: string): Promise<void> {
  const { store, host } = life;
  const agent = getAgent(store.read, id);

  await endRun(life, id, 'close');
  if (agent.state === 'archived') return;

  await store.write((tx) => archive(tx, id));
  host.log.info(`${agent.name}: closed`);
  await tidyWorktree(life, id);
}

/** Brings the record in line with the OS, after an exit or a step that its window did not finish. */
export async function reconcile(life: Lifecycle, id: string): Promise<void> {
  const { store, host } = life;
  const agent = findAgent(store.read, id);
  const run = liveRunOf(store.read, id);
  if (!agent) return;
  if (!run) return agent.state === 'active' ? store.write((tx) => markRestorable(tx, id)) : undefined;

  const root = processOf(run);
  const wanted = agent.state === 'active' && (run.ending === null || run.ending === 'goodbye');
  if (wanted && root && (await isAlive(root))) return;

  if (wanted) await findProvider(run.provider)?.awaitLastReport?.(JSON.parse(run.link));
  await store.refresh();
  const ending = findRun(store.read, run.id)?.ending;
  if (ending === 'goodbye' || ending === 'close') return closeAgent(life, id);

  host.log.info(`${agent.name}: process ${run.pid} ended unasked`);
  await endRun(life, id, 'abort');
}

function archive(tx: Transaction, id: string): void {
  const changed = tx.run(
    `UPDATE agents SET state = 'archived', unread = 0, closedAt = ?, tidying = iif(worktreeId IS NULL, NULL, 'due'),
       closedOrder = (SELECT coalesce(max(closedOrder), 0) + 1 FROM agents)
     WHERE id = ? AND state <> 'archived'`,
    now(),
    id,
  );
  if (changed) failQueuedDelegations(tx, id);
}

function markRestorable(tx: Transaction, id: string): void {
  const changed = tx.run("UPDATE agents SET state = 'restorable' WHERE id = ? AND state = 'active'", id);
  if (changed) failQueuedDelegations(tx, id);
}

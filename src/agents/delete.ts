import { MusterError } from '../protocol/errors';
import { getAgent, isDeleted } from '../records/agents';
import { now } from '../records/requests';
import { liveRunOf } from '../records/runs';
import type { Transaction } from '../storage/transaction';
import { endProcesses, reconcile, recordEnd } from './close';
import { findBlockers } from './deletion-plan';
import type { Lifecycle } from './host';
import { withAgentLock } from './lock';
import { clearHalfDone } from './repair';

export type DeleteRequest = { id: string; name: string };

/** Deletes an agent for good. Deleting it again succeeds. */
export async function deleteAgent(life: Lifecycle, request: DeleteRequest): Promise<void> {
  const { store } = life;
  const { id } = request;
  if (isDeleted(store.read, id)) return;

  await withAgentLock(store, getAgent(store.read, id).id, async () => {
    if (isDeleted(store.read, id)) return;
    await clearHalfDone(life, id);
    await reconcile(life, id);

    const run = await store.write((tx) => {
      const live = liveRunOf(tx, id);
      if (!live) return removeAgent(tx, request);

      // The fence keeps new work from being claimed while the CLI is shut down.
      checkDeletable(tx, request);
      tx.update('agents', id, { fenced: true });
      tx.update('runs', live.id, { ending: 'abort' });
      return live;
    });
    if (!run) return;

    try {
      await endProcesses(life, run);
      await store.write((tx) => removeAgent(tx, request));
    } catch (error) {
      const stillRuns = error instanceof MusterError && error.key === 'agent.willNotEnd';
      await store.write((tx) => {
        tx.update('agents', id, { fenced: false });
        if (stillRuns) tx.update('runs', run.id, { ending: null });
        else recordEnd(tx, run, 'abort');
      });
      throw error;
    }
  });
}

function checkDeletable(tx: Transaction, { id, name }: DeleteRequest): void {
  const agent = getAgent(tx, id);
  if (agent.name !== name) throw new MusterError('conflict', 'agent.renamed', { name: agent.name });

  const blockers = findBlockers(tx, id);
  if (blockers.length > 0) throw new MusterError('blocked', 'agent.blocked', { name }, { blockers });
}

/** Trusts nothing read before. All that the agent owns, queued work included, goes with its row. */
function removeAgent(tx: Transaction, request: DeleteRequest): undefined {
  checkDeletable(tx, request);
  tx.run('DELETE FROM agents WHERE id = ?', request.id);
  tx.insert('tombstones', { id: request.id, deletedAt: now() });
}

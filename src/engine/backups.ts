import { carryAgentsOver } from '../agents/carry-over';
import { endRun } from '../agents/close';
import type { Lifecycle } from '../agents/host';
import { withAgentLock } from '../agents/lock';
import { carryJobsOver } from '../jobs/carry-over';
import { MusterError } from '../protocol/errors';
import { liveJobs } from '../records/jobs';
import { liveRuns } from '../records/runs';
import type { Backup } from '../storage/backups';
import { describeHealth } from '../storage/health';
import type { Reader, Transaction } from '../storage/transaction';
import { carryTasksOver } from '../tasks/carry-over';
import { carryWorktreesOver } from '../worktrees/carry-over';
import { createDeletionNotes, type Tombstone } from './deletion-notes';

const total = (reader: Reader, table: string) =>
  reader.get<{ count: number }>(`SELECT count(*) AS count FROM ${table}`)?.count ?? 0;

export const countAgentsAndTasks = (reader: Reader) => total(reader, 'agents') + total(reader, 'tasks');

/** What going back to a backup means for agents, jobs and tasks. */
export function createBackups(life: Lifecycle) {
  const { store, t } = life;
  const { backups } = store;
  const deletions = createDeletionNotes(life);

  async function restore(backup: Backup): Promise<{ replaced: Backup; stayDeleted: number }> {
    // Nobody is stopped for a restore that cannot happen.
    await store.checkBackup(backup);
    await store.refresh();
    requireNoJobs(store.read);
    await Promise.all(
      liveRuns(store.read).map(({ agentId }) =>
        withAgentLock(store, agentId, () => endRun(life, agentId, 'abort')),
      ),
    );

    let stayDeleted = 0;
    const replaced = await store.restore(backup, (tx, current) => {
      requireNoJobs(current);
      if (liveRuns(current).length > 0) throw new MusterError('conflict', 'backup.agentStarted');
      stayDeleted = deleteAgain(tx, deletions.all(current));
      carryWorktreesOver(tx, current);
      carryAgentsOver(tx, current);
      carryTasksOver(tx, current, t);
      carryJobsOver(tx, current);
      holdQueues(tx);
      keepPort(tx, current);
      discardLaterRows(tx, current);
    });
    return { replaced, stayDeleted };
  }

  return {
    duty: { sync: deletions.sync },
    api: {
      restore,
      list: () => backups.list(),
      /** The backup to offer after damage or a reinstall, until it is declined or one is restored. */
      offered: () => backups.offered(),
      decline: () => backups.endOffer(),
      runningAgents: () => liveRuns(store.read).length,
      health: () => describeHealth(store),
    },
  };
}

/** A job that is stopped cannot be resumed, so that is left to the user. */
function requireNoJobs(reader: Reader): void {
  const count = liveJobs(reader).length;
  if (count > 0) throw new MusterError('blocked', 'backup.jobsRunning', { count });
}

function deleteAgain(tx: Transaction, tombstones: Tombstone[]): number {
  let count = 0;
  for (const { id, deletedAt } of tombstones) {
    count += tx.run('DELETE FROM agents WHERE id = ?', id);
    tx.run('INSERT OR IGNORE INTO tombstones VALUES (?, ?)', id, deletedAt);
  }
  return count;
}

/** What was waiting then may have been done since, so nothing starts by itself. */
function holdQueues(tx: Transaction): void {
  tx.run(
    `UPDATE agents SET queueHeld = 1 WHERE id IN (
       SELECT agentId FROM turns WHERE endedAt IS NULL UNION SELECT agentId FROM automations
       UNION SELECT agentId FROM jobs WHERE state IN ('starting', 'running', 'blocked'))`,
  );
}

function keepPort(tx: Transaction, current: Reader): void {
  for (const { port } of current.all<{ port: number }>('SELECT port FROM gateway'))
    tx.run("INSERT OR REPLACE INTO gateway VALUES ('gateway', ?)", port);
}

function discardLaterRows(tx: Transaction, current: Reader): void {
  for (const { file } of current.all<{ file: string }>('SELECT file FROM datasets')) {
    tx.run(
      'INSERT OR IGNORE INTO discarded_rows SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM datasets WHERE file = ?1)',
      file,
    );
  }
}

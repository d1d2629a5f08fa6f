import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { endRun } from '../agents/close';
import type { Lifecycle } from '../agents/host';
import { withAgentLock } from '../agents/lock';
import { moveJob } from '../jobs/states';
import { MusterError, reasonOf } from '../protocol/errors';
import { type JobRow, liveJobs } from '../records/jobs';
import { now } from '../records/requests';
import { liveRuns } from '../records/runs';
import type { Backup } from '../storage/backups';
import { syncDirectory, writeSynced } from '../storage/durable';
import { describeHealth } from '../storage/health';
import type { Fields, Reader, Transaction } from '../storage/transaction';
import { haltTask } from '../tasks/states';

type Tombstone = { id: string; deletedAt: string };

const total = (reader: Reader, table: string) =>
  reader.get<{ count: number }>(`SELECT count(*) AS count FROM ${table}`)?.count ?? 0;

export const countAgentsAndTasks = (reader: Reader) => total(reader, 'agents') + total(reader, 'tasks');

/** What going back to a backup means for agents, jobs and tasks. */
export function createBackups(life: Lifecycle) {
  const { store, host } = life;
  const { backups } = store;

  // Deletions are noted beside the backups too, as they must outlast the store that recorded them.
  const deleted = join(backups.folder, 'deleted');
  const notedIds = () => (existsSync(deleted) ? readdirSync(deleted) : []);
  let noted = 0;

  function noteDeletions(): void {
    const count = total(store.read, 'tombstones');
    if (count === noted) return;
    noted = count;
    try {
      mkdirSync(deleted, { recursive: true, mode: 0o700 });
      const known = new Set(notedIds());
      for (const { id, deletedAt } of store.read.all<Tombstone>('SELECT * FROM tombstones'))
        if (!known.has(id)) writeSynced(join(deleted, id), deletedAt);
      syncDirectory(deleted);
    } catch (error) {
      host.log.error(
        new MusterError('storage-failed', 'backup.deletionNotNoted', { reason: reasonOf(error) }),
      );
    }
  }

  const deletions = (current: Reader): Tombstone[] => [
    ...current.all<Tombstone>('SELECT * FROM tombstones'),
    ...notedIds()
      .filter((id) => !id.startsWith('.'))
      .map((id) => ({ id, deletedAt: readFileSync(join(deleted, id), 'utf8') || now() })),
  ];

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
      stayDeleted = deleteAgain(tx, deletions(current));
      holdWork(tx);
      keepPresent(tx, current);
    });
    return { replaced, stayDeleted };
  }

  return {
    duty: { sync: noteDeletions },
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
function holdWork(tx: Transaction): void {
  // A supervisor ends each of these, also if it outlived an erased store, and leaves its agent restorable.
  tx.run("UPDATE runs SET ending = 'abort' WHERE endedAt IS NULL AND ending IS NULL");
  for (const { id } of tx.all<{ id: string }>("SELECT id FROM tasks WHERE state = 'running'"))
    haltTask(tx, id, { state: 'paused' });
  for (const job of tx.all<JobRow>("SELECT * FROM jobs WHERE state = 'queued' AND NOT stopRequested"))
    moveJob(tx, job, 'uncertain');
  tx.run('UPDATE job_entries SET pending = 0 WHERE pending = 1');
  tx.run(
    `UPDATE agents SET queueHeld = 1 WHERE id IN (
       SELECT agentId FROM turns WHERE endedAt IS NULL UNION SELECT agentId FROM automations
       UNION SELECT agentId FROM jobs WHERE state IN ('starting', 'running', 'blocked'))`,
  );
}

/** These describe the machine as it is now. A spare of that time may since have become someone's worktree. */
function keepPresent(tx: Transaction, current: Reader): void {
  tx.run('DELETE FROM spares');
  for (const spare of current.all<Fields>('SELECT * FROM spares')) tx.insert('spares', spare);
  for (const { port } of current.all<{ port: number }>('SELECT port FROM gateway'))
    tx.run("INSERT OR REPLACE INTO gateway VALUES ('gateway', ?)", port);

  for (const { file } of current.all<{ file: string }>('SELECT file FROM datasets')) {
    tx.run(
      'INSERT OR IGNORE INTO discarded_rows SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM datasets WHERE file = ?1)',
      file,
    );
  }
}

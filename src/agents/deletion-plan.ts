import { existsSync } from 'node:fs';
import type { Blocker, DeletionPlan } from '../protocol/belongings';
import { getAgent } from '../records/agents';
import { liveRunOf } from '../records/runs';
import { openTurns } from '../records/turns';
import type { Reader } from '../storage/transaction';
import { filesFolder, workspaceFolder } from './home';

const LABEL = 80;

/** The live work that stands in the way of a deletion. */
export function findBlockers(reader: Reader, id: string): Blocker[] {
  const turns = openTurns(reader, id).map(
    (turn): Blocker => ({ kind: 'turn', id: turn.id, label: turn.text.slice(0, LABEL) }),
  );

  // Only a CLI that says it is idle is known not to be busy.
  const run = liveRunOf(reader, id);
  const process: Blocker[] =
    run && run.status !== 'idle' && turns.length === 0
      ? [{ kind: 'process', id: run.id, label: String(run.pid) }]
      : [];

  const jobs = reader.all<Blocker>(
    `SELECT 'job' AS kind, id, substr(prompt, 1, ?2) AS label FROM jobs INDEXED BY jobs_by_agent
     WHERE agentId = ?1 AND launches > 0 AND state NOT IN ('completed', 'cancelled') ORDER BY seq`,
    id,
    LABEL,
  );
  const delegations = reader.all<Blocker>(
    `SELECT 'delegation' AS kind, delegations.id, substr(text, 1, ?2) AS label
     FROM delegations JOIN turns ON turns.id = turnId
     WHERE (fromId = ?1 OR toId = ?1) AND delegations.state = 'outstanding'`,
    id,
    LABEL,
  );
  return [...turns, ...process, ...jobs, ...delegations];
}

/** The tables whose rows go with an agent. The schema says which, so a new one cannot be left out of the count. */
export function ownedTables(reader: Reader): { name: string; columns: string[] }[] {
  const rows = reader.all<{ name: string; columns: string }>(
    `SELECT tables.name, group_concat(keys."from") AS columns
     FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS keys
     WHERE tables.type = 'table' AND keys."table" = 'agents' AND keys.on_delete = 'CASCADE'
     GROUP BY tables.name ORDER BY min(tables.rowid)`,
  );
  return rows.map(({ name, columns }) => ({ name, columns: columns.split(',') }));
}

export function planDeletion(reader: Reader, id: string): DeletionPlan {
  const { home, worktreeId } = getAgent(reader, id);

  const counts = ownedTables(reader).map(({ name, columns }) => {
    const owned = columns.map((column) => `${column} = ?1`).join(' OR ');
    return [
      name,
      reader.get<{ count: number }>(`SELECT count(*) AS count FROM ${name} WHERE ${owned}`, id)?.count ?? 0,
    ];
  });

  const worktrees = reader.all<{ path: string }>(
    'SELECT path FROM worktrees WHERE id IN (SELECT ?2 UNION SELECT worktreeId FROM jobs WHERE agentId = ?1)',
    id,
    worktreeId,
  );
  const retains = [
    home,
    workspaceFolder(home),
    filesFolder(home),
    ...worktrees.map(({ path }) => path),
  ].filter(existsSync);
  return { removes: Object.fromEntries(counts), retains, blockers: findBlockers(reader, id) };
}

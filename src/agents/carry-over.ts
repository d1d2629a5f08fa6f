import { type AgentRow, findAgent } from '../records/agents';
import { findTurn, type TurnRow } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { findWorktree } from '../worktrees/records';
import { indexAgent } from './roster';

/** Makes a backup's agents fit their files as those are now. The worktrees have been carried over. */
export function carryAgentsOver(tx: Transaction, current: Reader): void {
  // A supervisor ends each of these, also if it outlived an erased store, and leaves its agent restorable.
  tx.run("UPDATE runs SET ending = 'abort' WHERE endedAt IS NULL");
  // The agent may have been reopened in that worktree since.
  tx.run('UPDATE agents SET tidying = NULL WHERE tidying IS NOT NULL');

  giveAwaitedWorktrees(tx, current);
  closeCheckpoints(tx, current);
  closeReflections(tx, current);
  keepRetractions(tx, current);
}

function giveAwaitedWorktrees(tx: Transaction, current: Reader): void {
  for (const { id } of tx.all<AgentRow>('SELECT id FROM agents WHERE awaitsWorktree')) {
    const { worktreeId = null, cwd } = findAgent(current, id) ?? {};
    if (findWorktree(tx, worktreeId)?.removedAt !== null) continue;
    tx.update('agents', id, { worktreeId, cwd, awaitsWorktree: false, worktreePlan: null });
    indexAgent(tx, id);
  }
}

/** A checkpoint taken only now would give such a turn all the work since, for a retraction to reverse. */
function closeCheckpoints(tx: Transaction, current: Reader): void {
  const unfinished = tx.all<TurnRow>(
    `SELECT id FROM turns WHERE state <> 'queued' AND snapshot IS NOT 'after'
     AND (snapshot = 'before' OR endedAt IS NULL OR id IN (SELECT lastTurnId FROM agents))`,
  );
  for (const { id } of unfinished)
    if (findTurn(current, id)?.snapshot !== 'before') tx.update('turns', id, { snapshot: 'after' });
}

/** Likewise, a reflection would be given all that was remembered since. */
function closeReflections(tx: Transaction, current: Reader): void {
  for (const { id } of tx.all<{ id: string }>("SELECT id FROM reflections WHERE state = 'running'")) {
    const outcome = current.get<{ state: string; memoryChanged: number; soulChanged: number }>(
      'SELECT state, memoryChanged, soulChanged FROM reflections WHERE id = ?',
      id,
    );
    tx.update('reflections', id, outcome ?? { state: 'done' });
  }
}

/** Their changes to files stay reversed, so the agent must still be told not to rely on them. */
function keepRetractions(tx: Transaction, current: Reader): void {
  const retracted = current.all<TurnRow>(
    'SELECT id, withdrawnReason, withdrawnAt FROM turns WHERE withdrawnAt IS NOT NULL',
  );
  for (const { id, withdrawnReason, withdrawnAt } of retracted)
    if (findTurn(tx, id)?.state !== 'queued') tx.update('turns', id, { withdrawnReason, withdrawnAt });
}

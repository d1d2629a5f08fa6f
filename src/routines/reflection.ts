import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { memoryPath, readMemory } from '../agents/home';
import { MusterError } from '../protocol/errors';
import type { Cadence, Reflection, ReflectionPlan } from '../protocol/routines';
import { type Flag, getAgent, getUnfencedAgent } from '../records/agents';
import { type OwnedPaging, ownedPage } from '../records/owned-page';
import { now as wallTime } from '../records/requests';
import type { Reader, Transaction } from '../storage/transaction';
import { queueTurn } from '../work/queue';
import { requirePromptable } from '../work/turns';
import { patchOf, withoutPatch } from './memory-patch';
import { isoOf } from './schedule';

const HOUR_MS = 3_600_000;
const PAUSE_MS = { hourly: HOUR_MS, sixHourly: 6 * HOUR_MS, daily: 24 * HOUR_MS };

// These words are for a model, so they are not in the catalogue.
const PROMPT = `Reflect on your work since you last reflected: what went well, what the user corrected, and what you will need again.
Keep lasting facts in your memory (read_memory, then rewrite_memory), and drop what is no longer true. For a lasting change in how you work, use update_soul, with a reason.
Change nothing if there is nothing to learn, and start no other work. Reply with one line on what you changed.`;

type PlanRow = { agentId: string; cadence: keyof typeof PAUSE_MS; dueAt: number };
type ReflectionRow = Pick<Reflection, 'id' | 'state' | 'createdAt'> & {
  seq: number;
  agentId: string;
  memoryChanged: Flag;
  soulChanged: Flag;
};

const fileOf = (home: string, id: string, kind: 'before.md' | 'patch') =>
  join(home, 'reflections', `${id}.${kind}`);
const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

export function readPlan(reader: Reader, agentId: string): ReflectionPlan {
  const plan = reader.get<PlanRow>(
    'SELECT * FROM reflection_plans WHERE agentId = ?',
    getAgent(reader, agentId).id,
  );
  return { cadence: plan?.cadence ?? 'off', notBefore: plan ? isoOf(plan.dueAt) : null };
}

export function setPlan(tx: Transaction, agentId: string, cadence: Cadence, now: number): ReflectionPlan {
  const agent = getUnfencedAgent(tx, agentId);
  if (cadence === 'off') tx.run('DELETE FROM reflection_plans WHERE agentId = ?', agentId);
  else {
    requirePromptable(agent);
    tx.run(
      `INSERT INTO reflection_plans VALUES (?1, ?2, ?3,
         (SELECT coalesce(max(seq), 0) FROM turns WHERE agentId = ?1 AND state = 'completed'))
       ON CONFLICT DO UPDATE SET cadence = ?2, dueAt = ?3 WHERE cadence <> ?2`,
      agentId,
      cadence,
      now + PAUSE_MS[cadence],
    );
  }
  return readPlan(tx, agentId);
}

/** An agent reflects only at rest, so that it delays nothing and the recorded change is the reflection's own. */
const READY = `FROM agents CROSS JOIN reflection_plans AS plans ON agents.id = plans.agentId
  WHERE agents.state = 'active' AND acceptsPrompts AND NOT fenced AND NOT queueHeld
  AND NOT EXISTS (SELECT 1 FROM turns INDEXED BY turns_by_state
    WHERE agentId = agents.id AND state IN ('queued', 'running', 'steering'))
  AND EXISTS (SELECT 1 FROM turns INDEXED BY turns_by_agent
    WHERE agentId = agents.id AND seq > reviewedSeq AND (attempts > 0 OR state <> 'cancelled'))`;

const ENDED = `SELECT reflections.* FROM reflections CROSS JOIN turns ON turns.id = reflections.id
  WHERE reflections.state = 'running' AND endedAt IS NOT NULL`;

export const nextReflectionTime = (reader: Reader) =>
  reader.get(ENDED)
    ? 0
    : reader.get<{ dueAt: number }>(`SELECT dueAt ${READY} ORDER BY dueAt LIMIT 1`)?.dueAt;

/** Records what finished reflections changed, and starts those that are due. */
export function advanceReflections(tx: Transaction, now: number): void {
  for (const reflection of tx.all<ReflectionRow>(ENDED)) recordChange(tx, reflection);

  for (const { agentId, cadence } of tx.all<PlanRow>(`SELECT plans.* ${READY} AND dueAt <= ?`, now)) {
    const { home } = getAgent(tx, agentId);
    const { id, seq } = queueTurn(tx, { agentId, source: 'reflection', text: PROMPT });
    tx.insert('reflections', { id, agentId, state: 'running', createdAt: wallTime() });
    tx.run(
      'UPDATE reflection_plans SET dueAt = ?, reviewedSeq = ? WHERE agentId = ?',
      now + PAUSE_MS[cadence],
      seq,
      agentId,
    );

    const before = fileOf(home, id, 'before.md');
    mkdirSync(dirname(before), { recursive: true, mode: 0o700 });
    writeFileSync(before, readMemory(home));
  }
}

/** The file is compared, because an agent can edit its memory without any tool of Muster's. */
function recordChange(tx: Transaction, { id, agentId, createdAt }: ReflectionRow): void {
  const { home } = getAgent(tx, agentId);
  const [before, after] = [readIfThere(fileOf(home, id, 'before.md')), readMemory(home)];
  const memoryChanged = before !== null && before !== after;
  if (memoryChanged) writeFileSync(fileOf(home, id, 'patch'), patchOf(before, after));
  else rmSync(fileOf(home, id, 'before.md'), { force: true });

  const soulChange = tx.get(
    "SELECT 1 FROM soul_changes WHERE agentId = ? AND author = 'agent' AND createdAt >= ?",
    agentId,
    createdAt,
  );
  tx.update('reflections', id, { state: 'done', memoryChanged, soulChanged: soulChange !== undefined });
}

/** Takes back what a reflection did to the memory, and keeps what was written since. */
export function undoReflection(tx: Transaction, id: string): void {
  const row = tx.get<ReflectionRow>('SELECT * FROM reflections WHERE id = ?', id);
  if (!row) throw new MusterError('not-found', 'reflection.notFound');
  if (row.state === 'undone') return;

  const { home } = getAgent(tx, row.agentId);
  const text = withoutPatch(readMemory(home), readIfThere(fileOf(home, id, 'patch')) ?? '');
  if (text === false)
    throw new MusterError('conflict', 'reflection.cannotUndo', { path: fileOf(home, id, 'before.md') });

  tx.update('reflections', id, { state: 'undone' });
  writeFileSync(memoryPath(home), text);
}

/** Newest first. */
export function listReflections(reader: Reader, paging: OwnedPaging) {
  const { home } = getAgent(reader, paging.agentId);
  const present = ({ id, state, createdAt, memoryChanged, soulChanged }: ReflectionRow): Reflection => ({
    ...{ id, state, createdAt },
    memoryPatch: memoryChanged ? readIfThere(fileOf(home, id, 'patch')) : null,
    soulChanged: soulChanged === 1,
  });
  return ownedPage(reader, 'reflections', { ...paging, newestFirst: true }, present);
}

import type { Lifecycle } from '../agents/host';
import { describeFailure } from '../locale/translator';
import { findAgent } from '../records/agents';
import { liveRunOf, liveRuns } from '../records/runs';
import { findTurn, openTurns, type TurnRow } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { nextTurn } from '../work/orders';
import { changesBetween } from '../worktrees/changes';
import { emptyTree } from '../worktrees/commits';
import { withFolderLock } from '../worktrees/locks';
import { takeSnapshot } from '../worktrees/snapshot';
import {
  checkpointAt,
  insertCheckpoints,
  latestCheckpoint,
  type Occasion,
  pinSnapshot,
  rowFor,
  snapshotOf,
} from './checkpoints';
import { type Place, placeOf } from './places';

/** The turns that want a checkpoint now. */
type Due = { starting: TurnRow[]; ended: TurnRow[] };

function findDue(reader: Reader, agentId: string): Due {
  const run = liveRunOf(reader, agentId);
  const next = run && nextTurn(reader, run);
  // A turn that was typed in the terminal cannot be held back, and may even be over.
  const last = findTurn(reader, findAgent(reader, agentId)?.lastTurnId ?? null);
  const ended = reader.all<TurnRow>(
    `SELECT * FROM turns INDEXED BY turns_between_checkpoints
     WHERE agentId = ? AND snapshot = 'before' AND endedAt IS NOT NULL`,
    agentId,
  );
  return {
    starting: [...openTurns(reader, agentId), ...(next ? [next] : [])].filter(
      ({ snapshot }) => snapshot === null,
    ),
    ended: last?.snapshot === null && last.endedAt !== null ? [...ended, last] : ended,
  };
}

const isAny = ({ starting, ended }: Due) => starting.length + ended.length > 0;

export function agentsDueCheckpoint(reader: Reader) {
  const unfinished = reader.all<{ agentId: string }>(
    "SELECT agentId FROM turns INDEXED BY turns_between_checkpoints WHERE snapshot = 'before'",
  );
  const ids = new Set([...liveRuns(reader), ...unfinished].map(({ agentId }) => agentId));
  return [...ids].map((id) => ({ id, ...findDue(reader, id) })).filter(isAny);
}

/** The agents with a prompt that got its checkpoint and then did not go, so that the files may change before it does. */
export function agentsWithStaleCheckpoint(reader: Reader): string[] {
  const marked = reader.all<{ id: string; agentId: string }>(
    "SELECT id, agentId FROM turns INDEXED BY turns_between_checkpoints WHERE snapshot = 'before' AND state = 'queued'",
  );
  const isStale = ({ id, agentId }: (typeof marked)[number]) => {
    const run = liveRunOf(reader, agentId);
    return !run || nextTurn(reader, run)?.id !== id;
  };
  return marked.filter(isStale).map(({ agentId }) => agentId);
}

/** Makes each queued turn wait for a new checkpoint. */
export function holdQueued(tx: Transaction, agentId: string): void {
  tx.run(
    "UPDATE turns SET snapshot = NULL WHERE agentId = ? AND state = 'queued' AND snapshot IS NOT NULL",
    agentId,
  );
}

function mark(tx: Transaction, agentId: string, { starting, ended }: Due): void {
  // A turn that another has overtaken needs a later checkpoint.
  if (starting.length > 0) holdQueued(tx, agentId);
  for (const { id } of starting) tx.update('turns', id, { snapshot: 'before' });
  for (const { id } of ended) tx.update('turns', id, { snapshot: 'after' });
}

/** Takes the checkpoints that are due, which lets the next turn go. Says whether a turn had ended. */
export async function checkpointTurns(life: Lifecycle, agentId: string): Promise<boolean> {
  const { store } = life;
  const agent = findAgent(store.read, agentId);
  const place = agent && (await placeOf(life, agent).catch(life.host.log.error));
  if (place) return withFolderLock(store, place.root, () => checkpointTurnsIn(life, place, agentId));

  await store.write((tx) => mark(tx, agentId, findDue(tx, agentId)));
  return false;
}

/** The same under the folder's lock. A checkpoint that fails is recorded as such, and holds nothing up. */
export async function checkpointTurnsIn(
  { store, t }: Lifecycle,
  place: Place,
  agentId: string,
  endedOnly = false,
) {
  const due = findDue(store.read, agentId);
  if (endedOnly) due.starting = [];
  if (!isAny(due)) return false;

  const at = (kind: Occasion['kind'], { id }: TurnRow): Occasion => ({ agentId, kind, turnId: id });
  const earlier = latestCheckpoint(store.read, agentId, place.root);

  async function save() {
    const snapshot = await takeSnapshot(place);
    const missed = due.ended.filter((turn) => turn.snapshot === null).map((turn) => at('before', turn));
    const rows = earlier && missed.length > 0 ? await pinSnapshot(place, snapshotOf(earlier), missed) : [];

    const occasions: Occasion[] = [];
    for (const turn of due.ended) {
      const before = turn.snapshot === null ? earlier : checkpointAt(store.read, turn.id, 'before');
      const changes = before?.tree ? await changesBetween(place.root, before.tree, snapshot.tree) : [];
      occasions.push({ ...at('after', turn), changedFiles: changes.length });
    }
    occasions.push(...due.starting.map((turn) => at('before', turn)));
    return [...rows, ...(await pinSnapshot(place, snapshot, occasions))];
  }

  const rows = await save().catch((failure) =>
    [...due.ended.map((turn) => at('after', turn)), ...due.starting.map((turn) => at('before', turn))].map(
      (occasion) => ({ ...rowFor(place, occasion), error: describeFailure(t.unmarked, failure).message }),
    ),
  );
  await store.write((tx) => {
    insertCheckpoints(tx, rows);
    mark(tx, agentId, due);
  });
  return due.ended.length > 0;
}

/** Reads every file once while the CLI starts, so that the checkpoints around its turns read only what changed. */
export async function checkpointStart(life: Lifecycle, agentId: string): Promise<void> {
  const { store } = life;
  const agent = findAgent(store.read, agentId);
  const place = agent && (await placeOf(life, agent));
  if (!place) return;

  await withFolderLock(store, place.root, async () => {
    const latest = latestCheckpoint(store.read, agentId, place.root);
    const due = findDue(store.read, agentId);
    if (isAny(due) || openTurns(store.read, agentId).length > 0) return;

    const snapshot = await takeSnapshot(place);
    if (snapshot.tree === (latest?.tree ?? (await emptyTree(place.root)))) return;
    const rows = await pinSnapshot(place, snapshot, [{ agentId, turnId: null, kind: 'start' }]);
    await store.write((tx) => insertCheckpoints(tx, rows));
  });
}

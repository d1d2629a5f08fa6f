import { existsSync } from 'node:fs';
import type { Lifecycle } from '../agents/host';
import { withAgent } from '../agents/lock';
import { MusterError } from '../protocol/errors';
import type { Diff, Preview } from '../protocol/worktrees';
import { getAgent } from '../records/agents';
import { now } from '../records/requests';
import { getTurn, type TurnRow } from '../records/turns';
import type { Reader } from '../storage/transaction';
import { requireAtRest } from '../work/rest';
import { tellOfWithdrawal } from '../work/withdrawals';
import { changesBetween } from '../worktrees/changes';
import { withFolderLock } from '../worktrees/locks';
import { conflictIn } from '../worktrees/merge';
import { shownPath, statOf } from '../worktrees/raw-paths';
import { isIgnoreFile, planRewind, type Rewind, reverse, rewind } from '../worktrees/rewind';
import { type Snapshot, takeSnapshot } from '../worktrees/snapshot';
import {
  type CheckpointRow,
  checkpointAt,
  getCheckpoint,
  keepForUndo,
  keepOutcome,
  snapshotOf,
} from './checkpoints';
import { agentsIn, type Place, placeOf } from './places';
import { checkpointTurns, checkpointTurnsIn, holdQueued } from './turn-checkpoints';

type Step<Result> = (place: Place, current: Snapshot) => Promise<Result>;

/** Runs a step on the agent's present files, to which this checkpoint must apply. */
function withFiles<Result>(life: Lifecycle, checkpoint: CheckpointRow, step: Step<Result>) {
  const { store } = life;
  const { agentId } = checkpoint;
  return withAgent(store, agentId, async () => {
    const agent = getAgent(store.read, agentId);
    const place = await placeOf(life, agent);
    // A worktree's checkpoint may go to a worktree that was rebuilt, but never to the user's checkout.
    const fits =
      place?.root === checkpoint.root || (place?.worktreeId && place.commonDir === checkpoint.commonDir);
    if (!place || !fits) throw new MusterError('conflict', 'checkpoint.elsewhere');

    return withFolderLock(store, place.root, async () => {
      await checkpointTurnsIn(life, place, agentId, true);
      return holdingTurns(life, place, agentId, async () => step(place, await takeSnapshot(place)));
    });
  });
}

/** Under the folder's lock no turn can get its checkpoint, and so none can start. */
export async function holdingTurns<Result>(
  { store }: Lifecycle,
  { root }: Pick<Place, 'root'>,
  agentId: string | undefined,
  body: () => Promise<Result>,
) {
  await store.write((tx) => {
    for (const agent of [...(agentId ? [getAgent(tx, agentId)] : []), ...agentsIn(tx, root)]) {
      requireAtRest(tx, agent);
      holdQueued(tx, agent.id);
    }
  });
  return body();
}

const NOTHING: Preview = { changes: [], leftAlone: [], conflicts: [], shared: false, saved: true };

function previewOf(reader: Reader, place: Place, agentId: string, { changes, leftAlone }: Rewind): Preview {
  return {
    ...NOTHING,
    changes: changes.map(({ path, status }) => ({ path: shownPath(path), status })),
    leftAlone: leftAlone.map(shownPath),
    shared: !place.worktreeId || agentsIn(reader, place.root).some(({ id }) => id !== agentId),
  };
}

export function previewRestore(life: Lifecycle, id: string): Promise<Preview> {
  const checkpoint = getCheckpoint(life.store.read, id);
  return withFiles(life, checkpoint, async (place, current) =>
    previewOf(
      life.store.read,
      place,
      checkpoint.agentId,
      await planRewind(place, current, snapshotOf(checkpoint)),
    ),
  );
}

export function restoreCheckpoint(life: Lifecycle, checkpoint: CheckpointRow) {
  return withFiles(life, checkpoint, async (place, current) => {
    const plan = await planRewind(place, current, snapshotOf(checkpoint));
    const undoId = await keepForUndo(life.store, place, checkpoint.agentId, current);
    const leftAlone = await rewind(place, plan);
    await keepOutcome(life.store, place, checkpoint.agentId).catch(life.host.log.error);
    return { undoId, leftAlone };
  });
}

/** The checkpoints around a turn that has ended, if both were saved. */
async function aroundTurn(life: Lifecycle, { id, agentId, endedAt, text }: TurnRow) {
  if (endedAt === null) {
    const blockers = [{ kind: 'turn', id, label: text.slice(0, 80) }];
    throw new MusterError('blocked', 'retract.notEnded', {}, { blockers });
  }
  await checkpointTurns(life, agentId);
  const [before, after] = [
    checkpointAt(life.store.read, id, 'before'),
    checkpointAt(life.store.read, id, 'after'),
  ];
  return before?.tree && after?.tree ? { from: before.tree, to: after.tree, before, after } : undefined;
}

type Around = NonNullable<Awaited<ReturnType<typeof aroundTurn>>>;

export async function diffOfTurn(life: Lifecycle, id: string): Promise<Diff> {
  const around = await aroundTurn(life, getTurn(life.store.read, id));
  if (!around) throw new MusterError('not-found', 'checkpoint.noneForTurn');
  const { from, to, after } = around;
  const root = existsSync(after.root) ? after.root : after.commonDir;
  return { from, to, root, changes: await changesBetween(after.commonDir, from, to) };
}

async function planRetraction(place: Place, current: Snapshot, { from, to, before, after }: Around) {
  const { tree, clean, conflicts } = await reverse(place, current, from, to);
  const plan = await planRewind(place, current, { tree, skipped: snapshotOf(before).skipped });
  // A file that the turn made too large to save would be taken for one that it deleted.
  const unsaved = plan.leftAlone.filter((file) => !snapshotOf(after).skipped.includes(shownPath(file)));
  // So would one that it made ignored.
  const changesRules = plan.changes.some(({ path }) => isIgnoreFile(path));
  const blocked: string[] = [];
  for (const file of unsaved) {
    const stats = changesRules ? await statOf(place.root, file) : undefined;
    if (!stats || stats.isDirectory()) blocked.push(shownPath(file));
  }
  const named = clean ? blocked : conflicts;
  return { plan, possible: clean && blocked.length === 0, conflicts: named };
}

export async function previewRetraction(life: Lifecycle, id: string): Promise<Preview> {
  const turn = getTurn(life.store.read, id);
  const around = await aroundTurn(life, turn);
  if (!around || around.from === around.to) return { ...NOTHING, saved: around !== undefined };

  return withFiles(life, around.after, async (place, current) => {
    const { plan, possible, conflicts } = await planRetraction(place, current, around);
    return possible ? previewOf(life.store.read, place, turn.agentId, plan) : { ...NOTHING, conflicts };
  });
}

/** Reverses a turn's changes and keeps later ones, or does nothing at all. Retracting again changes nothing. */
export async function retractTurn(life: Lifecycle, id: string, reason: string): Promise<void> {
  const { store } = life;
  const turn = getTurn(store.read, id);
  if (turn.withdrawnAt) return;

  const withdraw = (reversed: boolean) =>
    store.write((tx) => {
      if (getTurn(tx, id).withdrawnAt) return;
      tx.update('turns', id, { withdrawnReason: reason, withdrawnAt: now() });
      if (getAgent(tx, turn.agentId).acceptsPrompts) tellOfWithdrawal(tx, getTurn(tx, id), reversed);
    });

  const around = await aroundTurn(life, turn);
  if (!around || around.from === around.to) return withdraw(false);

  await withFiles(life, around.after, async (place, current) => {
    if (getTurn(store.read, id).withdrawnAt) return;
    const { plan, possible, conflicts } = await planRetraction(place, current, around);
    if (!possible) throw conflictIn('retract.conflict', conflicts);

    await keepForUndo(store, place, turn.agentId, current);
    await rewind(place, plan);
    await withdraw(true);
    await keepOutcome(store, place, turn.agentId).catch(life.host.log.error);
  });
}

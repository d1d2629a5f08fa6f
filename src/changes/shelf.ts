import { lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { giveWorktree } from '../agents/create';
import type { Lifecycle } from '../agents/host';
import { withAgent, withAgentLock } from '../agents/lock';
import { indexAgent } from '../agents/roster';
import { isolateAgent } from '../agents/update';
import { withJob } from '../jobs/finish';
import type { Page, Paging } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { WorktreeEntry } from '../protocol/worktrees';
import { findProvider } from '../providers';
import { type AgentRow, findAgent, getAgent, isBaseOfAgent } from '../records/agents';
import { now } from '../records/requests';
import { toPage } from '../storage/paging';
import type { Reader } from '../storage/transaction';
import { checkoutOf } from '../worktrees/branches';
import { resolveCommit } from '../worktrees/git';
import { baseCommits, integrationOf } from '../worktrees/integration';
import { withFolderLock } from '../worktrees/locks';
import { findLoss } from '../worktrees/losses';
import { probeWorktree } from '../worktrees/probe';
import { findWorktree, getWorktree, type Worktree } from '../worktrees/records';
import {
  discardRemoval,
  getRemoval,
  type Removal,
  restoreRemoval,
  saveAndRemove,
} from '../worktrees/removals';
import { removeIfSafe } from '../worktrees/remove';
import { projectAt } from '../worktrees/repository';
import { planRewind, rewind } from '../worktrees/rewind';
import { takeSnapshot } from '../worktrees/snapshot';
import { type CheckpointRow, snapshotOf } from './checkpoints';
import { agentsIn, placeAt, usersOf } from './places';

const few = pLimit(2);

const jobOf = (reader: Reader, { id }: Worktree) =>
  reader.get<{ id: string; agentId: string | null; state: string }>(
    'SELECT id, agentId, state FROM jobs WHERE worktreeId = ?',
    id,
  );

const removalOf = (reader: Reader, worktreeId: string) =>
  reader.get<Removal>('SELECT * FROM removals WHERE worktreeId = ?', worktreeId);

/** Runs a step on a worktree in which nothing runs, while its owner cannot be started. */
function whileUnused<Result>(
  life: Lifecycle,
  worktree: Worktree,
  step: () => Promise<Result>,
): Promise<Result> {
  const { store } = life;
  const locked = () =>
    withFolderLock(store, worktree.path, async () => {
      const blockers = usersOf(store.read, worktree.path);
      if (blockers.length > 0)
        throw new MusterError('blocked', 'removal.inUse', { name: blockers[0]?.label ?? '' }, { blockers });
      const result = await step();
      await rm(placeAt(worktree).shadow, { recursive: true, force: true });
      return result;
    });

  const job = jobOf(store.read, worktree);
  if (job) return withJob(store, job.id, locked);
  return worktree.ownerId ? withAgentLock(store, worktree.ownerId, locked) : locked();
}

export function removeWorktree(
  life: Lifecycle,
  { agentId, id }: { agentId?: string | undefined; id?: string | undefined },
) {
  const { store } = life;
  if ((agentId === undefined) === (id === undefined)) {
    throw new MusterError('invalid', 'worktree.oneOf', { other: 'id' }, { field: 'agentId' });
  }
  const worktree = findWorktree(store.read, id ?? getAgent(store.read, agentId ?? '').worktreeId);
  if (!worktree) throw new MusterError('not-found', 'worktree.gone');
  return whileUnused(life, worktree, () => saveAndRemove(store, worktree));
}

/** Brings a removal back, and gives it to its agent unless that one is deleted or has another by now. */
export async function restoreWorktree(life: Lifecycle, removalId: string): Promise<Worktree> {
  const { store } = life;
  const { ownerId } = getWorktree(store.read, getRemoval(store.read, removalId).worktreeId);
  if (!ownerId) return restoreRemoval(store, removalId);
  return withAgentLock(store, ownerId, () => restoreForAgent(life, ownerId, removalId));
}

async function restoreForAgent(life: Lifecycle, agentId: string, removalId: string): Promise<Worktree> {
  const { store } = life;
  const { worktreeId } = getRemoval(store.read, removalId);
  const agent = findAgent(store.read, agentId);
  const other =
    agent?.worktreeId === worktreeId ? undefined : findWorktree(store.read, agent?.worktreeId ?? null);
  if (
    !agent ||
    agent.worktreeId === worktreeId ||
    cannotMove(agent) ||
    (other && (await probeWorktree(other)))
  ) {
    return restoreRemoval(store, removalId);
  }

  async function giveBack() {
    const { ownerCwd: cwd } = await restoreRemoval(store, removalId);
    await store.write((tx) => {
      tx.update('agents', agentId, { worktreeId, cwd, worktreeGone: false });
      indexAgent(tx, agentId);
    });
  }
  await isolateAgent(life, agentId, giveBack);
  return getWorktree(store.read, worktreeId);
}

/** What the worktree that an agent had last can come back from. */
export function findRebuild(reader: Reader, agentId: string) {
  const old = reader.get<Worktree>(
    'SELECT * FROM worktrees WHERE ownerId = ? ORDER BY createdAt DESC LIMIT 1',
    getAgent(reader, agentId).id,
  );
  if (!old) return undefined;
  const removal = removalOf(reader, old.id);
  const checkpoint = reader.get<CheckpointRow>(
    'SELECT * FROM checkpoints WHERE agentId = ? AND worktreeId = ? AND tree IS NOT NULL ORDER BY seq DESC LIMIT 1',
    agentId,
    old.id,
  );
  if (removal) return { old, removal };
  return checkpoint && { old, checkpoint };
}

export function rebuildWorktree(life: Lifecycle, agentId: string): Promise<Worktree> {
  const { store } = life;
  return withAgent(store, agentId, async () => {
    const source = findRebuild(store.read, agentId);
    if (!source) throw new MusterError('not-found', 'checkpoint.noneToRebuild');
    if (source.removal) return restoreForAgent(life, agentId, source.removal.id);

    const { old, checkpoint } = source;
    const current = () => getWorktree(store.read, getAgent(store.read, agentId).worktreeId ?? '');
    await isolateAgent(life, agentId, async (_, agent, repository) => {
      // This frees its ports. What git has of it stays, as the folder may only have been moved.
      await store.write((tx) => tx.update('worktrees', old.id, { removedAt: old.removedAt ?? now() }));
      const base = (await resolveCommit(old.commonDir, old.base)) ? old.base : undefined;
      const isIntact = checkpoint.head === (await resolveCommit(old.commonDir, `refs/heads/${old.branch}`));
      const isFree = isIntact && !(await checkoutOf(old.commonDir, `refs/heads/${old.branch}`));
      const start = isFree ? { existingBranch: old.branch } : { at: checkpoint.head ?? undefined };
      await giveWorktree(life, agent, repository, old.branch, { base, ...start });

      const place = placeAt(current());
      await withFolderLock(store, place.root, async () =>
        rewind(place, await planRewind(place, await takeSnapshot(place), snapshotOf(checkpoint))),
      );
    });
    return current();
  });
}

async function sizeOf(path: string): Promise<number> {
  const children = await readdir(path, { withFileTypes: true }).catch(() => []);
  const files = children.filter((child) => !child.isDirectory());
  const sizes = await Promise.all(
    files.map(({ name }) =>
      lstat(join(path, name)).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  for (const child of children) if (child.isDirectory()) sizes.push(await sizeOf(join(path, child.name)));
  return sizes.reduce((sum, size) => sum + size, 0);
}

const SHELVED = '(removedAt IS NULL OR id IN (SELECT worktreeId FROM removals))';

/** In use, or to be used again without a step of the user's that says so. */
const isWanted = (reader: Reader, worktree: Worktree) => {
  const job = jobOf(reader, worktree);
  const isUnowned = !job && !worktree.ownerId && Date.now() - Date.parse(worktree.createdAt) < 60 * 60_000;
  return (
    isUnowned ||
    agentsIn(reader, worktree.path).length > 0 ||
    isBaseOfAgent(reader, worktree.path) ||
    (job !== undefined && !['completed', 'cancelled'].includes(job.state))
  );
};

async function describe(reader: Reader, worktree: Worktree): Promise<WorktreeEntry | undefined> {
  const removal = removalOf(reader, worktree.id);
  const gitDir = removal ? undefined : await probeWorktree(worktree).catch(() => undefined);
  if (!removal && !gitDir) return undefined;

  const ownerId = worktree.ownerId ?? jobOf(reader, worktree)?.agentId ?? null;
  const agent = ownerId === null ? undefined : findAgent(reader, ownerId);
  const loss = gitDir ? await findLoss(worktree, gitDir).catch(() => 'unknown' as const) : removal?.loss;
  return {
    id: removal?.id ?? worktree.id,
    kind: removal ? 'removal' : 'worktree',
    branch: worktree.branch,
    path: removal ? join(removal.folder, 'files') : worktree.path,
    project: projectAt(worktree.commonDir),
    agent: agent ? { id: agent.id, name: agent.name } : null,
    agentDeleted: ownerId !== null && !agent,
    inUse: !removal && usersOf(reader, worktree.path).length > 0,
    bytes: await sizeOf(removal?.folder ?? worktree.path),
    standing: loss ?? 'integrated',
    createdAt: removal?.createdAt ?? worktree.createdAt,
  };
}

export async function listShelf(reader: Reader, { limit, cursor }: Paging): Promise<Page<WorktreeEntry>> {
  const offset = Number(cursor ?? 0);
  const rows = reader.all<Worktree>(
    `SELECT * FROM worktrees WHERE ${SHELVED} ORDER BY createdAt, id LIMIT ? OFFSET ?`,
    limit + 1,
    offset,
  );
  const { items, next } = toPage(
    rows,
    limit,
    () => offset + limit,
    (row) => few(describe, reader, row),
  );
  return { items: (await Promise.all(items)).filter((entry) => entry !== undefined), next };
}

/** Removes the worktrees and the removals that hold nothing of their own, and returns how many. */
export async function clearSafe(life: Lifecycle): Promise<number> {
  const { store } = life;
  let cleared = 0;
  for (const worktree of store.read.all<Worktree>(`SELECT * FROM worktrees WHERE ${SHELVED}`)) {
    if (life.signal?.aborted) break;
    const removal = removalOf(store.read, worktree.id);
    if (
      removal
        ? !(await isStillSafe(removal, worktree))
        : isWanted(store.read, worktree) || isTied(store.read, worktree)
    )
      continue;

    const outcome = await (removal
      ? discardRemoval(store, removal.id).then(() => 'removed')
      : whileUnused(life, worktree, () => removeIfSafe(store, worktree))
    ).catch(life.host.log.error);
    if (outcome === 'removed') cleared += 1;
  }
  return cleared;
}

/** Its conversation could not be resumed in another folder. */
const cannotMove = ({ sessionSpoken, sessionProvider }: AgentRow) =>
  sessionSpoken === 1 && findProvider(sessionProvider)?.tiesConversationToFolder === true;

function isTied(reader: Reader, { id, ownerId }: Worktree): boolean {
  const agent = ownerId === null ? undefined : findAgent(reader, ownerId);
  return agent?.worktreeId === id && cannotMove(agent);
}

/** The base may have been reset since the removal. */
async function isStillSafe({ loss, tip }: Removal, { commonDir, base }: Worktree): Promise<boolean> {
  if (loss !== null) return false;
  const check = async () =>
    !tip || (await integrationOf(commonDir, tip, await baseCommits(commonDir, base))) !== 'unmerged';
  return check().catch(() => false);
}

import { realpath } from 'node:fs/promises';
import { closeAgent } from '../agents/close';
import type { Lifecycle } from '../agents/host';
import { withAgent } from '../agents/lock';
import { completeJob, sendToJob, withJob } from '../jobs/finish';
import { MusterError } from '../protocol/errors';
import { isJobLive } from '../protocol/jobs';
import { PROMPT_LIMIT } from '../protocol/turns';
import type { LineComment, Owner, Review } from '../protocol/worktrees';
import { defuse } from '../providers/keys';
import { getAgent } from '../records/agents';
import { getJob } from '../records/jobs';
import type { Reader } from '../storage/transaction';
import { sendTurn } from '../work/turns';
import { checkoutOf, shortName } from '../worktrees/branches';
import { changesBetween } from '../worktrees/changes';
import { withFolderLock, withMergeLock, withRepositoryLock } from '../worktrees/locks';
import { advanceTo, commitOf, mergeIntoBase, readFinishedWork, updateFromBase } from '../worktrees/merge';
import { findRemote, push } from '../worktrees/push';
import { findWorktree, type Worktree } from '../worktrees/records';
import { takeSnapshot } from '../worktrees/snapshot';
import { compareWithBase, readWork } from '../worktrees/work';
import { keepForUndo, keepOutcome } from './checkpoints';
import { recheckTeam, recordWork, survey } from './collisions';
import { placeAt } from './places';
import { holdingTurns } from './undo';

type Commit = Owner & { message?: string | undefined; reviewed?: string | undefined };

const SUBJECT = 72;

/** An agent's worktree or a job's, with the commit message that Muster proposes for it. */
function findOwned(reader: Reader, { agentId, jobId }: Owner): { worktree: Worktree; message: string } {
  if ((agentId === undefined) === (jobId === undefined)) {
    throw new MusterError('invalid', 'worktree.oneOf', { other: 'jobId' }, { field: 'agentId' });
  }
  const owner = jobId === undefined ? getAgent(reader, agentId ?? '') : getJob(reader, jobId);
  const worktree = findWorktree(reader, owner.worktreeId);
  if (!worktree || worktree.removedAt) throw new MusterError('not-found', 'worktree.gone');

  const firstPrompt = reader.get<{ text: string }>(
    `SELECT text FROM turns WHERE agentId = ? AND source IN ('user', 'terminal', 'delegation') AND text <> ''
     AND state = 'completed' AND withdrawnAt IS NULL ORDER BY seq LIMIT 1`,
    owner.id,
  );
  const text = defuse('prompt' in owner ? owner.prompt : (firstPrompt?.text ?? owner.name));
  return { worktree, message: [...(text.trim().split('\n')[0] ?? '')].slice(0, SUBJECT).join('') };
}

/** Runs a step that commits, while the worktree's owner is doing nothing. */
function atRest<Result>(
  life: Lifecycle,
  owner: Owner,
  step: (owned: ReturnType<typeof findOwned>) => Promise<Result>,
) {
  const { store } = life;
  const { agentId = '', jobId } = owner;
  findOwned(store.read, owner);

  async function locked() {
    const owned = findOwned(store.read, owner);
    const place = placeAt(owned.worktree);
    const result = await withFolderLock(store, place.root, () =>
      jobId === undefined ? holdingTurns(life, place, agentId, () => step(owned)) : step(owned),
    );
    await survey(store, owned.worktree.id).catch(life.host.log.error);
    return result;
  }

  if (jobId === undefined) return withAgent(store, agentId, locked);
  return withJob(store, jobId, ({ state, prompt }) => {
    const blockers = [{ kind: 'job', id: jobId, label: prompt.slice(0, 80) }];
    if (isJobLive(state) || state === 'queued')
      throw new MusterError('blocked', 'job.stillRuns', {}, { blockers });
    return locked();
  });
}

export function review({ store }: Lifecycle, { seen, ...owner }: Owner & { seen: boolean }): Promise<Review> {
  return withFolderLock(store, findOwned(store.read, owner).worktree.path, async () => {
    const { worktree, message } = findOwned(store.read, owner);
    const work = await readWork(worktree);
    const { tree, commit, skipped } = work;
    const { fork, trial } = await compareWithBase(worktree, commit);
    await recordWork(store, worktree, work);
    if (seen) await store.write((tx) => tx.update('worktrees', worktree.id, { reviewedTree: tree }));

    return {
      ...{ tree, message, skipped, root: worktree.path, from: fork, to: commit },
      changes: await changesBetween(worktree.commonDir, fork, commit),
      base: shortName(worktree.base),
      conflicts: trial?.conflicts ?? [],
      outdated: !seen && worktree.reviewedTree !== null && worktree.reviewedTree !== tree,
    };
  });
}

/** A turn in the base's checkout would take the merged files for its own, and retracting it would reverse them. */
async function whileBaseRests<Result>(life: Lifecycle, worktree: Worktree, step: () => Promise<Result>) {
  const checkout = await checkoutOf(worktree.commonDir, worktree.base);
  const root = checkout && (await realpath(checkout));
  if (!root || root === worktree.path) return step();
  return withFolderLock(life.store, root, () => holdingTurns(life, { root }, undefined, step));
}

export async function merge(
  life: Lifecycle,
  request: Commit & { squash: boolean; close: boolean },
): Promise<string> {
  const { store } = life;
  const { agentId, jobId, squash } = request;

  async function step({ worktree, message }: ReturnType<typeof findOwned>) {
    const work = await readFinishedWork(worktree, request.reviewed);
    const { commit, own } = await whileBaseRests(life, worktree, () =>
      withRepositoryLock(store, worktree.commonDir, () =>
        mergeIntoBase(worktree, work, request.message ?? message, squash),
      ),
    );
    const squashed = squash ? { squashedFrom: own, squashedAs: commit } : {};
    await store.write((tx) => tx.update('worktrees', worktree.id, { ...squashed, reviewedTree: null }));
    // The merge has happened, whatever follows.
    await advanceTo(worktree, work, own).catch(life.host.log.error);
    return { commit, worktree };
  }

  const { commonDir } = findOwned(store.read, request).worktree;
  const merged = await withMergeLock(store, commonDir, () => atRest(life, request, step));

  await recheckTeam(store, merged.worktree).catch(life.host.log.error);
  if (jobId !== undefined && getJob(store.read, jobId).state === 'review') {
    await completeJob(life, jobId).catch(life.host.log.error);
  }
  if (agentId !== undefined && request.close)
    await withAgent(store, agentId, () => closeAgent(life, agentId));
  return merged.commit;
}

export function update(life: Lifecycle, owner: Owner): Promise<string> {
  return atRest(life, owner, async ({ worktree, message }) => {
    const work = await readFinishedWork(worktree);
    const place = placeAt(worktree);
    if (owner.agentId !== undefined)
      await keepForUndo(life.store, place, owner.agentId, await takeSnapshot(place));
    const commit = await updateFromBase(worktree, work, message);
    if (owner.agentId !== undefined)
      await keepOutcome(life.store, place, owner.agentId).catch(life.host.log.error);
    return commit;
  });
}

export async function pushWork(life: Lifecycle, request: Commit) {
  const { worktree, remote } = await atRest(life, request, async ({ worktree, message }) => {
    const [work, remote] = [await readFinishedWork(worktree, request.reviewed), await findRemote(worktree)];
    await advanceTo(worktree, work, await commitOf(worktree, work, request.message ?? message));
    return { worktree, remote };
  });
  return { remote, url: await push(worktree, remote, life.signal) };
}

async function tell(life: Lifecycle, owner: Owner, text: string): Promise<void> {
  findOwned(life.store.read, owner);
  if (text.length > PROMPT_LIMIT)
    throw new MusterError('invalid', 'review.tooLong', { limit: PROMPT_LIMIT }, { field: 'comments' });
  if (owner.jobId !== undefined) await sendToJob(life, owner.jobId, text);
  else await life.store.write((tx) => sendTurn(tx, { agentId: owner.agentId ?? '', text }));
}

// The words below are for models, so they are not in the catalogue.

export function sendComments(life: Lifecycle, { comments, ...owner }: Owner & { comments: LineComment[] }) {
  const parts = comments.map(({ path, line, old, code, text }) =>
    [
      `${path}:${line}${old ? ' (as it was before your change)' : ''}`,
      code === '' ? '' : code.replace(/^/gm, '> '),
      text,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  return tell(
    life,
    owner,
    ['I reviewed your changes. Address each of these comments.', ...parts].join('\n\n'),
  );
}

export async function handConflict(life: Lifecycle, owner: Owner): Promise<void> {
  const { base, conflicts } = await review(life, { ...owner, seen: false });
  if (conflicts.length === 0) throw new MusterError('conflict', 'merge.noConflict', { base });
  const text = [
    `Your work conflicts with ${base} in these files:`,
    ...conflicts.slice(0, 200).map((file) => `- ${file}`),
    `Commit your work, merge ${base} into your branch, resolve the conflicts so that the intent of both sides is kept, and commit the merge. Do not change ${base} itself.`,
  ];
  await tell(life, owner, text.join('\n'));
}

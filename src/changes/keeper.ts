import { rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import type { Lifecycle } from '../agents/host';
import { describeFailure } from '../locale/translator';
import { FAMILY_VARIABLE } from '../processes/family';
import { findAgent } from '../records/agents';
import { liveRuns, type RunRow } from '../records/runs';
import { tryAcquire } from '../storage/lock';
import { tryGit } from '../worktrees/git';
import { withFolderLock } from '../worktrees/locks';
import { findWorktree, getWorktree, type Worktree } from '../worktrees/records';
import { failSetup, runSetup } from '../worktrees/setup';
import { checkoutAt } from '../worktrees/snapshot';
import { discardSpare, prepareSpare, type Spare } from '../worktrees/spare';
import { agentsToPrune, pruneCheckpoints } from './checkpoints';
import { survey, workRef } from './collisions';
import {
  agentsDueCheckpoint,
  agentsWithStaleCheckpoint,
  checkpointStart,
  checkpointTurns,
  holdQueued,
} from './turn-checkpoints';

const SPARE_LIFE_MS = 7 * 24 * 60 * 60_000;

/** The duty that sets worktrees up, takes checkpoints, finds collisions and keeps the spare. Only commits drive it. */
export function createKeeper(life: Lifecycle) {
  const { store, host, windowId, t } = life;
  const tasks = new Map<string, Promise<unknown>>();
  const setups = new Map<string, AbortController>();
  const greeted = new Set<string>();
  const unsurveyed = new Set<string>();
  // Turns wait for checkpoints, so those do not queue behind the rest.
  const [urgent, leisurely] = [pLimit(4), pLimit(2)];
  let expiry: { at: number; timer: NodeJS.Timeout } | undefined;
  let stopped = false;

  /** A task that fails is tried again at the next commit, and not at once. */
  function once(key: string, task: () => Promise<unknown>): void {
    if (tasks.has(key)) return;
    const done = Promise.resolve()
      .then(task)
      .finally(() => tasks.delete(key));
    tasks.set(key, done.then(sync, host.log.error));
  }

  async function checkpoint(agentId: string, sawEnd: boolean): Promise<void> {
    // Another step may get to a turn's end first, and leave the rest undone.
    if (!(await checkpointTurns(life, agentId)) && !sawEnd) return;
    unsurveyed.add(agentId);
    once(`prune ${agentId}`, () => pruneCheckpoints(store, agentId));
  }

  function setUp(worktree: Worktree, run: RunRow): void {
    const { id, setup } = worktree;
    if (setup === 'done') setups.get(id)?.abort();
    if ((setup !== 'due' && setup !== 'running') || tasks.has(`setup ${id}`)) return;
    const release = tryAcquire(store.lockPath(`setup-${id}`));
    if (!release) return;

    const controller = new AbortController();
    setups.set(id, controller);
    once(`setup ${id}`, async () => {
      try {
        await store.refresh();
        const latest = getWorktree(store.read, id);
        // Nobody had the lock, so the window that ran it has gone.
        if (latest.setup === 'running') await failSetup(store, id, t.unmarked('setup.cutOff'));
        // As one of the run's family, it ends when the agent is closed.
        const env = { ...host.env, [FAMILY_VARIABLE]: run.id };
        if (latest.setup === 'due') await runSetup(store, latest, env, controller.signal);
      } catch (error) {
        // A setup that was skipped must not hold the prompts back again.
        if (findWorktree(store.read, id)?.setup !== 'done')
          await failSetup(store, id, describeFailure(t.unmarked, error).message);
      } finally {
        setups.delete(id);
        release();
      }
    });
  }

  function greet({ id, agentId }: RunRow, worktree: Worktree | undefined): void {
    greeted.add(id);
    once(`start ${agentId}`, async () => {
      // A failure here shows, with its reason, on the first turn.
      await leisurely(async () => stopped || checkpointStart(life, agentId)).catch(() => {});
      if (worktree) unsurveyed.add(agentId);
    });
    if (worktree && host.worktrees().spare)
      once(`spare ${worktree.commonDir}`, () => prepareSpare(store, worktree));
  }

  function sweepSpares(): void {
    const { spare: wanted } = host.worktrees();
    let next = Number.POSITIVE_INFINITY;
    for (const spare of store.read.all<Spare>('SELECT * FROM spares')) {
      const at = Date.parse(spare.createdAt) + SPARE_LIFE_MS;
      if (wanted && at > Date.now()) next = Math.min(next, at);
      else once(`spare ${spare.commonDir}`, () => discardSpare(store, spare));
    }

    if (next === expiry?.at) return;
    clearTimeout(expiry?.timer);
    const wake = () => {
      expiry = undefined;
      sync();
    };
    expiry = Number.isFinite(next)
      ? { at: next, timer: setTimeout(wake, Math.min(next - Date.now(), SPARE_LIFE_MS)).unref() }
      : undefined;
  }

  function sync(): void {
    if (stopped) return;
    for (const id of agentsWithStaleCheckpoint(store.read)) {
      once(`hold ${id}`, () => store.write((tx) => holdQueued(tx, id)));
    }
    for (const { id, ended } of agentsDueCheckpoint(store.read)) {
      once(`checkpoint ${id}`, () => urgent(checkpoint, id, ended.length > 0));
    }

    for (const run of liveRuns(store.read)) {
      if (run.windowId !== windowId || run.pid === null || run.ending) continue;
      const agent = findAgent(store.read, run.agentId);
      if (agent?.state !== 'active') continue;
      const worktree = findWorktree(store.read, agent.worktreeId);
      // A run from before the worktree is about to be replaced, and would take the setup with it.
      if (worktree && run.startedAt < worktree.createdAt) continue;
      if (worktree) setUp(worktree, run);
      if (!greeted.has(run.id) && (worktree?.setup ?? 'done') === 'done') greet(run, worktree);
    }

    for (const id of unsurveyed) {
      once(`survey ${id}`, () =>
        leisurely(async () => {
          unsurveyed.delete(id);
          // A broken worktree is reported by its checkpoints and by its review.
          if (!stopped) await survey(store, findAgent(store.read, id)?.worktreeId ?? null).catch(note);
        }),
      );
    }
    sweepSpares();
  }

  const note = (error: unknown) =>
    host.log.info(`a worktree could not be compared: ${describeFailure(t.english, error).message}`);

  once('prune', async () => {
    for (const id of agentsToPrune(store.read)) if (!stopped) await pruneCheckpoints(store, id);
    await dropLeftovers(life);
  });

  return {
    sync,
    async stop(): Promise<void> {
      stopped = true;
      clearTimeout(expiry?.timer);
      for (const setup of setups.values()) setup.abort();
      await Promise.all(tasks.values());
    },
  };
}

/** Drops the private index and the ref that were kept for each worktree that has since been removed. */
async function dropLeftovers({ store }: Lifecycle): Promise<void> {
  const removed = store.read.all<Worktree>(
    'SELECT * FROM worktrees WHERE removedAt IS NOT NULL AND work IS NOT NULL',
  );
  for (const { id, path, commonDir } of removed) {
    await withFolderLock(store, path, async () => {
      if (!getWorktree(store.read, id).removedAt) return;
      await store.write((tx) => tx.update('worktrees', id, { work: null, changedFiles: 0 }));
      await rm(checkoutAt({ path, commonDir }).shadow, { recursive: true, force: true });
      await tryGit(commonDir, ['update-ref', '-d', workRef(id)]).catch(() => {});
    });
  }
}

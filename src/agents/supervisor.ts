import { isAlive, looksAlive } from '../processes/table';
import { findAgent } from '../records/agents';
import { findRun, liveRunOf, liveRuns, processOf, type RunRow } from '../records/runs';
import { discardBrokenSpares } from '../worktrees/unfinished';
import { closeAgent, endRun, reconcile } from './close';
import type { Lifecycle } from './host';
import { isStepUnderWay, isWindowOpen, withAgentLock } from './lock';
import { isHalfDone, repairAgent, UNFINISHED } from './repair';
import { closeTerminalsOnRequest } from './terminal';

/** Terminals were seen to return 1.8 s after activation, and 10 s after it on a busy machine. */
const TERMINALS_RETURN_MS = 30_000;

/** A window that is stalled does not keep a dead agent active for longer. */
const VERDICT_WAIT_MS = 5000;

/** Keeps the records true to the OS and to this window's terminals. */
export function createSupervisor(life: Lifecycle, terminalsReturnMs = TERMINALS_RETURN_MS) {
  const { store, host, windowId } = life;
  const unclaimedSince = new Map<string, number>();
  const steps = new Map<string, Promise<void>>();

  // After a reload these are this window's to find again. A later run's terminal is in another window.
  const expected = new Set(
    liveRuns(store.read).flatMap((run) => (run.workspace === host.workspace ? [run.id] : [])),
  );

  const runOf = (pid: number) => liveRuns(store.read).find((run) => run.pid === pid);
  const hasTerminal = (run: RunRow) => run.pid !== null && host.terminals.has(run.pid);
  const isElsewhere = (run?: RunRow) =>
    !!run && run.windowId !== windowId && isWindowOpen(store, run.windowId);
  const isUnclaimed = (run: RunRow) => run.windowId !== windowId && !isElsewhere(run);

  function step(agentId: string, body: () => Promise<void>): Promise<void> {
    const done = withAgentLock(store, agentId, body)
      .catch(host.log.error)
      .finally(() => {
        if (steps.get(agentId) === done) steps.delete(agentId);
      });
    steps.set(agentId, done);
    return done;
  }

  async function claim(run: RunRow): Promise<void> {
    const root = processOf(run);
    if (!root || !(await isAlive(root))) return;
    expected.delete(run.id);
    await store.write((tx) =>
      tx.run('UPDATE runs SET windowId = ? WHERE id = ? AND windowId = ?', windowId, run.id, run.windowId),
    );
  }

  function isUnreachable(run: RunRow): boolean {
    if (!expected.has(run.id) || hasTerminal(run) || !isUnclaimed(run)) {
      unclaimedSince.delete(run.id);
      return false;
    }
    // The wait starts when its window goes, as that window may only be reloading.
    const since = unclaimedSince.get(run.id) ?? performance.now();
    unclaimedSince.set(run.id, since);
    return performance.now() - since >= terminalsReturnMs;
  }

  const isInOrder = (agentId: string) =>
    findAgent(store.read, agentId)?.state === 'active' && !isHalfDone(store.read, agentId);

  /** Only the window that shows a terminal can tell the trash can from a crash, and it may hear of it last. */
  async function awaitVerdict(run: RunRow): Promise<void> {
    const isShown = hasTerminal(run) || isElsewhere(run);
    const hasEnded = () => liveRunOf(store.read, run.agentId)?.id !== run.id || undefined;
    if (isShown) await store.until(hasEnded, AbortSignal.timeout(VERDICT_WAIT_MS));
  }

  const repair = (agentId: string) =>
    isStepUnderWay(store, agentId) ? undefined : step(agentId, () => repairAgent(life, agentId));

  function checkAgent(agentId: string): Promise<void> | undefined {
    const run = liveRunOf(store.read, agentId);
    const root = run && processOf(run);
    if (!run || !root || run.ending === 'close' || run.ending === 'abort' || !isInOrder(agentId))
      return repair(agentId);
    if (!looksAlive(root)) return awaitVerdict(run).then(() => repair(agentId));

    if (hasTerminal(run) && isUnclaimed(run)) return claim(run);
    if (!isUnreachable(run)) return undefined;
    return step(agentId, async () => {
      const latest = findRun(store.read, run.id);
      if (latest?.endedAt !== null || !isUnreachable(latest)) return;
      host.log.info(`process ${run.pid} has no terminal left, and is ended`);
      await endRun(life, agentId, 'abort');
    });
  }

  const watched = () =>
    store.read
      .all<{ id: string }>(
        `SELECT id FROM agents WHERE state = 'active'
         UNION SELECT agentId FROM runs INDEXED BY one_live_run_per_agent WHERE endedAt IS NULL
         UNION ${UNFINISHED}`,
      )
      .map(({ id }) => id);

  /** The editor reports the end of a process whose terminal it shows here, so that one needs no watching. */
  function isSettledHere(agentId: string): boolean {
    const run = liveRunOf(store.read, agentId);
    return run?.windowId === windowId && run.ending === null && hasTerminal(run) && isInOrder(agentId);
  }

  function adopt(pid: number | null): void {
    const run = pid === null ? undefined : runOf(pid);
    if (run && run.windowId !== windowId && hasTerminal(run)) claim(run).catch(host.log.error);
  }

  closeTerminalsOnRequest(life);

  return {
    hasWork: () => !watched().every(isSettledHere),

    /** Looks at every agent that should have a process. */
    async check(): Promise<void> {
      await Promise.all(watched().map((id) => steps.get(id) ?? checkAgent(id)));
    },

    /** Once at the start: the exact test, which a pid reused since the last session cannot pass. */
    async start(): Promise<void> {
      for (const run of liveRuns(store.read)) adopt(run.pid);
      const unwatched = watched().filter((id) => !isElsewhere(liveRunOf(store.read, id)));
      await Promise.all([...unwatched.map(repair), discardBrokenSpares(store)]);
    },

    terminalOpened: adopt,

    terminalClosed(pid: number, byUser: boolean): void {
      const run = runOf(pid);
      if (!run) return;
      void step(run.agentId, async () => {
        // It may have been deleted while this step waited.
        if (!findAgent(store.read, run.agentId)) return;
        const current = liveRunOf(store.read, run.agentId);
        // The trash can closes the agent, unless it has been started again since.
        if (byUser && (!current || current.id === run.id)) await closeAgent(life, run.agentId);
        else await reconcile(life, run.agentId);
      });
    },

    idle: () => Promise.all(steps.values()),
  };
}

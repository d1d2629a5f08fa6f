import { liveRunOf } from '../records/runs';
import { endRun } from './close';
import type { Lifecycle } from './host';
import { isWindowOpen, withAgent } from './lock';
import { bringBack } from './reopen';

/**
 * In a browser, a terminal stays with the workspace that opened it, and adding a folder to a window
 * makes another workspace. The agent then runs on where no open window can show it.
 */
export function createStrandedAgents(life: Lifecycle) {
  const { store, host } = life;

  function has(id: string): boolean {
    const run = liveRunOf(store.read, id);
    if (!run?.pid || run.workspace === host.workspace || host.terminals.has(run.pid)) return false;
    return !isWindowOpen(store, run.windowId);
  }

  /** Unlike a close and a reopen, this leaves its worktree alone. */
  const restartHere = (id: string) =>
    withAgent(store, id, async () => {
      if (!has(id)) return;
      await endRun(life, id, 'abort');
      await bringBack(life, id, false);
    });

  return { has, restartHere };
}

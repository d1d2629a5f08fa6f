import type { AgentRow } from '../records/agents';
import type { Store } from '../storage/store';
import { keepTranscript } from './home';

/** A CLI writes its transcript a moment after it reports the turn. */
const SETTLE_MS = 2000;

/** Copies the transcripts of this window's runs after their turns, since the editor may quit before a close. */
export function keepTranscriptsFresh(store: Store, windowId: string, onError: (error: unknown) => void) {
  let copied = new Map<string, string | null>();
  let timer: NodeJS.Timeout | undefined;

  function copy(): void {
    timer = undefined;
    const agents = store.read.all<AgentRow>(
      `SELECT agents.* FROM runs INDEXED BY one_live_run_per_agent JOIN agents ON agents.id = runs.agentId
       WHERE runs.endedAt IS NULL AND windowId = ? AND status = 'idle' AND ending IS NULL`,
      windowId,
    );
    for (const agent of agents) {
      if (copied.get(agent.id) !== agent.lastTurnId) keepTranscript(agent).catch(onError);
    }
    copied = new Map(agents.map(({ id, lastTurnId }) => [id, lastTurnId]));
  }

  const unsubscribe = store.onChange((changed) => {
    if (changed('runs')) timer ??= setTimeout(copy, SETTLE_MS);
  });
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}

import { reasonOf } from '../../protocol/errors';
import type { PromptOrder, RunEvent } from '../../protocol/events';
import type { Item, Params, Request, Turn } from './protocol';

type Running = { id: string; prompted: boolean; reply?: string | undefined };

/** Puts Muster's prompts into the conversation that the terminal shows, and reports its turns. */
export function createTurns(report: (event: RunEvent) => void) {
  let thread: { id: string; request: Request } | undefined;
  let running: Running | undefined;
  /** Muster's prompts that have not entered, each with the turn of Codex's that took it, once known. */
  const sent = new Map<string, string | undefined>();
  let stopWanted: string[] = [];
  let stopsDone = new Set<string>();

  function enter(turn: Running, turnId: string): void {
    sent.delete(turnId);
    turn.prompted = true;
    report({ type: 'entered', turnId });
  }

  function refuse(turnId: string, error?: string): void {
    if (sent.delete(turnId)) report({ type: 'refused', turnId, error });
  }

  function stopIfWanted(): void {
    // To stop a steering message that still waits would stop the turn that it was meant for.
    const isWaiting = (id: string) => sent.has(id) && (!running || running.prompted);
    const due = stopWanted.filter((id) => !stopsDone.has(id) && !isWaiting(id));
    if (due.length === 0) return;

    stopsDone = new Set([...stopWanted.filter((id) => stopsDone.has(id)), ...due]);
    // The turn may end by itself before the request arrives.
    if (running)
      thread?.request('turn/interrupt', { threadId: thread.id, turnId: running.id }).catch(() => {});
  }

  function read(turn: Running, { type, clientId, content = [], text }: Item): void {
    if (type === 'userMessage') {
      if (clientId && sent.has(clientId)) enter(turn, clientId);
      else report({ type: 'prompted', text: content.map((part) => part.text).join(''), source: 'terminal' });
      turn.prompted = true;
    } else if ((type === 'agentMessage' || type === 'plan') && text) {
      if (!turn.prompted) report({ type: 'prompted', text: '', source: 'cli' });
      turn.prompted = true;
      turn.reply = text;
    }
  }

  function end(turn: Running, { status, error }: Omit<Turn, 'id'>): void {
    running = undefined;
    // A prompt can end its turn before it is recorded, as when a hook blocks it. Steering is just dropped.
    const left = [...sent].flatMap(([turnId, takenBy]) => (takenBy === turn.id ? [turnId] : []));
    if (!turn.prompted && left[0]) enter(turn, left[0]);
    for (const turnId of left) refuse(turnId);

    const outcome = status === 'completed' || status === 'interrupted' ? status : 'failed';
    const reason = outcome === 'failed' ? (error?.message ?? status) : undefined;
    report({ type: 'ended', outcome, reply: turn.reply, error: reason });
  }

  return {
    isRunning: () => running !== undefined,

    enter(id: string, request: Request): void {
      thread = { id, request };
    },

    /** No more news will come of the conversation's turn. */
    leave(): void {
      if (running) end(running, { status: 'interrupted', error: null });
      // These may have reached the model, and so must not be sent again.
      for (const turnId of sent.keys()) {
        enter({ id: '', prompted: true }, turnId);
        report({ type: 'ended', outcome: 'interrupted' });
      }
      thread = undefined;
    },

    /** The server starts a turn with it, or adds it to the one that runs. */
    prompt({ turnId, text }: PromptOrder): void {
      if (!thread) {
        report({ type: 'refused', turnId });
        return;
      }

      sent.set(turnId, undefined);
      const input = [{ type: 'text', text, text_elements: [] }];
      thread
        .request<{ turn: Turn }>('turn/start', { threadId: thread.id, clientUserMessageId: turnId, input })
        .then(
          ({ turn }) => sent.has(turnId) && sent.set(turnId, turn.id),
          (error) => refuse(turnId, reasonOf(error)),
        );
    },

    stop(turnIds: string[]): void {
      stopWanted = turnIds;
      stopIfWanted();
    },

    notice(method: string, { threadId, turnId, turn, item }: Params): void {
      if (!thread || threadId !== thread.id) return;

      if (method === 'turn/started' && turn) running = { id: turn.id, prompted: false };
      // The terminal may have come upon a turn that was under way.
      if (method === 'item/started' && turnId && item?.type === 'agentMessage') {
        running ??= { id: turnId, prompted: false };
      }
      if (method === 'item/completed' && running && item) read(running, item);
      if (method === 'turn/completed' && turn) end(running ?? { id: turn.id, prompted: false }, turn);
      stopIfWanted();
    },
  };
}

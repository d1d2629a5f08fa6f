import { reasonOf } from '../../protocol/errors';
import type { PromptOrder, RunEvent } from '../../protocol/events';
import { defuse } from '../keys';
import type { Choice, Failure, Message, OpenCode } from './mod-api';
import type { Sessions } from './sessions';
import { followTyped } from './typed';
import { endingOf, reasonOfFailure, tokensOf } from './words';

type Listener = { report(event: RunEvent): void; changed(): void; choice(): Choice | undefined };

type Turn = {
  /** The conversation of its latest prompt. The user can leave one at work, and prompt in another. */
  sessionID: string;
  failure?: Failure | undefined;
  /** Muster's latest prompt, until the model takes a step with it. */
  unheard?: Choice | undefined;
};

/** Puts Muster's prompts into OpenCode, and tells when a turn begins and ends. */
export function followTurns(api: OpenCode, sessions: Sessions, { report, changed, choice }: Listener) {
  const busy = new Set<string>();
  const sent = new Map<string, Choice>();
  let turn: Turn | undefined;
  let calls = 0;
  let activity = 0;
  let stopsSeen: string[] = [];
  let stopping = false;

  function enter(turnId: string, sessionID: string): void {
    const unheard = sent.get(turnId);
    if (!sent.delete(turnId)) return;
    turn = { sessionID, unheard };
    report({ type: 'entered', turnId });
  }

  /** OpenCode says `idle` too early after an error, so a turn also lasts as long as Muster's calls. */
  async function during(call: () => Promise<unknown>): Promise<void> {
    calls += 1;
    activity += 1;
    changed();
    await call().catch(() => {});
    calls -= 1;
    await settle();
  }

  async function send({ turnId, text }: PromptOrder): Promise<void> {
    // Muster's tools are missing if no window served the gateway as OpenCode started.
    if (api.state.mcp().some(({ name, status }) => name === 'muster' && status === 'failed')) {
      await api.client.mcp.connect({ name: 'muster' });
    }

    const chosen = choice();
    const sessionID = chosen && (turn?.sessionID ?? (await sessions.open()));
    if (!chosen || !sessionID || stopsSeen.includes(turnId)) return report({ type: 'refused', turnId });

    sent.set(turnId, chosen);
    // OpenCode writes a prompt's escapes to its terminal as they are.
    const parts = [{ type: 'text', text: defuse(text), metadata: { musterTurn: turnId } }];
    const { error } = await api.client.session.prompt({ sessionID, ...chosen, parts });
    // The answer can overtake the events.
    if (!error) enter(turnId, sessionID);
    else if (sent.has(turnId)) throw new Error(reasonOfFailure(error));
    else if (turn) turn.failure ??= error;
  }

  async function settle(): Promise<void> {
    if (calls === 0 && !turn) stopping = false;
    if (!turn || calls > 0 || busy.has(turn.sessionID)) return changed();

    const asked = ++activity;
    const { sessionID } = turn;
    const read = await api.client.session.messages({ sessionID, limit: 1 }).catch(() => undefined);
    if (asked !== activity) return;

    const last = read?.data?.at(-1);
    if (last?.info.role === 'user' && turn.unheard && !turn.failure && !stopping) return repeat(turn, last);
    report({ type: 'ended', ...endingOf(last, turn.failure) });
    turn = undefined;
    stopping = false;
    changed();
  }

  /** A prompt that comes just as the model finishes is saved but not answered. This adds nothing to it. */
  async function repeat(open: Turn, { info }: Message): Promise<void> {
    const chosen = open.unheard;
    open.unheard = undefined;
    if (!chosen) return;
    await during(() =>
      api.client.session.prompt({ sessionID: info.sessionID, messageID: info.id, ...chosen, parts: [] }),
    );
  }

  function abort(): void {
    for (const sessionID of busy) api.client.session.abort({ sessionID }).catch(() => {});
  }

  followTyped(api, sessions, (sessionID, text) => {
    if (text || !turn) report({ type: 'prompted', text, source: text ? 'terminal' : 'cli' });
    turn = { sessionID };
  });

  api.event.on('message.part.updated', ({ properties: { part } }) => {
    if (part.type === 'text' && part.metadata?.musterTurn) enter(part.metadata.musterTurn, part.sessionID);
    // The steps that a fork copies cost nothing.
    if (part.type === 'step-finish' && busy.has(part.sessionID)) {
      report({ type: 'usage', ...tokensOf(part.tokens), cost: part.cost });
    }
  });

  api.event.on('session.error', ({ properties: { sessionID, error } }) => {
    if (turn && turn.sessionID === sessionID) turn.failure ??= error;
  });

  // A rejection in the terminal ends the turn on purpose, with whatever waited in it.
  const dropUnheard = () => {
    if (turn) turn.unheard = undefined;
  };
  api.event.on('permission.replied', ({ properties }) => properties.reply === 'reject' && dropUnheard());
  api.event.on('question.rejected', dropUnheard);

  api.event.on('session.status', ({ properties: { sessionID, status } }) => {
    if (status.type === 'idle') busy.delete(sessionID);
    else busy.add(sessionID);

    if (status.type === 'busy' && turn?.sessionID === sessionID) {
      // A further step means that OpenCode got over any failure, as it does when it compacts.
      turn = { sessionID };
      activity += 1;
      if (stopping) abort();
    }
    void settle();
  });

  return {
    isWorking: () => turn !== undefined || calls > 0 || busy.size > 0,

    prompt(order: PromptOrder): void {
      void during(() =>
        send(order).catch((error) => {
          sent.delete(order.turnId);
          report({ type: 'refused', turnId: order.turnId, error: reasonOf(error) });
        }),
      );
    },

    stop(turnIds: string[]): void {
      const fresh = turnIds.some((id) => !stopsSeen.includes(id));
      stopsSeen = turnIds;
      if (!fresh || (!turn && calls === 0)) return;
      stopping = true;
      abort();
    },
  };
}

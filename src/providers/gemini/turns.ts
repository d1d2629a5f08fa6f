import type { RunEvent } from '../../protocol/events';
import type { Gemini, Request, StreamEvent } from './mod-api';
import type { Prompter } from './prompter';

/** One prompt's requests to the model: the first, and one more after each round of tools. */
type Turn = {
  promptId: string;
  signal: AbortSignal;
  streaming: boolean;
  reply: string;
  error?: string | undefined;
  awaitsTools: boolean;
};

const FAILURES = new Set([
  'invalid_stream',
  'loop_detected',
  'max_session_turns',
  'context_window_will_overflow',
  'agent_execution_blocked',
  'agent_execution_stopped',
]);

type Listener = { report(event: RunEvent): void; beforeTurn(): void; afterTurn(): void; lookAgain(): void };

/** Follows turns where every prompt passes on its way to the model, whoever submitted it. */
export function watchTurns(gemini: Gemini, prompter: Prompter, listener: Listener) {
  const { report, beforeTurn, afterTurn, lookAgain } = listener;
  const original = gemini.GeminiClient.prototype.sendMessageStream;
  let current: Turn | undefined;

  function begin(request: Request, submitted: unknown): Request {
    beforeTurn();
    if (typeof submitted !== 'string') {
      report({ type: 'prompted', text: '', source: 'cli' });
      return request;
    }
    const own = prompter.claim(submitted);
    if (own === undefined) report({ type: 'prompted', text: submitted, source: 'terminal' });
    return own ?? request;
  }

  function end(): void {
    if (!current) return;
    const { signal, awaitsTools, reply, error } = current;
    current = undefined;

    // Tools whose results never went back to the model were denied.
    const outcome = signal.aborted || awaitsTools ? 'interrupted' : error ? 'failed' : 'completed';
    report({
      type: 'ended',
      outcome,
      reply: reply || undefined,
      error: outcome === 'failed' ? error : undefined,
    });
    if (outcome !== 'completed') prompter.withdraw();
    afterTurn();
  }

  function note(turn: Turn, { type, value }: StreamEvent): void {
    const details = value as { error?: unknown; reason?: string; message?: string } | undefined;
    if (type === 'content') {
      // A hook that rejects an answer has the model try again.
      turn.reply = (turn.error ? '' : turn.reply) + value;
      turn.error = undefined;
    }
    if (type === 'retry') turn.reply = '';
    if (type === 'tool_call_request') turn.awaitsTools = true;
    if (type === 'error') fail(turn, gemini.parseAndFormatApiError(details?.error));
    if (FAILURES.has(type)) fail(turn, details?.reason ?? details?.message ?? type.replaceAll('_', ' '));
  }

  const fail = (turn: Turn, error: string) => Object.assign(turn, { error, awaitsTools: false });

  gemini.GeminiClient.prototype.sendMessageStream = async function* (asked, signal, promptId, ...rest) {
    const [turns, submitted, ...others] = rest;
    // The method calls itself to retry, and those events pass through the outer call.
    if (current?.promptId === promptId && current.streaming) {
      return yield* original.call(this, asked, signal, promptId, ...rest);
    }

    const continues = current?.promptId === promptId && typeof submitted !== 'string';
    if (!continues) end();
    const request = continues ? prompter.steer(asked) : begin(asked, submitted);
    const shown = typeof request === 'string' && request !== asked ? request : submitted;

    const turn: Turn = { promptId, signal, streaming: true, reply: '', awaitsTools: false };
    current = turn;
    lookAgain();

    const stream = original.call(this, request, signal, promptId, turns, shown, ...others);
    try {
      for (;;) {
        const step = await stream.next();
        if (step.done) return step.value;
        note(turn, step.value);
        yield step.value;
      }
    } catch (error) {
      fail(turn, gemini.parseAndFormatApiError(error));
      throw error;
    } finally {
      await stream.return(undefined);
      turn.streaming = false;
      lookAgain();
    }
  };

  return {
    isOpen: () => current !== undefined,
    isStoppable: () => current !== undefined && !current.signal.aborted,
    /** The CLI shows no work. It does so a moment before an interrupted request has wound down. */
    cliIsIdle(): void {
      if (current?.streaming === false) end();
    },
  };
}

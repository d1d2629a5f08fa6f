import { reasonOf } from '../../protocol/errors';
import type { PromptOrder, RunEvent } from '../../protocol/events';
import type { Request, Ui } from './mod-api';
import { asPlainText } from './words';

type Pending = {
  turnId: string;
  text: string;
  steer: boolean;
  /** What the CLI was given for it, and when the CLI was last seen to be busy since. */
  submitted?: { text: string; busyAt: number };
};

/** The CLI drops a prompt in silence when it is not quite ready for it. */
const DROPPED_AFTER_MS = 10_000;

/** Puts Muster's prompts into Gemini CLI, past its input box, so that a draft stays as it is. */
export function createPrompter(report: (event: RunEvent) => void, lookAgain: () => void) {
  let pending: Pending[] = [];

  function settle(prompt: Pending, event: { type: 'entered' } | { type: 'refused'; error?: string }): void {
    if (!pending.includes(prompt)) return;
    pending = pending.filter((other) => other !== prompt);
    report({ ...event, turnId: prompt.turnId });
  }

  return {
    add({ turnId, text, steer }: PromptOrder): void {
      pending.push({ turnId, text: asPlainText(text), steer });
      lookAgain();
    },

    /** Gives back the prompts that the CLI has not been given: these, or all. */
    withdraw(turnIds?: string[]): void {
      for (const prompt of pending) {
        if (!prompt.submitted && (turnIds?.includes(prompt.turnId) ?? true))
          settle(prompt, { type: 'refused' });
      }
    },

    /** Called after every change, with whether the CLI is at its prompt. */
    deliver(ui: Ui, idle: boolean): void {
      const [next] = pending;
      if (!next) return;

      if (next.submitted) {
        if (!idle) next.submitted.busyAt = performance.now();
        if (performance.now() - next.submitted.busyAt > DROPPED_AFTER_MS) settle(next, { type: 'refused' });
        return;
      }
      if (!idle) return;

      // An `@` would attach a file, or ask for leave to read it. `claim` restores the text.
      next.submitted = { text: next.text.replaceAll('@', '\\@'), busyAt: performance.now() };
      ui.submit(next.submitted.text).catch((error) =>
        settle(next, { type: 'refused', error: reasonOf(error) }),
      );
      setTimeout(function check() {
        lookAgain();
        if (pending.includes(next)) setTimeout(check, DROPPED_AFTER_MS / 4).unref();
      }, DROPPED_AFTER_MS).unref();
    },

    /** A prompt is going to the model. If it is Muster's, returns its true text. */
    claim(submitted: string): string | undefined {
      const prompt = pending.find((each) => each.submitted?.text.trim() === submitted.trim());
      if (prompt) settle(prompt, { type: 'entered' });
      return prompt?.text;
    },

    /** Steering messages go along with the next results of a tool, as the CLI's own hints do. */
    steer(request: Request): Request {
      if (typeof request === 'string') return request;
      const steering = pending.filter(({ steer, submitted }) => steer && !submitted);
      for (const prompt of steering) settle(prompt, { type: 'entered' });
      return [...steering.map(({ text }) => ({ text })), ...request];
    },
  };
}

export type Prompter = ReturnType<typeof createPrompter>;

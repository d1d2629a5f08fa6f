import { reasonOf } from '../../protocol/errors';
import type { PromptOrder, RunEvent } from '../../protocol/events';
import type { Claude, Draft, Submitted } from './mod-api';

type Pending = { turnId: string; text: string };
export type PromptBox = Claude['prompt'] & { abort(turnId: string): Promise<void> };

const PLACEHOLDER = '[prompt from Muster]';

/** Claude Code takes a leading slash for a command, from a mod too. */
const asPlainText = (text: string) => text.replace(/^\s*\//, '\\/');

/** Puts Muster's prompts into Claude Code, and tells them from those that the user types. */
export function createPrompter(report: (event: RunEvent) => void) {
  let box: PromptBox | undefined;
  let runningTurn: string | undefined;
  let stopWanted: string[] = [];
  let stops = 0;
  let submitted: Pending[] = [];
  let entered: Pending[] = [];
  let typed: string[] = [];
  let staged: (Pending & { draft: Draft }) | undefined;

  function enter(prompt: Pending): void {
    if (!submitted.includes(prompt)) return;
    submitted = submitted.filter((other) => other !== prompt);
    entered.push(prompt);
    report({ type: 'entered', turnId: prompt.turnId });
  }

  function refuse(prompt: Pending, error?: string): void {
    submitted = submitted.filter((other) => other !== prompt);
    report({ type: 'refused', turnId: prompt.turnId, error });
  }

  /** What the user typed becomes a turn once it reaches the model. Those queued before it go along. */
  function typedEntered(text: string): boolean {
    const last = typed.findLastIndex((each) => text.includes(each) || each.startsWith('/'));
    for (const prompt of typed.splice(0, last + 1))
      report({ type: 'prompted', text: prompt, source: 'terminal' });
    return last !== -1;
  }

  function abortIfWanted(): void {
    if (runningTurn && entered.some(({ turnId }) => stopWanted.includes(turnId))) {
      // The turn may end by itself before the request arrives.
      box?.abort(runningTurn).catch(() => {});
    }
  }

  /**
   * After Escape, Claude Code takes the next prompt only from the keyboard. The user has asked for
   * this one, so a placeholder waits in the box for the terminal's Enter, and the draft comes back after.
   */
  async function stage(into: PromptBox, prompt: Pending): Promise<void> {
    const draft = await into.read();
    if (!(await into.fill({ text: PLACEHOLDER })).isFilled) return refuse(prompt);
    staged = Object.assign(prompt, { draft });
    report({ type: 'staged', turnId: prompt.turnId });
  }

  return {
    attach(to: PromptBox): void {
      box = to;
    },

    async prompt({ turnId, text, steer }: PromptOrder): Promise<void> {
      if (!box) return;
      const prompt = { turnId, text: asPlainText(text) };
      const stopsBefore = stops;
      submitted.push(prompt);
      try {
        const { drop } = await box.submit({ text: prompt.text, asUser: true, wait: !steer });
        if (drop === undefined) enter(prompt);
        // The user pressed Escape while it waited, and decides whether it is still wanted.
        else if (stops !== stopsBefore) refuse(prompt);
        else if (drop.includes('session was stopped')) await stage(box, prompt);
        else refuse(prompt, drop);
      } catch (error) {
        refuse(prompt, reasonOf(error));
      }
    },

    stop(turnIds: string[]): void {
      stopWanted = turnIds;
      if (staged && turnIds.includes(staged.turnId)) {
        void box?.fill(staged.draft);
        refuse(staged);
        staged = undefined;
      }
      // A typed turn has no id here, so any order to stop that is not for a waiting prompt is for it.
      if (runningTurn && turnIds.some((id) => !submitted.some(({ turnId }) => turnId === id))) {
        box?.abort(runningTurn).catch(() => {});
      }
    },

    userStopped(): void {
      stops += 1;
    },

    /** The user pressed Enter, or the terminal did for a staged prompt. */
    async submit(text: string, send: (text: string) => Promise<Submitted>): Promise<Submitted> {
      const prompt = staged;
      staged = undefined;

      if (!prompt || !text.includes(PLACEHOLDER)) {
        if (prompt) refuse(prompt);
        typed.push(text);
        const result = await send(text);
        if (result.drop !== undefined) typed = typed.filter((each) => each !== text);
        return result;
      }

      const result = await send(prompt.text);
      if (result.drop === undefined) enter(prompt);
      else refuse(prompt, result.drop);
      // Keys that the user pressed in between belong to the draft.
      void box?.fill({ text: prompt.draft.text + text.replace(PLACEHOLDER, '') });
      return result;
    },

    turnStarted(turnId: string, text: string): void {
      runningTurn = turnId;
      const own = submitted.find((prompt) => prompt.text === text);
      if (own) enter(own);
      else if (entered.length === 0 && !typedEntered(text)) {
        report({ type: 'prompted', text: '', source: 'cli' });
      }
      abortIfWanted();
    },

    typedEntered,

    turnEnded(): void {
      runningTurn = undefined;
      entered = [];
    },
  };
}

import type { TurnSource } from '../protocol/turns';
import { attachmentsOf, type TurnRow } from '../records/turns';

// These words are for models, so they are not in the catalogue.
const INTRODUCTIONS: Partial<Record<TurnSource, (sender: string) => string>> = {
  message: (sender) =>
    `A message from your colleague ${sender}, not from the user. Answer with send_message only if it needs an answer.`,
  delegation: (sender) =>
    `Your colleague ${sender} delegates this to you. Your final reply goes back to them.`,
  automation: () => 'A scheduled prompt from one of your automations. The user may not be watching.',
  answer: (sender) => `About the work that you delegated to your colleague ${sender}:`,
};

/** The turn as its CLI gets it: who sent it, what is attached, and its text. */
export function promptOf(turn: TurnRow): string {
  const introduction = INTRODUCTIONS[turn.source]?.(
    `${JSON.stringify(turn.senderName)} (id ${turn.senderId})`,
  );
  const attached = attachmentsOf(turn).map(({ path }) => `Attached file: ${path}`);
  return [introduction, attached.join('\n'), turn.text].filter(Boolean).join('\n\n');
}

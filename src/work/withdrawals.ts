import type { TurnRow } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { queuedTurns, queueTurn } from './queue';

const QUOTED = 200;

// These words are for models, so they are not in the catalogue.
const HEADING =
  'The user has withdrawn the turns below. Do not rely on what you said, concluded or changed in them, and do not redo them unless asked.';

function describe({ text, reply, createdAt, withdrawnReason }: TurnRow): string {
  const quote = (words: string) => JSON.stringify(words.slice(0, QUOTED));
  const answered = reply ? `, which you answered with ${quote(reply)}` : '';
  return `- The turn of ${createdAt} that began ${quote(text)}${answered}. Reason: ${withdrawnReason}`;
}

/** What the agent must know of its withdrawn turns; empty if it has none. */
export function withdrawalsOf(reader: Reader, agentId: string): string {
  const turns = reader.all<TurnRow>(
    'SELECT * FROM turns INDEXED BY withdrawn_turns WHERE agentId = ? AND withdrawnAt IS NOT NULL ORDER BY seq',
    agentId,
  );
  return turns.length > 0 ? [HEADING, ...turns.map(describe)].join('\n') : '';
}

export function tellOfWithdrawal(tx: Transaction, turn: TurnRow, filesReversed: boolean): void {
  const files = filesReversed
    ? 'Its changes to files have been reversed, so read a file again before you edit it.'
    : 'No file was changed back.';
  queueNotice(tx, turn.agentId, [HEADING, describe(turn), files].join('\n'));
}

/** For a CLI that takes no instructions as it starts. */
export function remindOfWithdrawals(tx: Transaction, agentId: string): void {
  const text = withdrawalsOf(tx, agentId);
  const waits = tx.get(
    "SELECT 1 FROM turns WHERE agentId = ? AND state = 'queued' AND instr(text, ?) = 1",
    agentId,
    text,
  );
  if (text && !waits) queueNotice(tx, agentId, text);
}

/** A notice goes before all that is queued, which might otherwise build on what was withdrawn. */
function queueNotice(tx: Transaction, agentId: string, text: string): void {
  const priority = (queuedTurns(tx, agentId, 1)[0]?.priority ?? 0) + 1;
  const { id } = queueTurn(tx, {
    agentId,
    source: 'muster',
    text: `${text}\nAnswer only "Noted."`,
    steer: true,
  });
  tx.update('turns', id, { priority });
}

import { randomUUID } from 'node:crypto';
import type { Translate } from '../locale/translator';
import { MusterError } from '../protocol/errors';
import type { AgentRow, Flag } from '../records/agents';
import { liveRunOf } from '../records/runs';
import type { TurnRow } from '../records/turns';
import type { Reader, Transaction } from '../storage/transaction';
import { settleTurn } from '../work/settle';

export type ConsentRow = { id: string; fromId: string; toId: string; profiles: string; allow: Flag | null };

/** Every profile whose permissions the agent can use: now, at its next start, and for its jobs. */
function profilesOf(reader: Reader, { id, profile, codingProfile }: AgentRow): string {
  const all = [profile, codingProfile ?? profile, liveRunOf(reader, id)?.profile ?? profile];
  return [...new Set(all)].sort().join(', ');
}

/**
 * A colleague on another profile may be allowed more, so reaching it takes the user's consent, once for
 * the pair and its profiles. Returns the id of the request that the turn must wait for, if any.
 */
export function consentToAwait(tx: Transaction, from: AgentRow, to: AgentRow): string | undefined {
  const [own, theirs] = [profilesOf(tx, from), profilesOf(tx, to)];
  if (own === theirs) return undefined;

  const pair = JSON.stringify([`${from.id} ${own}`, `${to.id} ${theirs}`].sort());
  const known = tx.get<ConsentRow>('SELECT * FROM consents WHERE pair = ?', pair);
  if (known) return known.allow === null ? known.id : undefined;

  const id = randomUUID();
  tx.insert('consents', { id, fromId: from.id, toId: to.id, pair, profiles: theirs });
  return id;
}

export const turnsAwaiting = (reader: Reader, consentId: string) =>
  reader.all<TurnRow>('SELECT * FROM turns WHERE consentId = ? ORDER BY seq', consentId);

/** A refusal cancels what waited, and is not kept, so that a slip of the mouse is not for ever. */
export function answerConsent(
  tx: Transaction,
  { id, allow }: { id: string; allow: boolean },
  t: Translate,
): void {
  if (!tx.run('UPDATE consents SET allow = ? WHERE id = ? AND allow IS NULL', allow, id)) {
    throw new MusterError('conflict', 'approval.expired');
  }

  for (const turn of turnsAwaiting(tx, id)) {
    if (allow) tx.update('turns', turn.id, { consentId: null });
    else settleTurn(tx, turn, { state: 'cancelled', error: t.unmarked('reason.noConsent') });
  }
  if (!allow) tx.run('DELETE FROM consents WHERE id = ?', id);
}

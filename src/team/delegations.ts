import { randomUUID } from 'node:crypto';
import type { Page, Paging } from '../protocol/action';
import { MusterError } from '../protocol/errors';
import type { Delegation } from '../protocol/team';
import { getAgent, getUnfencedAgent } from '../records/agents';
import { fingerprint, isRepeat, now } from '../records/requests';
import { openTurns } from '../records/turns';
import { bySeq, toPageBySeq } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';
import { requirePromptable, stopTurn } from '../work/turns';
import { type Letter, post } from './messages';

const OUTSTANDING_LIMIT = 12;

type DelegationRow = Delegation & { seq: number; request: string };

const SELECT = `SELECT delegations.seq, delegations.id, delegations.request, delegations.state, delegations.createdAt,
    fromId AS "from", toId AS "to", sender.name AS fromName, receiver.name AS toName, turnId, turns.text
  FROM delegations JOIN agents AS sender ON sender.id = fromId JOIN agents AS receiver ON receiver.id = toId
  JOIN turns ON turns.id = turnId`;

const present = ({ seq, request, ...delegation }: DelegationRow): Delegation => delegation;
const find = (reader: Reader, id: string) =>
  reader.get<DelegationRow>(`${SELECT} WHERE delegations.id = ?`, id);

function getDelegation(reader: Reader, id: string): Delegation {
  const row = find(reader, id);
  if (!row) throw new MusterError('not-found', 'delegation.notFound');
  return present(row);
}

export function createDelegation(
  tx: Transaction,
  { id = randomUUID(), ...letter }: Letter,
  byAgent: boolean,
): Delegation {
  const { from, to, text } = letter;
  const request = fingerprint([from, to, text]);
  const existing = find(tx, id);
  if (isRepeat(existing, request)) return present(existing);

  getUnfencedAgent(tx, from);
  const receiver = getUnfencedAgent(tx, to);
  requirePromptable(receiver);
  // The user can see that an agent is away, but a colleague would wait in silence.
  if (byAgent && receiver.state !== 'active')
    throw new MusterError('conflict', 'delegation.away', { name: receiver.name });
  if (openTurns(tx, from).some(({ source }) => source === 'delegation'))
    throw new MusterError('invalid', 'delegation.depth');

  for (const [column, agentId] of [
    ['fromId', from],
    ['toId', to],
  ] as const) {
    const outstanding = tx.all(
      `SELECT 1 FROM delegations WHERE ${column} = ? AND state = 'outstanding'`,
      agentId,
    );
    if (outstanding.length >= OUTSTANDING_LIMIT) {
      throw new MusterError('invalid', 'delegation.tooMany', {
        name: getAgent(tx, agentId).name,
        limit: OUTSTANDING_LIMIT,
      });
    }
  }

  const turn = post(tx, letter, 'delegation', byAgent);
  tx.insert('delegations', {
    id,
    request,
    fromId: from,
    toId: to,
    turnId: turn.id,
    state: 'outstanding',
    createdAt: now(),
  });
  return getDelegation(tx, id);
}

/** It stays outstanding until its turn has settled. */
export function cancelDelegation(tx: Transaction, id: string): Delegation {
  stopTurn(tx, getDelegation(tx, id).turnId);
  return getDelegation(tx, id);
}

export function listDelegations(
  reader: Reader,
  { agentId, newestFirst, limit, cursor }: { agentId: string; newestFirst: boolean } & Paging,
): Page<Delegation> {
  getAgent(reader, agentId);
  const { range, from } = bySeq(newestFirst, cursor);
  const rows = reader.all<DelegationRow>(
    `${SELECT} WHERE delegations.seq IN (SELECT seq FROM delegations WHERE (fromId = ?1 OR toId = ?1) AND +${range} LIMIT ?)
     ORDER BY delegations.seq ${newestFirst ? 'DESC' : ''}`,
    agentId,
    from,
    limit + 1,
  );
  return toPageBySeq(rows, limit, present);
}

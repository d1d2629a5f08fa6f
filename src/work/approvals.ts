import { randomUUID } from 'node:crypto';
import type { Caller, Page, Paging } from '../protocol/action';
import type { Approval } from '../protocol/approvals';
import { MusterError } from '../protocol/errors';
import type { Orders, RunEvent } from '../protocol/events';
import type { Flag } from '../records/agents';
import { now, storable } from '../records/requests';
import { toPageBySeq } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';

type ApprovalRow = {
  seq: number;
  id: string;
  agentId: string | null;
  /** The run or job that asks. */
  askerId: string;
  jobId: string | null;
  requestId: string;
  tool: string;
  detail: string;
  answerable: Flag;
  allow: Flag | null;
  createdAt: string;
  endedAt: string | null;
};

const answerOf = ({ allow }: ApprovalRow) => (allow === null ? null : allow === 1);

function present(row: ApprovalRow): Approval {
  const { id, agentId, jobId, tool, detail, createdAt } = row;
  return {
    id,
    agentId,
    jobId,
    tool,
    detail,
    answerable: row.answerable === 1,
    allow: answerOf(row),
    createdAt,
  };
}

const openApprovals = (reader: Reader, askerId: string) =>
  reader.all<ApprovalRow>('SELECT * FROM approvals WHERE askerId = ? AND endedAt IS NULL', askerId);

export function recordApproval(
  tx: Transaction,
  asker: Caller,
  { id, tool, detail, answerable }: Extract<RunEvent, { type: 'approval' }>,
): void {
  const requestId = storable(id);
  if (openApprovals(tx, asker.id).some((open) => open.requestId === requestId)) return;
  tx.insert('approvals', {
    ...{
      id: randomUUID(),
      agentId: asker.agentId,
      askerId: asker.id,
      jobId: asker.kind === 'job' ? asker.id : null,
      requestId,
      answerable,
    },
    ...{ tool: storable(tool), detail: storable(detail), createdAt: now() },
  });
}

/** Ends one of the asker's requests, or all of them. */
export function endApprovals(tx: Transaction, askerId: string, requestId?: string): void {
  for (const open of openApprovals(tx, askerId)) {
    if (requestId === undefined || open.requestId === storable(requestId))
      tx.update('approvals', open.id, { endedAt: now() });
  }
}

export function approvalOrders(reader: Reader, askerId: string): Orders['approvals'] {
  return openApprovals(reader, askerId).map((row) => ({ id: row.requestId, allow: answerOf(row) }));
}

export function answerApproval(tx: Transaction, { id, allow }: { id: string; allow: boolean }): Approval {
  const row = tx.get<ApprovalRow>('SELECT * FROM approvals WHERE id = ?', id);
  if (!row) throw new MusterError('not-found', 'approval.expired');
  if (row.endedAt !== null || row.allow !== null) throw new MusterError('conflict', 'approval.expired');
  if (!row.answerable) throw new MusterError('invalid', 'approval.terminalOnly');

  tx.update('approvals', id, { allow });
  return { ...present(row), allow };
}

/** The requests that still wait for the user. */
export function listApprovals(
  reader: Reader,
  { agentId, limit, cursor }: { agentId?: string | undefined } & Paging,
): Page<Approval> {
  const rows = reader.all<ApprovalRow>(
    `SELECT * FROM approvals INDEXED BY open_approvals
     WHERE endedAt IS NULL AND allow IS NULL AND seq > ?1 AND (?2 IS NULL OR agentId = ?2) ORDER BY seq LIMIT ?3`,
    Number(cursor ?? 0),
    agentId ?? null,
    limit + 1,
  );
  return toPageBySeq(rows, limit, present);
}

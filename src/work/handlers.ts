import type { Handlers } from '../protocol/action';
import type { approvalActions } from '../protocol/approvals';
import type { turnActions } from '../protocol/turns';
import type { Store } from '../storage/store';
import { answerApproval, listApprovals } from './approvals';
import { editTurn, listTurns, sendTurn, stopTurn } from './turns';

export function turnHandlers(store: Store): Handlers<typeof turnActions & typeof approvalActions> {
  return {
    'turns.send': (input) => store.write((tx) => sendTurn(tx, input)),
    'turns.list': (input) => listTurns(store.read, input),
    'turns.update': (input) => store.write((tx) => editTurn(tx, input)),
    'turns.stop': ({ id }) => store.write((tx) => stopTurn(tx, id)),
    'approvals.list': (input) => listApprovals(store.read, input),
    'approvals.answer': (input) => store.write((tx) => answerApproval(tx, input)),
  };
}

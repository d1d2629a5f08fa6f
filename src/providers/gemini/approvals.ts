import type { RunEvent } from '../../protocol/events';
import type { ToolCall, Ui } from './mod-api';
import { awaitingApproval, describeRequest, isQuestion } from './words';

/** A call that the user edits is asked about again, under a new correlation id. */
const idOf = (call: ToolCall) => call.correlationId ?? call.callId;

/** Mirrors the CLI's open requests. Its own dialog shows meanwhile, and the first answer wins. */
export function createApprovals(report: (event: RunEvent) => void) {
  let open = new Set<string>();

  return {
    mirror(ui: Ui): void {
      const calls = awaitingApproval(ui);
      const before = open;
      open = new Set(calls.map(idOf));

      for (const id of before) if (!open.has(id)) report({ type: 'approvalEnded', id });
      for (const call of calls.filter((each) => !before.has(idOf(each)))) {
        const detail = describeRequest(call);
        report({ type: 'approval', id: idOf(call), tool: call.name, detail, answerable: !isQuestion(call) });
      }
    },

    async answer(ui: Ui, id: string, allow: boolean): Promise<void> {
      const call = awaitingApproval(ui).find((each) => idOf(each) === id);
      if (call) await ui.confirm(call.callId, allow ? 'proceed_once' : 'cancel');
    },
  };
}

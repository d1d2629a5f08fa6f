import type { RunEvent } from '../../protocol/events';
import type { OpenCode, PermissionRequest } from './mod-api';
import type { Sessions } from './sessions';
import { describeRequest } from './words';

type Listener = { report(event: RunEvent): void; changed(): void; approvesAll(): boolean };

/** Follows the approvals and questions that wait for the user, a subagent's too. */
export function followRequests(
  api: OpenCode,
  sessions: Sessions,
  { report, changed, approvesAll }: Listener,
) {
  const open = new Map<string, { kind: 'approval' | 'question'; sessionID: string }>();

  function inputOf({ tool }: PermissionRequest) {
    for (const part of tool ? api.state.part(tool.messageID) : []) {
      if (part.type === 'tool' && part.callID === tool?.callID && part.state.status !== 'pending') {
        return part.state.input;
      }
    }
    return undefined;
  }

  function end(id: string): void {
    if (open.get(id)?.kind === 'approval') report({ type: 'approvalEnded', id });
    if (open.delete(id)) changed();
  }

  api.event.on('permission.asked', ({ properties: request }) => {
    if (approvesAll()) return;
    const { id, sessionID, permission: tool } = request;
    open.set(id, { kind: 'approval', sessionID });
    changed();
    report({
      type: 'approval',
      id,
      tool,
      detail: describeRequest(request, inputOf(request)),
      answerable: true,
    });
  });

  api.event.on('question.asked', ({ properties: { id, sessionID } }) => {
    open.set(id, { kind: 'question', sessionID });
    changed();
  });

  for (const type of ['permission.replied', 'question.replied', 'question.rejected'] as const) {
    api.event.on(type, ({ properties }) => end(properties.requestID));
  }

  // A stop withdraws requests without a word.
  api.event.on('session.status', ({ properties: { sessionID, status } }) => {
    if (status.type !== 'idle') return;
    for (const [id, request] of open) if (request.sessionID === sessionID) end(id);
  });

  return {
    waitingFor: () => [...open.values()][0]?.kind,

    answer(requestID: string, allow: boolean): void {
      const request = open.get(requestID);
      if (!request) return;
      // With a message the model goes on, and without one the turn would end.
      const answer = allow
        ? { reply: 'once' as const }
        : { reply: 'reject' as const, message: 'The user denied this.' };
      const directory = sessions.get(request.sessionID)?.directory;
      // The terminal may have answered first.
      api.client.permission.reply({ requestID, directory, ...answer }).catch(() => {});
    },
  };
}

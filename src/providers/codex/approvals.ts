import type { RunEvent } from '../../protocol/events';
import type { FileChange, Params, RequestId, Send } from './protocol';

/** Without `reply` it is a question, to which "allow" is no answer. */
type Ask = { tool: string; detail: string; reply?: (allow: boolean) => Params };
type Open = { id: RequestId; threadId: string | undefined; send: Send; ask: Ask | undefined };

const decision = (allow: boolean) => ({ decision: allow ? 'accept' : 'decline' });

/** The main text, and then all else that changes what is being allowed. */
function describe(text: unknown, facts: Record<string, unknown>): string {
  const lines = Object.entries(facts).map(([key, value]) => value && `${key}: ${JSON.stringify(value)}`);
  return [text, ...lines].filter(Boolean).join('\n');
}

const describeChange = ({ path, kind, diff }: FileChange) =>
  `${kind.type} ${path}${kind.move_path ? ` -> ${kind.move_path}` : ''}\n${diff}`;

function askOf(method: string, params: Params, changes: FileChange[] | undefined): Ask | undefined {
  const { command, cwd, reason, permissions, grantRoot } = params;

  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const more = { network: params.networkApprovalContext, permissions: params.additionalPermissions };
      return { tool: 'exec_command', detail: describe(command, { cwd, reason, ...more }), reply: decision };
    }
    case 'item/fileChange/requestApproval': {
      const detail = describe(changes?.map(describeChange).join('\n'), { reason, grantRoot });
      // An edit that Muster cannot show is for the terminal to ask about.
      return { tool: 'apply_patch', detail, reply: changes && decision };
    }
    case 'item/permissions/requestApproval':
      return {
        tool: 'request_permissions',
        detail: describe(reason, { permissions, cwd }),
        reply: (allow) => ({ permissions: allow ? permissions : {}, scope: 'turn' }),
      };
    case 'mcpServer/elicitation/request': {
      const meta = (params._meta ?? {}) as Record<string, unknown>;
      const reply = (allow: boolean) => ({
        action: allow ? 'accept' : 'decline',
        content: null,
        _meta: null,
      });
      return {
        tool: String(params.serverName),
        detail: describe(params.message, { arguments: meta.tool_params, url: params.url }),
        reply: meta.codex_approval_kind === 'mcp_tool_call' ? reply : undefined,
      };
    }
    case 'item/tool/requestUserInput': {
      const questions = params.questions as { question: string }[];
      return { tool: 'request_user_input', detail: questions.map(({ question }) => question).join('\n') };
    }
    default:
      return undefined;
  }
}

/** The server's open requests to the terminal. That shows its own dialog, and the first answer wins. */
export function createApprovals(report: (event: RunEvent) => void) {
  const open = new Map<string, Open & { method: string }>();
  const edits = new Map<string | undefined, FileChange[]>();

  function announce({ id, ask }: Open): void {
    if (!ask) return;
    report({ type: 'approval', id: String(id), tool: ask.tool, detail: ask.detail, answerable: !!ask.reply });
  }

  function end(id: RequestId | undefined): void {
    if (open.get(String(id))?.ask) report({ type: 'approvalEnded', id: String(id) });
    open.delete(String(id));
  }

  function endAll(threadId: string | undefined): void {
    for (const each of open.values()) if (each.threadId === threadId) end(each.id);
  }

  return {
    end,
    endAll,

    /** Whether the terminal acts for the model just now, and not for the user. */
    isServingTool: () => [...open.values()].some(({ method }) => method === 'item/tool/call'),

    waitingFor(): 'approval' | 'question' | undefined {
      const ask = [...open.values()].find((each) => each.ask)?.ask;
      return ask && (ask.reply ? 'approval' : 'question');
    },

    ask(id: RequestId, method: string, params: Params, send: Send): void {
      const ask = askOf(method, params, edits.get(params.itemId));
      const request = { id, method, threadId: params.threadId, send, ask };
      open.set(String(id), request);
      announce(request);
    },

    answer(id: string, allow: boolean): void {
      const request = open.get(id);
      if (request?.ask?.reply) request.send({ id: request.id, result: request.ask.reply(allow) });
    },

    notice(method: string, { threadId, requestId, item }: Params): void {
      if (method === 'item/started' && item?.changes) edits.set(item.id, item.changes);
      if (method === 'item/completed') edits.delete(item?.id);
      if (method === 'serverRequest/resolved') end(requestId);
      if (method !== 'turn/completed') return;

      endAll(threadId);
      // Muster ends every approval with the turn, but a subagent's may still be open.
      open.forEach(announce);
    },
  };
}

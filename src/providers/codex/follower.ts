import type { RunEvent } from '../../protocol/events';
import type { OrderTaker } from '../bridge';
import { createActivity } from './activity';
import { createApprovals } from './approvals';
import type { Message, Params, Request, RequestId, Send, Thread } from './protocol';
import { createTurns } from './turns';

/** One connection of the terminal's, with the methods of its unanswered requests. Its pickers open more. */
export type Line = { send: Send; request: Request; asked: Map<RequestId | undefined, string> };
export type Follower = ReturnType<typeof createFollower>;
type Status = Omit<Extract<RunEvent, { type: 'status' }>, 'type'>;

const OPENS = ['thread/start', 'thread/resume', 'thread/fork'];
const LEAVES = ['thread/unsubscribe', 'thread/archive', 'thread/delete'];
const NO_SIGNAL: Status = { status: 'unknown', detail: 'noSignal' };
/** A terminal that has no conversation, and asks the server nothing for this long, is asking the user. */
const DIALOG_AFTER_MS = 1500;
const SILENT_AFTER_MS = 10_000;

/** Follows the terminal from conversation to conversation, and reports the run's status. */
export function createFollower(report: (event: RunEvent) => void) {
  const activity = createActivity(report);
  const approvals = createApprovals(report);
  const turns = createTurns(report);
  const conversations = new Map<string | undefined, Thread>();
  let main: Line | undefined;
  let shown: string | undefined;
  let isBlank = false;
  let signedOut = false;
  let lastStatus = '';
  let quiet = setTimeout(() => setStatus(NO_SIGNAL), SILENT_AFTER_MS);

  function setStatus(status: Status): void {
    if (JSON.stringify(status) !== lastStatus) report({ type: 'status', ...status });
    lastStatus = JSON.stringify(status);
  }

  function refresh(line: Line): void {
    clearTimeout(quiet);
    if (shown) {
      const detail = approvals.waitingFor() ?? activity.waitingFor();
      if (detail) setStatus({ status: 'waiting', detail });
      else if (!activity.isUnderstood()) setStatus(NO_SIGNAL);
      else setStatus({ status: turns.isRunning() || activity.isBusy() ? 'working' : 'idle' });
    } else if (line.asked.size === 0) {
      const detail = signedOut ? 'signedOut' : main ? 'dialog' : 'startup';
      quiet = setTimeout(() => setStatus({ status: 'waiting', detail }), DIALOG_AFTER_MS);
    } else quiet = setTimeout(() => setStatus(NO_SIGNAL), SILENT_AFTER_MS * 3);
  }

  function show(line: Line, { id, path }: Thread, spoken?: true): void {
    main = line;
    if (id === shown) return;
    shown = id;
    isBlank = !spoken;
    turns.leave();
    report({ type: 'session', id, spoken, transcript: path ?? undefined });
    turns.enter(id, line.request);
  }

  function answered(line: Line, method: string, result: Params): void {
    if (method === 'account/read') signedOut = result.requiresOpenaiAuth === true && !result.account;

    const { thread } = result;
    if (!OPENS.includes(method) || !thread) return;
    activity.add(thread);
    // Titles, side chats and subagents are threads too, as are those that the model opens with a tool.
    if (thread.ephemeral || thread.parentThreadId) return;
    conversations.set(thread.id, thread);
    if (!approvals.isServingTool()) show(line, thread, method === 'thread/start' ? undefined : true);
  }

  /** A message in a shape that a later version brings must not cut the terminal off. */
  const guarded = (read: (line: Line, message: Message) => void) => (line: Line, message: Message) => {
    try {
      read(line, message);
      refresh(line);
    } catch {
      setStatus(NO_SIGNAL);
    }
  };

  return {
    orders: { prompt: turns.prompt, stop: turns.stop, answer: approvals.answer } satisfies OrderTaker,
    hasBegun: () => main !== undefined,

    fromTerminal: guarded((line, { id, method, params }) => {
      if (!method) return approvals.end(id);
      if (id !== undefined) line.asked.set(id, method);

      // The terminal goes back to a conversation that it still follows without a word to the server.
      const target = conversations.get(params?.threadId);
      if (method === 'turn/start' && target && !approvals.isServingTool()) show(line, target, true);

      if (!LEAVES.includes(method)) return;
      approvals.endAll(params?.threadId);
      if (params?.threadId !== shown) return;
      shown = undefined;
      turns.leave();
    }),

    fromServer: guarded((line, { id, method, params = {}, result = {} }) => {
      if (!method) {
        answered(line, line.asked.get(id) ?? '', result);
        line.asked.delete(id);
      } else if (id !== undefined) {
        approvals.ask(id, method, params, line.send);
      } else if (line === (main ?? line)) {
        if (method === 'account/updated' && params.authMode) signedOut = false;
        if (method === 'turn/started' && params.threadId === shown) isBlank = false;
        for (const part of [activity, turns, approvals]) part.notice(method, params);
      }
    }),

    /** Says whether the terminal has gone. Left on purpose, it first lets go of any conversation but a blank one. */
    closed(line: Line, politely: boolean): boolean {
      if (line !== main) return false;
      if (politely && (!shown || isBlank)) report({ type: 'goodbye' });
      return true;
    },
  };
}

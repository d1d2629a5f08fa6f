import type { RunEvent } from '../../protocol/events';
import type { Params, Thread, ThreadStatus, Tokens } from './protocol';

// After an API error the status stays `systemError`, though the thread takes the next prompt.
const KNOWN = ['notLoaded', 'idle', 'systemError', 'active'];

/** What all of the server's threads do and spend, since a subagent's work is the agent's work too. */
export function createActivity(report: (event: RunEvent) => void) {
  const statuses = new Map<string, ThreadStatus>();
  const ephemeral = new Set<string>();
  const totals = new Map<string, Tokens>();
  const lasting = () => [...statuses].flatMap(([id, status]) => (ephemeral.has(id) ? [] : [status]));

  function add(thread: Thread): void {
    if (thread.ephemeral) ephemeral.add(thread.id);
    if (!statuses.has(thread.id)) statuses.set(thread.id, thread.status);
  }

  function count(threadId: string, { total, last }: NonNullable<Params['tokenUsage']>): void {
    const before = totals.get(threadId);
    totals.set(threadId, total);
    // A resumed thread repeats its old figures before it does anything.
    if (statuses.get(threadId)?.type !== 'active') return;

    const spent = (kind: keyof Tokens) => (before ? Math.max(total[kind] - before[kind], 0) : last[kind]);
    report({ type: 'usage', input: spent('inputTokens'), output: spent('outputTokens') });
  }

  return {
    add,
    isBusy: () => lasting().some(({ type }) => type === 'active'),
    isUnderstood: () => lasting().every(({ type }) => KNOWN.includes(type)),

    waitingFor(): 'approval' | 'question' | undefined {
      const flags = lasting().flatMap(({ activeFlags }) => activeFlags ?? []);
      if (flags.includes('waitingOnApproval')) return 'approval';
      return flags.includes('waitingOnUserInput') ? 'question' : undefined;
    },

    notice(method: string, { threadId = '', thread, status, tokenUsage }: Params): void {
      if (method === 'thread/started' && thread) add(thread);
      if (method === 'thread/status/changed' && status) statuses.set(threadId, status);
      if (method === 'thread/tokenUsage/updated' && tokenUsage) count(threadId, tokenUsage);
      if (method === 'thread/closed') for (const each of [statuses, ephemeral, totals]) each.delete(threadId);
    },
  };
}

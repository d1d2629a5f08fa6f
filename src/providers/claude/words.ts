// Claude Code's words for its state, in Muster's.
import type { RunEvent } from '../../protocol/events';
import type { SessionState, Usage } from './mod-api';

export function statusEvent({ status, waitingFor }: SessionState): RunEvent {
  if (status === 'busy') return { type: 'status', status: 'working' };
  if (status === 'idle') return { type: 'status', status: 'idle' };
  if (status !== 'waiting') return { type: 'status', status: 'unknown', detail: 'noSignal' };

  if (waitingFor === 'dialog open') return { type: 'status', status, detail: 'dialog' };
  return { type: 'status', status, detail: waitingFor === 'input needed' ? 'question' : 'approval' };
}

export const inputTokens = (usage: Partial<Usage>) =>
  (usage.input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);

const prefixed = (sign: string, text: unknown) =>
  (typeof text === 'string' ? text : JSON.stringify(text)).replace(/^/gm, sign);

/** A command as it will run, or an edit as a diff. Nothing that changes what the tool does is left out. */
export function describeToolUse(input: unknown): string {
  const { command, description, file_path, content, old_string, new_string, ...rest } = (input ??
    {}) as Record<string, unknown>;
  const others = Object.entries(rest)
    .filter(([, value]) => value !== false)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);

  if (typeof command === 'string' && file_path === undefined && content === undefined)
    return [command, ...others].join('\n');
  if (typeof file_path === 'string' && command === undefined && (content ?? new_string) !== undefined) {
    const removed = old_string === undefined ? [] : [prefixed('- ', old_string)];
    return [file_path, ...others, ...removed, prefixed('+ ', content ?? new_string)].join('\n');
  }
  return JSON.stringify(input ?? {}, undefined, 2);
}

// OpenCode's words, in Muster's.
import type { Failure, Message, PermissionRequest, Tokens } from './mod-api';

export const tokensOf = ({ input, output, reasoning, cache }: Tokens) => ({
  input: input + cache.read + cache.write,
  output: output + reasoning,
});

export const reasonOfFailure = ({ name, data }: Failure) => data?.message ?? name;

/** A command as it will run. Nothing that changes what the tool does is left out. */
export function describeToolUse(input: Record<string, unknown>): string {
  const { command, description, ...rest } = input;
  if (typeof command !== 'string') return JSON.stringify(input, undefined, 2);
  return [command, ...Object.entries(rest).map(([key, value]) => `${key}: ${JSON.stringify(value)}`)].join(
    '\n',
  );
}

/** `input` is that of the tool call which asks, where it is known. */
export function describeRequest(
  { permission, patterns, metadata }: PermissionRequest,
  input: Record<string, unknown> = metadata,
): string {
  if (typeof metadata.diff === 'string') return metadata.diff;
  if (permission === 'bash') return describeToolUse({ ...metadata, ...input });
  return [...patterns.filter((pattern) => pattern !== '*'), describeToolUse(input)].join('\n');
}

/** How a turn ended, by the last message of its conversation and any failure that was announced. */
export function endingOf(last: Message | undefined, announced: Failure | undefined) {
  const answer = last?.info.role === 'assistant' ? last : undefined;
  const texts = answer?.parts.flatMap((part) => (part.type === 'text' && part.text ? [part.text] : []));
  const reply = texts?.join('\n\n') || undefined;

  const failure = answer?.info.error ?? announced;
  if (failure && failure.name !== 'MessageAbortedError') {
    return { outcome: 'failed', reply, error: reasonOfFailure(failure) } as const;
  }
  // A request that the user rejects in the terminal ends the turn at that tool call.
  const finished = !failure && answer?.info.finish !== undefined && answer.info.finish !== 'tool-calls';
  return { outcome: finished ? 'completed' : 'interrupted', reply } as const;
}

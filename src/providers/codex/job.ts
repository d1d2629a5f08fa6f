import * as z from 'zod';
import { ConversationId, Figure, jsonLines } from '../json-lines';
import type { JobSummary, Launch, LaunchContext } from '../provider';
import { sortArguments } from './arguments';
import { gatherSettings } from './settings';

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string() }),
  z.object({
    type: z.literal('file_change'),
    changes: z.array(z.object({ kind: z.string(), path: z.string() })),
  }),
  z.object({ type: z.literal('mcp_tool_call'), tool: z.string(), arguments: z.unknown() }),
  z.object({ type: z.literal('web_search'), query: z.string() }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: ConversationId }),
  z.object({
    type: z.enum(['item.started', 'item.completed']),
    item: Item.and(z.object({ id: z.string() })),
  }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: Figure, output_tokens: Figure }),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

type Step = JobSummary['steps'][number];

export async function launchJob(context: LaunchContext): Promise<Launch> {
  const profile = sortArguments(context.profile);
  const { args, trusted } = await gatherSettings(context, profile);
  return {
    args: [
      ...['exec', '--json', ...args],
      ...profile.others.filter((arg) => arg !== '--no-alt-screen'),
      // A terminal, too, works outside a repository once the user trusts the folder.
      ...(trusted ? ['--skip-git-repo-check'] : []),
      ...(context.resume ? ['resume', context.resume.id] : []),
      '-',
    ],
  };
}

function stepOf(item: z.output<typeof Item>): Step {
  switch (item.type) {
    case 'agent_message':
      return { kind: 'text', text: item.text };
    case 'command_execution':
      return { kind: 'tool', text: `exec_command: ${item.command}` };
    case 'file_change':
      return {
        kind: 'tool',
        text: `apply_patch: ${item.changes.map(({ kind, path }) => `${kind} ${path}`).join(', ')}`,
      };
    case 'mcp_tool_call':
      return { kind: 'tool', text: `${item.tool}: ${JSON.stringify(item.arguments)}` };
    case 'web_search':
      return { kind: 'tool', text: `web_search: ${item.query}` };
    case 'error':
      return { kind: 'error', text: item.message };
  }
}

export function summarizeJob(lines: string[]): JobSummary {
  const summary: JobSummary = { steps: [] };
  // An item is listed as it starts, and again as it ends.
  const places = new Map<string, number>();

  for (const line of jsonLines(lines, Line)) {
    if (line.type === 'thread.started') {
      summary.sessionId = line.thread_id;
      places.clear();
    } else if (line.type === 'turn.failed') {
      summary.error = line.error.message;
    } else if (line.type === 'turn.completed') {
      summary.usage = { input: line.usage.input_tokens, output: line.usage.output_tokens };
      summary.reply = summary.steps.findLast(({ kind }) => kind === 'text')?.text;
    } else {
      const place = places.get(line.item.id) ?? summary.steps.length;
      places.set(line.item.id, place);
      summary.steps[place] = stepOf(line.item);
    }
  }
  return summary;
}

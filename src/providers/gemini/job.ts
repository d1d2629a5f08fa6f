import * as z from 'zod';
import { ConversationId, Figure, jsonLines } from '../json-lines';
import type { JobSummary } from '../provider';
import { describeArguments } from './words';

const Failure = z.object({ message: z.string() }).optional();

const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('init'), session_id: ConversationId }),
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    tool_name: z.string(),
    parameters: z.record(z.string(), z.unknown()).optional(),
  }),
  z.object({ type: z.literal('tool_result'), error: Failure }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    status: z.string(),
    error: Failure,
    stats: z.object({ input_tokens: Figure, output_tokens: Figure }).optional(),
  }),
]);

export function summarizeJob(lines: string[]): JobSummary {
  const summary: JobSummary = { steps: [] };
  const { steps } = summary;

  for (const line of jsonLines(lines, Line)) {
    const last = steps.at(-1);
    if (line.type === 'init') summary.sessionId = line.session_id;

    if (line.type === 'message') {
      // Text arrives in pieces.
      if (last?.kind === 'text') last.text += line.content;
      else steps.push({ kind: 'text', text: line.content });
    }
    if (line.type === 'tool_use') {
      steps.push({ kind: 'tool', text: `${line.tool_name}: ${describeArguments(line.parameters)}` });
    }
    if (line.type === 'tool_result' && line.error) steps.push({ kind: 'error', text: line.error.message });
    if (line.type === 'error') steps.push({ kind: 'error', text: line.message });

    if (line.type === 'result') {
      if (line.status === 'success') summary.reply = steps.findLast(({ kind }) => kind === 'text')?.text;
      else summary.error = line.error?.message ?? (last?.kind === 'error' ? last.text : line.status);
      if (line.stats) summary.usage = { input: line.stats.input_tokens, output: line.stats.output_tokens };
    }
  }
  return summary;
}

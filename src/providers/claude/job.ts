import * as z from 'zod';
import { ConversationId, Figure, jsonLines } from '../json-lines';
import type { JobSummary } from '../provider';
import { describeToolUse, inputTokens } from './words';

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
});

const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), session_id: ConversationId }),
  z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(Block) }) }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().optional(),
    total_cost_usd: Figure.optional(),
    permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: z.unknown() })).default([]),
    usage: z
      .object({
        input_tokens: Figure,
        output_tokens: Figure,
        cache_read_input_tokens: Figure,
        cache_creation_input_tokens: Figure,
      })
      .partial(),
  }),
]);

export function summarizeJob(lines: string[]): JobSummary {
  const summary: JobSummary = { steps: [] };

  for (const line of jsonLines(lines, Line)) {
    if (line.type === 'system') summary.sessionId = line.session_id;

    if (line.type === 'assistant') {
      for (const { type, text, name, input } of line.message.content) {
        if (type === 'text' && text) summary.steps.push({ kind: 'text', text });
        if (type === 'tool_use')
          summary.steps.push({ kind: 'tool', text: `${name}: ${describeToolUse(input)}` });
      }
    }

    if (line.type === 'result') {
      for (const { tool_name, tool_input } of line.permission_denials) {
        summary.steps.push({ kind: 'error', text: `Denied ${tool_name}: ${describeToolUse(tool_input)}` });
      }
      // After an API error the subtype still says "success".
      if (line.is_error) summary.error = line.result ?? line.subtype;
      else summary.reply = line.result;
      summary.usage = {
        input: inputTokens(line.usage),
        output: line.usage.output_tokens ?? 0,
        cost: line.total_cost_usd,
      };
    }
  }
  return summary;
}

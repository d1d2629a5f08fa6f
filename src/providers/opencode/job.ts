import * as z from 'zod';
import { ConversationId, Figure, jsonLines } from '../json-lines';
import type { JobSummary } from '../provider';
import { describeToolUse, reasonOfFailure, tokensOf } from './words';

const line = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), sessionID: ConversationId, ...shape });

const Tokens = z.object({
  input: Figure,
  output: Figure,
  reasoning: Figure,
  cache: z.object({ read: Figure, write: Figure }),
});
const ToolState = z.object({ input: z.record(z.string(), z.unknown()), error: z.string().optional() });
const Failure = z.object({ name: z.string(), data: z.object({ message: z.string().optional() }).optional() });

const Line = z.discriminatedUnion('type', [
  line('step_start', {}),
  line('step_finish', { part: z.object({ tokens: Tokens, cost: Figure }) }),
  line('text', { part: z.object({ text: z.string() }) }),
  line('tool_use', { part: z.object({ tool: z.string(), state: ToolState }) }),
  line('error', { error: Failure }),
]);

export function summarizeJob(lines: string[]): JobSummary {
  const summary: JobSummary = { steps: [] };

  for (const line of jsonLines(lines, Line)) {
    summary.sessionId = line.sessionID;

    // The last step has the outcome: OpenCode recovers from some errors, such as a full context.
    if (line.type === 'step_start') Object.assign(summary, { reply: undefined, error: undefined });

    if (line.type === 'text' && line.part.text.trim()) {
      summary.steps.push({ kind: 'text', text: line.part.text });
      summary.reply = summary.reply ? `${summary.reply}\n\n${line.part.text}` : line.part.text;
    }

    if (line.type === 'tool_use') {
      const { tool, state } = line.part;
      const text = `${tool}: ${describeToolUse(state.input)}`;
      summary.steps.push({ kind: 'tool', text });
      if (state.error) summary.steps.push({ kind: 'error', text: state.error });
      // A tool that needs approval cuts the job short, and yet it exits with 0.
      if (state.error?.includes('rejected permission')) summary.error = `Denied ${text}`;
    }

    if (line.type === 'error') {
      const text = reasonOfFailure(line.error);
      summary.steps.push({ kind: 'error', text });
      summary.error ??= text;
    }

    if (line.type === 'step_finish') {
      const { input = 0, output = 0, cost = 0 } = summary.usage ?? {};
      const step = tokensOf(line.part.tokens);
      summary.usage = {
        input: input + step.input,
        output: output + step.output,
        cost: cost + line.part.cost,
      };
    }
  }
  return summary;
}

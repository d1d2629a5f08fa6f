import * as z from 'zod';
import { ConversationId, jsonLines } from '../json-lines';
import { readEnds, TRANSCRIPT_END } from '../read-ends';

const Message = z.object({
  type: z.string().optional(),
  content: z
    .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
    .optional()
    .catch(undefined),
});

const Fields = z
  .object({
    sessionId: ConversationId,
    kind: z.string(),
    summary: z.string(),
    lastUpdated: z.iso.datetime({ offset: true }),
    messages: z.array(Message),
  })
  .partial();

/** A line is the header, a message, or a change to the header. Older versions wrote one JSON object. */
const Line = z.object({ ...Fields.shape, ...Message.shape, $set: Fields.optional() });

/** The CLI records commands, and context of its own, as the user's messages. */
const NOT_A_PROMPT = /^([/?]|<(session|hook)_context>|$)/;
const TITLE_LENGTH = 200;

export type Transcript = { id: string; title: string; updatedAt: string };

function promptOf({ type, content = '' }: z.infer<typeof Message>): string | undefined {
  const text = (
    typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('')
  ).trim();
  return type === 'user' && !NOT_A_PROMPT.test(text) ? text : undefined;
}

/** Nothing, unless the file holds a conversation that the CLI would resume. */
export async function readTranscript(path: string): Promise<Transcript | undefined> {
  const content = await readEnds(path, TRANSCRIPT_END, TRANSCRIPT_END).catch(() => '');
  const header: z.infer<typeof Fields> = {};
  let firstPrompt: string | undefined;

  for (const { $set, ...line } of jsonLines(path.endsWith('.json') ? [content] : content.split('\n'), Line)) {
    const fields = $set ?? line;
    if (!line.type) Object.assign(header, fields);
    firstPrompt ??= [line, ...(fields.messages ?? [])].map(promptOf).find(Boolean);
  }

  const { sessionId, kind, summary, lastUpdated } = header;
  if (!sessionId || !lastUpdated || !firstPrompt || kind === 'subagent') return undefined;
  return { id: sessionId, title: (summary || firstPrompt).slice(0, TITLE_LENGTH), updatedAt: lastUpdated };
}

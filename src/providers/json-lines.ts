import * as z from 'zod';
import { Spent } from '../protocol/events';
import { isTooDeep } from '../protocol/nesting';

/** It goes back to the CLI as an argument, where it must not read as an option. */
export const ConversationId = z.string().regex(/^\w[\w.:-]{0,199}$/);

/** Tokens or dollars. An absurd figure counts as none, as its line may also hold the outcome. */
export const Figure = z.number().pipe(Spent.catch(0));

/** The lines that are JSON of this shape. A CLI's output also holds warnings, and may end mid-line. */
export function* jsonLines<Schema extends z.ZodType>(
  lines: Iterable<string>,
  schema: Schema,
): Generator<z.output<Schema>> {
  for (const line of lines) {
    try {
      const value: unknown = JSON.parse(line);
      if (!isTooDeep(value)) yield schema.parse(value);
    } catch {
      // Not a line that the caller knows.
    }
  }
}

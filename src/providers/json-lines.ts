import type * as z from 'zod';

/** The lines that are JSON of this shape. A CLI's output also holds warnings, and may end mid-line. */
export function* jsonLines<Schema extends z.ZodType>(
  lines: Iterable<string>,
  schema: Schema,
): Generator<z.output<Schema>> {
  for (const line of lines) {
    try {
      yield schema.parse(JSON.parse(line));
    } catch {
      // Not a line that the caller knows.
    }
  }
}

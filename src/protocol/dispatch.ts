import type * as z from 'zod';
import type { ActionTable, Caller, Handlers } from './action';
import { MusterError } from './errors';
import { describeIssue } from './problems';

/** Checks input from outside, and names the field that is wrong. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, name = 'input') {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues as [z.core.$ZodIssue];
  const field = issue.path.join('.') || name;
  throw new MusterError('invalid', 'error.field', { field, problem: describeIssue(issue) }, { field });
}

/** The one way into a table of actions. It stays synchronous when the handler is. */
export function dispatch<Table extends ActionTable>(
  table: Table,
  handlers: Handlers<Table>,
  name: string,
  input: unknown,
  caller?: Caller,
  signal?: AbortSignal,
): unknown {
  const declared = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!declared) throw new MusterError('invalid', 'error.unknownAction', { name: String(name) });

  const handler = handlers[name] as (input: unknown, caller?: Caller, signal?: AbortSignal) => unknown;
  return handler(parseInput(declared.input, input ?? {}), caller, signal);
}

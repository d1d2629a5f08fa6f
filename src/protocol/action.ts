import * as z from 'zod';
import { problem } from './problems';

type Action = { input: z.ZodType; result: z.ZodType };
export type ActionTable = Record<string, Action>;

export function action<Shape extends z.ZodRawShape, Result extends z.ZodType>(input: Shape, result: Result) {
  return { input: z.strictObject(input), result };
}

export type InputOf<A extends Action> = z.input<A['input']>;
export type ResultOf<A extends Action> = z.output<A['result']>;

/** Who holds a token: an agent's run, or a job. An action without a caller is the user's. */
export type Caller = { id: string; kind: 'run' | 'job'; agentId: string | null };

export type Handlers<Table extends ActionTable> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
    caller: Caller | undefined,
    signal?: AbortSignal,
  ) => ResultOf<Table[Name]> | Promise<ResultOf<Table[Name]>>;
};

export type Call<Table extends ActionTable> = <Name extends keyof Table & string>(
  name: Name,
  input: InputOf<Table[Name]>,
  /** Cancels an action that can be cancelled. */
  signal?: AbortSignal,
) => Promise<ResultOf<Table[Name]>>;

/** An id to look up. One that is not a UUID is simply not found. */
export const Id = z.string().min(1).max(200);

/** An id that the caller chooses, so that a retry cannot create a second record. */
export const NewId = z.guid().toLowerCase();

/** SQLite and the OS both cut text short at a NUL. */
export const text = (max: number) =>
  z
    .string()
    .max(max)
    .regex(/^[^\0]*$/, problem('problem.nul'));

export const filledText = (max: number) => text(max).regex(/\S/, problem('problem.blank'));

export const paging = {
  limit: z.int().min(1).max(1000).default(100),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, problem('problem.cursor'))
    .nullish(),
};
export type Paging = { limit: number; cursor?: string | null | undefined };
export type Page<Item> = { items: Item[]; next: string | null };

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() });

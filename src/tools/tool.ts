import * as z from 'zod';
import type { Call, Caller } from '../protocol/action';
import type { Actions } from '../protocol/actions';
import type { Reader } from '../storage/transaction';

export type ToolContext = { caller: Caller; call: Call<Actions>; read: Reader };

/** A door to the user's own actions, with the caller's identity filled in. */
export type Tool = {
  name: string;
  description: string;
  input: z.ZodObject;
  offeredTo(caller: Caller, read: Reader): boolean;
  run(input: never, context: ToolContext): Promise<unknown>;
};

/** A tool for an agent itself, and not for its jobs. */
export function agentTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  input: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, context: ToolContext & { agentId: string }) => Promise<unknown>,
): Tool {
  return {
    name,
    description,
    input: z.strictObject(input),
    offeredTo: ({ kind }) => kind === 'run',
    run: (given, context) => run(given, { ...context, agentId: context.caller.agentId ?? '' }),
  };
}

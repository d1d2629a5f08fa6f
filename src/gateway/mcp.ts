import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describeFailure, type Word } from '../locale/translator';
import type { McpTool, serveMcp } from './mcp-server';
import type { Route } from './requests';

export type ServedTool = Omit<McpTool, 'answer'> & { run(input: never): Promise<unknown> };

/** Serves each caller its own tools over MCP. It keeps no session, so any window can answer. */
export function mcpRoute<Caller>(
  toolsOf: (caller: Caller) => ServedTool[],
  assets: string,
  t: Word,
): Route<Caller> {
  const bundle = join(assets, 'mcp-server.js');

  const answering = (tool: ServedTool): McpTool => ({
    ...tool,
    async answer(input) {
      try {
        return { isError: false, text: JSON.stringify(asObject(await tool.run(input as never))) };
      } catch (error) {
        return { isError: true, text: describeFailure(t, error).message };
      }
    },
  });

  return ({ caller, request, response, body }) => {
    const sdk: { serveMcp: typeof serveMcp } = createRequire(bundle)(bundle);
    return sdk.serveMcp(toolsOf(caller).map(answering), request, response, body);
  };
}

/** Gemini CLI fails a call whose text is any JSON but an object. */
const asObject = (result: unknown) =>
  typeof result === 'object' && !Array.isArray(result) ? (result ?? {}) : { result };

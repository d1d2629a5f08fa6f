import type * as z from 'zod';
import { describeFailure, type Translate } from '../locale/translator';
import type { Route } from './requests';

export type ServedTool = {
  name: string;
  description: string;
  input: z.ZodObject;
  run(input: never): Promise<unknown>;
};

/** Serves each caller its own tools over MCP. It keeps no session, so any window can answer. */
export function mcpRoute<Caller>(toolsOf: (caller: Caller) => ServedTool[], t: Translate): Route<Caller> {
  return async ({ caller, request, response, body }) => {
    // The SDK is large, and a window with no agents never needs it.
    const [{ createMcpHandler, McpServer }, { toNodeHandler }] = await Promise.all([
      import('@modelcontextprotocol/server'),
      import('@modelcontextprotocol/node'),
    ]);

    const handler = createMcpHandler(() => {
      // Told that the list can change, a client would hold a stream open for the news.
      const server = new McpServer(
        { name: 'muster', version: '1' },
        { capabilities: { tools: { listChanged: false } } },
      );
      for (const { name, description, input, run } of toolsOf(caller)) {
        server.registerTool(name, { description, inputSchema: input }, async (given) => {
          try {
            return { content: [{ type: 'text', text: JSON.stringify((await run(given as never)) ?? {}) }] };
          } catch (error) {
            return { isError: true, content: [{ type: 'text', text: describeFailure(t, error).message }] };
          }
        });
      }
      return server;
    });
    await toNodeHandler(handler)(request, response, body);
  };
}

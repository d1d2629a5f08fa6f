// Built as a bundle of its own: the SDK is large, and a window with no agents never needs it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import type * as z from 'zod';

export type McpTool = {
  name: string;
  description: string;
  input: z.ZodObject;
  answer(input: unknown): Promise<{ text: string; isError: boolean }>;
};

export function serveMcp(
  tools: McpTool[],
  request: IncomingMessage,
  response: ServerResponse,
  body: unknown,
) {
  const handler = createMcpHandler(() => {
    // Told that the list can change, a client would hold a stream open for the news.
    const server = new McpServer(
      { name: 'muster', version: '1' },
      { capabilities: { tools: { listChanged: false } } },
    );
    for (const { name, description, input, answer } of tools) {
      server.registerTool(name, { description, inputSchema: input }, async (given) => {
        const { text, isError } = await answer(given);
        return { isError, content: [{ type: 'text', text }] };
      });
    }
    return server;
  });
  return toNodeHandler(handler)(request, response, body);
}

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterTest } from './scratch';
import { toySaw } from './toy';

/** Calls Muster's tools as a toy agent's CLI would, with the official MCP client. A tool's error rejects. */
export async function toolsOf(agent) {
  const [url, token] = [toySaw(agent, 'url').at(-1), toySaw(agent, 'token').at(-1)];
  const client = new Client({ name: 'toy', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  afterTest(() => client.close());

  return {
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input = {}) {
      const { content, isError } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(content[0].text);
      return JSON.parse(content[0].text);
    },
  };
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterTest } from '../../support/scratch';

const flatten = (tool) =>
  tool.type === 'namespace'
    ? tool.tools.map((each) => ({ ...each, name: `${tool.name}__${each.name}` }))
    : tool;

/**
 * Codex groups an MCP server's tools in a namespace, which the scripted model knows nothing of.
 * Returns the address of a proxy that flattens the names on their way there, and splits them on their way back.
 */
export async function withNamespaces(modelUrl) {
  async function forward(request, response) {
    const body = await json(request);
    const answer = await fetch(modelUrl + request.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...body, tools: body.tools?.flatMap(flatten) }),
    });
    const text = (await answer.text()).replace(/"name":"(mcp__\w+?)__/g, '"namespace":"$1","name":"');
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(text);
  }

  const server = createServer((request, response) =>
    forward(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

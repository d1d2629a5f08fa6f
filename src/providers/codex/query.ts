import { once } from 'node:events';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import type { Environment } from '../../processes/command';
import { createCaller, parseMessage, type Request, type Send } from './protocol';

const PATIENCE_MS = 60_000;
const COMPLAINT_LIMIT = 1000;

type Server = { command: string; args: string[]; env: Environment; cwd?: string };

/** Puts questions to an app server that lives only for them. */
export async function queryServer<Answer>(
  { command, args, env, cwd }: Server,
  ask: (request: Request) => Promise<Answer>,
): Promise<Answer> {
  const server = spawn(command, ['app-server', ...args], {
    env,
    cwd,
    timeout: PATIENCE_MS,
    windowsHide: true,
  });
  const send: Send = (message) => server.stdin?.write(`${JSON.stringify(message)}\n`);
  const { request, take } = createCaller(send);

  let complaint = '';
  server.stderr?.on('data', (data) => {
    complaint = (complaint + data).slice(-COMPLAINT_LIMIT);
  });
  // A server that has exited breaks the pipe, and its complaint says more.
  server.stdin?.on('error', () => {});
  if (server.stdout) createInterface(server.stdout).on('line', (line) => take(parseMessage(line)));

  const exited = once(server, 'close').then(() => Promise.reject(new Error(complaint.trim())));
  async function converse(): Promise<Answer> {
    await request('initialize', { clientInfo: { name: 'muster', version: '1' } });
    send({ method: 'initialized' });
    return ask(request);
  }

  try {
    return await Promise.race([converse(), exited]);
  } finally {
    server.stdin?.end();
    await exited.catch(() => {});
  }
}

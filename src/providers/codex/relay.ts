import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket, WebSocketServer } from 'ws';
import { type BridgeHost, createBridge } from '../bridge';
import { createFollower, type Follower } from './follower';
import { createCaller, parseMessage, type Send } from './protocol';
import { startServer } from './server';

export type RelayPlan = {
  socket: string;
  command: string;
  /** The app server's arguments. */
  args: string[];
  /** Parameters for the request that resumes the conversation at the start. */
  onResume: object;
};

/** The WebSocket code for an end with no closing frame, which is how a signal or a crash looks. */
const CUT_OFF = 1006;
const LAST_REPORT_MS = 60_000;
/** How long a terminal that has not yet had a conversation may stay away. */
const RECONNECT_MS = 30_000;

const gateway: BridgeHost = {
  url: process.env.MUSTER_URL ?? '',
  token: process.env.MUSTER_TOKEN ?? '',
  runId: process.env.MUSTER_RUN ?? '',
  sleep,
  async request(url, init) {
    const response = await fetch(url, init);
    return { status: response.status, text: await response.text() };
  },
};

/**
 * Stands between the terminal and the app server. A second client of the server could not tell which
 * conversation the terminal shows, or why it left, and would miss what happens during a reload.
 */
export async function runRelay({ socket, command, args, onResume }: RelayPlan): Promise<void> {
  const serverSocket = join(dirname(socket), 'server.sock');
  const server = startServer(command, args, serverSocket);
  const bridge = createBridge();
  let reported = Promise.resolve();
  let leaving = false;

  const follower = createFollower((event) => {
    if (!leaving) reported = bridge.report(event);
  });

  async function leave(reportWaitMs: number): Promise<void> {
    leaving = true;
    await Promise.all([server.stop(), Promise.race([reported, sleep(reportWaitMs)])]);
    process.exit();
  }

  process.on('exit', () => rmSync(dirname(socket), { recursive: true, force: true }));
  process.on('SIGTERM', () => leave(0));
  void server.exited.then(() => (leaving ? undefined : leave(follower.hasBegun() ? LAST_REPORT_MS : 0)));
  await server.listening();

  // Muster's windows hold idle connections, to learn when this process ends.
  const listener = createServer({ headersTimeout: 0, requestTimeout: 0 });
  const terminals = new WebSocketServer({ server: listener, maxPayload: 0 });
  terminals.on('connection', (terminal) => {
    const line = relayLine(terminal, serverSocket, follower, onResume);
    terminal.on('close', (code) => {
      // Nobody could see or stop a turn that went on without its terminal.
      if (follower.closed(line, code !== CUT_OFF)) void leave(LAST_REPORT_MS);
      else setTimeout(() => terminals.clients.size === 0 && leave(0), RECONNECT_MS);
    });
  });
  await once(listener.listen(socket), 'listening');
  process.stdout.write('ready');

  await bridge.connect(gateway, follower.orders);
}

/** Passes one connection's messages both ways, and shows each to the follower. */
function relayLine(terminal: WebSocket, serverSocket: string, follower: Follower, onResume: object) {
  const server = new WebSocket('ws://localhost/rpc', {
    createConnection: () => connect(serverSocket),
    perMessageDeflate: false,
    maxPayload: 0,
  });
  const send: Send = (message) => server.send(JSON.stringify(message));
  const { request, take } = createCaller(send);
  const line = { send, request, asked: new Map() };

  terminal.pause();
  server.on('open', () => terminal.resume());
  server.on('close', () => terminal.terminate());
  terminal.on('close', () => server.terminate());
  // An error is followed by `close`.
  for (const end of [terminal, server]) end.on('error', () => {});

  terminal.on('message', (data) => {
    const message = parseMessage(data);
    if (message.method === 'thread/resume' && !follower.hasBegun()) {
      send({ ...message, params: { ...message.params, ...onResume } });
    } else server.send(data, { binary: false });
    follower.fromTerminal(line, message);
  });

  server.on('message', (data) => {
    const message = parseMessage(data);
    if (take(message)) return;
    terminal.send(data, { binary: false });
    follower.fromServer(line, message);
  });
  return line;
}

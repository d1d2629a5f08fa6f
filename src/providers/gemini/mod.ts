// Node loads this into Gemini CLI's process, ahead of the CLI. Hooks would not do: none tells of a dialog,
// a draft, Escape or a denial, and none can submit a prompt.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
import { reasonOf } from '../../protocol/errors';
import type { BridgeHost } from '../bridge';
import { findMainModule, loadBundle } from './bundle';
import { addInstructions, addTools } from './equip';
import { HANDOVER_VARIABLE, type Handover } from './handover';
import { connectTerminal } from './terminal';
import { asPlainText } from './words';

const { env } = process;

const host: BridgeHost = {
  url: env.MUSTER_URL ?? '',
  token: env.MUSTER_TOKEN ?? '',
  runId: env.MUSTER_RUN ?? '',
  sleep: (ms) => sleep(ms, undefined, { ref: false }),
  // Not `fetch`, which the CLI sends through the user's proxy, with time limits of its own.
  request: (url, { body, ...options }) =>
    new Promise((resolve, reject) => {
      request(url, { ...options, agent: false }, (response) => {
        text(response).then((answer) => resolve({ status: response.statusCode ?? 0, text: answer }), reject);
      })
        .on('socket', (socket) => socket.unref())
        .on('error', reject)
        .end(body);
    }),
};

/** Without a terminal too, the CLI takes a leading slash for a command. */
async function keepPromptPlain(): Promise<void> {
  await once(process.stdin, 'readable');
  const start: Buffer | null = process.stdin.read();
  if (start) process.stdin.unshift(Buffer.from(asPlainText(start.toString('binary')), 'binary'));
}

async function attach(handover: Handover): Promise<void> {
  const main = await findMainModule();
  if (!main) return;

  // The commands that the agent runs, another Gemini CLI among them, must not load this.
  delete env[HANDOVER_VARIABLE];
  if (handover.nodeOptions === undefined) delete env.NODE_OPTIONS;
  else env.NODE_OPTIONS = handover.nodeOptions;

  const gemini = await loadBundle(main);
  addInstructions(gemini, await readFile(handover.instructions, 'utf8'));
  addTools(gemini, host.url, host.token);

  if (handover.mode === 'job') await keepPromptPlain();
  else connectTerminal(gemini, host);
}

const handover = env[HANDOVER_VARIABLE];
if (handover && isMainThread) {
  // The CLI goes on without Muster, whose observer then reports the silence.
  await attach(JSON.parse(handover)).catch((error) => console.error(`Muster: ${reasonOf(error)}`));
}

// A small CLI that follows the documented contract of the `custom` provider.
// Prompts: "hang" works until Escape, "ask" waits for a key, "serve" starts a detached child,
// "new" starts another conversation, "bye" leaves. Any other is echoed.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { MUSTER_URL, MUSTER_TOKEN, MUSTER_HOME } = process.env;
const flag = (name) => existsSync(join(MUSTER_HOME, name));
const record = (entry) => appendFileSync(join(MUSTER_HOME, 'toy.jsonl'), `${JSON.stringify(entry)}\n`);

let [mode, sessionId] = process.argv.slice(2);
let onKey;
let busy = false;

async function post(status, reply) {
  const init = {
    method: 'POST',
    headers: { authorization: `Bearer ${MUSTER_TOKEN}` },
    body: JSON.stringify({ status, sessionId, reply }),
  };
  while (!(await fetch(`${MUSTER_URL}/events`, init).catch(() => undefined))) await sleep(50);
}

const key = (wanted) =>
  new Promise((resolve) => {
    onKey = (pressed) => (wanted === undefined || pressed === wanted) && resolve();
  });

async function answer(prompt) {
  record({ prompt });
  if (prompt === 'bye') return post('exited').then(() => process.exit(0));
  if (prompt === 'new') sessionId = `${sessionId}-next`;

  const ended = prompt === 'hang' ? key('\x1b') : prompt === 'ask' ? key() : undefined;
  await post('working');
  if (prompt === 'ask') await post('waiting');
  if (prompt === 'serve') {
    const script = 'trap "" HUP TERM; sleep 600 >/dev/null 2>&1 & echo $!';
    const child = spawn('sh', ['-c', script], { detached: true });
    for await (const pid of child.stdout) record({ server: Number(pid) });
  }
  await ended;
  while (flag('toy-deaf')) await sleep(10);
  busy = false;
  await post('idle', `echo: ${prompt}`);
}

record({ start: process.argv.slice(2), cwd: process.cwd(), token: MUSTER_TOKEN, url: MUSTER_URL });
if (mode === '--resume' && flag('toy-fails')) process.exit(1);
if (mode === '--resume' && flag('toy-other'))
  sessionId = readFileSync(join(MUSTER_HOME, 'toy-other'), 'utf8');
while (flag('toy-slow')) await sleep(10);

let input = '';
process.stdin.setRawMode(true).setEncoding('utf8');
process.stdin.on('data', (keys) => {
  if (keys.length === 1 && busy) return onKey?.(keys);
  input += keys;
  const pasted = input.includes('\x1b[200~');
  if (!input.endsWith(pasted ? '\x1b[201~\r' : '\r')) return;

  const prompt = (pasted ? input.slice(6, -7) : input.slice(0, -1)).replaceAll('\r', '\n');
  input = '';
  if (busy) return record({ steer: prompt });
  busy = true;
  void answer(prompt);
});
console.log('toy ready');
await post('idle');

// The toy CLI without a terminal. Each line of its prompt is a shell command.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const { MUSTER_HOME, MUSTER_URL, MUSTER_TOKEN } = process.env;
const prompt = readFileSync(0, 'utf8');
appendFileSync(
  join(MUSTER_HOME, 'toy.jsonl'),
  `${JSON.stringify({ job: prompt, jobAccess: [MUSTER_URL, MUSTER_TOKEN] })}\n`,
);
process.exit(spawnSync('sh', ['-c', prompt], { stdio: 'inherit' }).status ?? 1);

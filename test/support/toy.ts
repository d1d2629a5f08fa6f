import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { read } from './scratch';

const script = join(root, 'test', 'support', 'toy-cli.mjs');

export const toyProfile = {
  provider: 'custom',
  command: process.execPath,
  reportsEvents: true,
  args: [script, '--session', '{sessionId}'],
  resumeArgs: [script, '--resume', '{sessionId}'],
  jobArgs: [join(root, 'test', 'support', 'toy-job.mjs')],
};

/** What the toy CLI wrote down under this key, in order. */
export function toySaw(agent, key) {
  if (!existsSync(join(agent.home, 'toy.jsonl'))) return [];
  const entries = read(agent.home, 'toy.jsonl')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return entries.filter((entry) => key in entry).map((entry) => entry[key]);
}

// A job's CLI that does only what its test says: the test calls the tools with its token, then ends it.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const { MUSTER_HOME: home, MUSTER_URL: url, MUSTER_TOKEN: token } = process.env;
const prompt = readFileSync(0, 'utf8');
const orders = join(home, 'orders.jsonl');

appendFileSync(join(home, 'toy.jsonl'), `${JSON.stringify({ url, token, prompt })}\n`);

let obeyed = 0;
setInterval(() => {
  const lines = existsSync(orders) ? readFileSync(orders, 'utf8').split('\n').slice(obeyed, -1) : [];
  for (const { say, exit } of lines.map((line) => JSON.parse(line))) {
    obeyed += 1;
    if (say !== undefined) console.log(say);
    if (exit !== undefined) process.exit(exit);
  }
}, 15);

// A process that commits pairs of notes, and prints each pair's name once it is acknowledged.
import { writeSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { openStore } from './open';

async function main([folder, name, count]) {
  const store = await openStore(folder);
  for (let index = 0; index < Number(count); index += 1) {
    await store.write((tx) => {
      for (const half of ['a', 'b'])
        tx.insert('notes', { id: `${name}-${index}-${half}`, body: 'x'.repeat(4000) });
    });
    writeSync(1, `${name}-${index}\n`);
    await breathe();
  }
  await store.close();
}

void main(process.argv.slice(2));

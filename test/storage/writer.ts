// A process that commits pairs of notes, as fast as it can.
import { setImmediate as breathe } from 'node:timers/promises';
import { openStore } from './open';

async function main([folder, name, count]) {
  const store = await openStore(folder);
  for (let index = 0; index < Number(count); index += 1) {
    await store.write((tx) => {
      for (const half of ['a', 'b'])
        tx.insert('notes', { id: `${name}-${index}-${half}`, body: 'x'.repeat(4000) });
    });
    await breathe();
  }
  await store.close();
}

void main(process.argv.slice(2));

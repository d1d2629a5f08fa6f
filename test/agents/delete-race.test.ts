import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { deleteAgent } from '../../src/agents/delete';
import { findBlockers, ownedTables } from '../../src/agents/deletion-plan';
import { identify } from '../../src/processes/table';
import { findAgent } from '../../src/records/agents';
import { migrations } from '../../src/storage/schema';
import { openStore } from '../storage/open';
import { afterTest, scratchFolder } from '../support/scratch';

const ROUNDS = 200;

/** An idle agent. Its run names this very process, which a deletion finds alive and never signals. */
function addAgent(tx, folder, self) {
  const id = randomUUID();
  const places = { home: folder, project: folder, baseCwd: folder, cwd: folder };
  tx.insert('agents', {
    id,
    ...places,
    request: '',
    name: 'Ada',
    searchText: '',
    profile: 'toy',
    state: 'active',
    acceptsPrompts: true,
    createdAt: '',
  });
  tx.insert('runs', {
    ...{
      id: randomUUID(),
      agentId: id,
      profile: 'toy',
      provider: 'custom',
      delivery: 'keyboard',
      tokenHash: id,
      port: 1,
    },
    ...{
      pid: self.pid,
      processStart: self.start,
      windowId: '',
      workspace: '',
      status: 'idle',
      resume: 'none',
      startedAt: '',
    },
  });
  return id;
}

describe('a deletion that races a claim from another process', () => {
  for (const kind of ['delivery', 'typing', 'job', 'delegationTo', 'delegationFrom']) {
    it(`either loses to a ${kind} and removes nothing, or wins and nothing comes back`, async () => {
      const folder = scratchFolder();
      const store = await openStore(folder, { migrations });
      afterTest(() => store.close());
      const rival = fork(join(__dirname, 'rival.ts'), [folder], { execArgv: ['--require', 'tsx/cjs'] });
      afterTest(() => rival.kill('SIGKILL') && once(rival, 'exit'));
      await once(rival, 'message');

      const self = await identify(process.pid);
      const life = { store, host: { terminals: { has: () => true, close() {} }, log: { info() {} } } };
      const wins = { claim: 0, deletion: 0 };
      // Whoever lost gets a head start next time, which keeps the two at the moment where they meet.
      let leadMs = 0;

      for (let round = 0; round < ROUNDS; round += 1) {
        const [id, other] = await store.write((tx) => [
          addAgent(tx, folder, self),
          addAgent(tx, folder, self),
        ]);
        const answer = once(rival, 'message');
        rival.send({ kind, id, other, waitMs: Math.max(leadMs, 0) });
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.max(-leadMs, 0));

        const refusal = await deleteAgent(life, { id, name: 'Ada' }).catch((error) => error);
        const [{ claimed, code, message }] = await answer;
        await store.refresh();

        if (claimed) {
          assert.equal(refusal?.code, 'blocked');
          assert.equal(findAgent(store.read, id).fenced, 0);
          assert.ok(
            findBlockers(store.read, id).length > 0 || findAgent(store.read, id).state === 'restorable',
          );
        } else {
          assert.equal(refusal, undefined);
          assert.ok([undefined, 'deleted', 'conflict'].includes(code), message);
          for (const { name, columns } of ownedTables(store.read)) {
            for (const column of columns)
              assert.equal(store.read.get(`SELECT 1 FROM ${name} WHERE ${column} = ?`, id), undefined);
          }
        }
        wins[claimed ? 'claim' : 'deletion'] += 1;
        leadMs += claimed ? 1 : -1;
      }
      assert.ok(wins.claim > 0 && wins.deletion > 0, JSON.stringify(wins));
    });
  }
});

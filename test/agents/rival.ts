// A second process on the same store, which makes one claim on an agent each time that it is told to.
import { randomUUID } from 'node:crypto';
import { createAgentJob } from '../../src/jobs/create';
import { claimJob } from '../../src/jobs/scheduler';
import { liveRunOf } from '../../src/records/runs';
import { migrations } from '../../src/storage/schema';
import { createDelegation } from '../../src/team/delegations';
import { applyEvents } from '../../src/work/events';
import { takeDueTurn } from '../../src/work/orders';
import { sendTurn } from '../../src/work/turns';
import { openStore } from '../storage/open';
import { toyProfile } from '../support/toy';

/** Each returns whether its claim was made. */
const CLAIMS = {
  delivery(tx, { id }) {
    // A turn is due only once its checkpoint has been taken.
    tx.update('turns', sendTurn(tx, { agentId: id, text: 'work' }).id, { snapshot: 'before' });
    return takeDueTurn(tx, liveRunOf(tx, id)) !== undefined;
  },
  typing(tx, { id }) {
    const run = liveRunOf(tx, id);
    if (run) applyEvents(tx, run.id, [{ type: 'prompted', text: 'typed', source: 'terminal' }]);
    return run !== undefined;
  },
  job(tx, { id }) {
    const job = createAgentJob(
      tx,
      { toy: toyProfile },
      { agentId: id, prompt: 'true', id: randomUUID() },
      false,
    );
    return claimJob(tx, job.id, 100_000) !== undefined;
  },
  delegationTo: (tx, { id, other }) =>
    Boolean(createDelegation(tx, { from: other, to: id, text: 'work' }, false)),
  delegationFrom: (tx, { id, other }) =>
    Boolean(createDelegation(tx, { from: id, to: other, text: 'work' }, false)),
};

async function main(storage) {
  const store = await openStore(storage, { migrations });
  process.on('message', ({ kind, waitMs, ...agents }) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs);
    store
      .write((tx) => CLAIMS[kind](tx, agents))
      .then(
        (claimed) => process.send({ claimed }),
        ({ code, message }) => process.send({ claimed: false, code, message }),
      );
  });
  process.send('ready');
}

void main(process.argv[2]);

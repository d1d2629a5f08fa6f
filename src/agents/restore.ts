import { describeFailure } from '../locale/translator';
import type { Reopened, RestoreReport } from '../protocol/agents';
import { isCancelled } from '../protocol/errors';
import { getAgent } from '../records/agents';
import type { Lifecycle, Terminals } from './host';
import { withAgent } from './lock';
import { bringBack } from './reopen';

/** All the agents come back side by side. Only the requests for their terminals keep to the roster's order. */
export async function restoreTeam(life: Lifecycle, ids: string[]): Promise<RestoreReport> {
  const attempts: Promise<Reopened | undefined>[] = [];
  let earlier: Promise<unknown> = Promise.resolve();

  for (const id of ids) {
    const turn = earlier;
    const asked = new Promise((pass) => {
      const attempt = restore(openingAfter(life, turn, pass), id);
      attempts.push(attempt);
      attempt.then(pass, pass);
    });
    earlier = Promise.all([turn, asked]);
  }

  const report: RestoreReport = { restored: [], alreadyLive: [], failed: [] };
  for (const [index, result] of (await Promise.allSettled(attempts)).entries()) {
    const id = ids[index] ?? '';
    if (result.status === 'rejected' && isCancelled(result.reason)) continue;
    if (result.status === 'rejected')
      report.failed.push({ id, reason: describeFailure(life.t, result.reason).message });
    else if (result.value) report[result.value.outcome === 'restored' ? 'restored' : 'alreadyLive'].push(id);
  }
  return report;
}

const restore = async (life: Lifecycle, id: string) =>
  withAgent(life.store, id, async () =>
    // The user may have closed it while this step waited for its lock.
    getAgent(life.store.read, id).state === 'archived' ? undefined : bringBack(life, id, false),
  );

/** The same lifecycle, but it asks for a terminal only after `turn`, and then calls `pass`. */
function openingAfter(life: Lifecycle, turn: Promise<unknown>, pass: (asked: true) => void): Lifecycle {
  const { host } = life;
  const terminals: Terminals = Object.create(host.terminals);
  terminals.open = async (spec) => {
    await turn;
    pass(true);
    return host.terminals.open(spec);
  };
  return { ...life, host: { ...host, terminals } };
}

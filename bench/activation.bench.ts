import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp } from '../test/support/scratch';
import { inHost, stallsDuring, startAsleep, wake } from './editor';
import { exceed, report, summarize, upTo } from './measure';

const EDITORS = 3;

async function activateOnce() {
  const { window } = await startAsleep();
  const quiet = await stallsDuring(window, () => sleep(1000));
  let loading: number;
  const { longest, total } = await stallsDuring(window, async () => {
    loading = await inHost(window, async ({ muster }) => {
      const started = performance.now();
      await muster.activate();
      return performance.now() - started;
    });
    await wake(window);
    await sleep(1000);
  });
  await cleanUp();
  return { loading, longest, total, quiet: quiet.total };
}

/** The very first activation, which also makes the store. */
export default async function () {
  const runs = [];
  for (const _ of upTo(EDITORS)) runs.push(await activateOnce());
  const median = (what) => summarize(runs.map((run) => run[what])).median;

  report('loading and activating', median('loading'), 'ms', 100);
  report('the longest stall until the new store answers', median('longest'), 'ms', 100);
  exceed('all the stalls until then', median('total'), 'a quiet second', median('quiet'), 'ms');
}

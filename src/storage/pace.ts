import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;

/** Long work awaits the returned function between its steps, which lets the editor run every 10 ms. */
export function createPace(): () => Promise<void> | undefined {
  let since = performance.now();
  async function rest(): Promise<void> {
    await nextTurn();
    since = performance.now();
  }
  return () => (performance.now() - since > SLICE_MS ? rest() : undefined);
}

/** The returned function gives the milliseconds worked since, without those in which the machine was busy elsewhere. */
export function startStopwatch(): () => number {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(cpu);
    return Math.min(performance.now() - wall, (user + system) / 1000);
  };
}

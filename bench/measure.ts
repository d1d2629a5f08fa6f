import { setImmediate as nextTurn } from 'node:timers/promises';

export function summarize(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)];
  return { median: at(0.5), p95: at(0.95) };
}

/** Times `body` this many times, in milliseconds. It is given the number of the round. */
export async function time(rounds, body) {
  const samples = [];
  for (let round = 0; round < rounds; round += 1) {
    // Within one turn of the event loop, the store would give its last answers again.
    await nextTurn();
    const started = performance.now();
    await body(round);
    samples.push(performance.now() - started);
  }
  return summarize(samples);
}

export const timeOnce = async (body) => (await time(1, body)).median;

export const upTo = (count) => Array.from({ length: count }, (_, index) => index);

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en');

const verdict = (value, atMost, unit) =>
  atMost === undefined ? '' : `  (target ≤ ${figure(atMost)}${unit}: ${value <= atMost ? 'met' : 'MISSED'})`;

/** Prints a time beside its baseline from the same run. `atMost` is the target for their ratio. */
export function compare(what, ms, baseline, baselineMs, atMost) {
  const ratio = ms / baselineMs;
  console.log(
    `  ${what}: ${figure(ms)} ms = ${figure(ratio)}× ${baseline} (${figure(baselineMs)} ms)${verdict(ratio, atMost, '×')}`,
  );
}

/** Prints how far a figure is above its baseline from the same run. `atMost` is the target for that. */
export function exceed(what, value, baseline, baselineValue, unit, atMost) {
  const more = value - baselineValue;
  console.log(
    `  ${what}: ${figure(value)} ${unit} = ${figure(more)} over ${baseline} (${figure(baselineValue)} ${unit})` +
      verdict(more, atMost, ` ${unit} over`),
  );
}

/** Prints a figure whose target is not a ratio. */
export function report(what, value, unit, atMost) {
  console.log(`  ${what}: ${figure(value)} ${unit}${verdict(value, atMost, ` ${unit}`)}`);
}

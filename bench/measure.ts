export function summarize(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)];
  return { median: at(0.5), p95: at(0.95) };
}

/** Times `body` this many times, in milliseconds. It is given the number of the round. */
export async function time(rounds, body) {
  const samples = [];
  for (let round = 0; round < rounds; round += 1) {
    const started = performance.now();
    await body(round);
    samples.push(performance.now() - started);
  }
  return summarize(samples);
}

const figure = (value) => Number(value.toPrecision(3)).toLocaleString('en');

/** Prints a time beside its baseline from the same run. `atMost` is the target for their ratio. */
export function compare(what, ms, baseline, baselineMs, atMost) {
  const ratio = ms / baselineMs;
  const verdict =
    atMost === undefined ? '' : `  (target ≤ ${figure(atMost)}×: ${ratio <= atMost ? 'met' : 'MISSED'})`;
  console.log(
    `  ${what}: ${figure(ms)} ms = ${figure(ratio)}× ${baseline} (${figure(baselineMs)} ms)${verdict}`,
  );
}

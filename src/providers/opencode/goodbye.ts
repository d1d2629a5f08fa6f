const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGQUIT', 'SIGABRT', 'SIGPIPE', 'SIGBREAK'] as const;
const INPUT_TO_EXIT_MS = 2000;

/**
 * OpenCode shuts down in the same way for `/exit`, a signal and a fatal error. The function that this
 * returns ends the watch, and says whether it was the user: their key or click came just before, and no signal.
 */
export function watchForGoodbye(): () => boolean {
  let signalled = false;
  let lastInput = Number.NEGATIVE_INFINITY;
  const onSignal = () => {
    signalled = true;
  };
  const onInput = () => {
    lastInput = performance.now();
  };

  for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  process.stdin.prependListener('data', onInput);

  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    process.stdin.off('data', onInput);
    return !signalled && performance.now() - lastInput < INPUT_TO_EXIT_MS;
  };
}

/** A clock that moves only when it is told to. As on a real machine, its timers stand still during a sleep. */
export function createClock(start) {
  let [wall, awake] = [Date.parse(start), 0];
  const timers = new Set();

  return {
    timers,
    now: () => wall,
    after(ms, run) {
      const timer = { at: awake + ms, run };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    sleep(ms) {
      wall += ms;
    },
    advance(ms) {
      wall += ms;
      awake += ms;
      for (const timer of [...timers]) if (timer.at <= awake && timers.delete(timer)) timer.run();
    },
  };
}

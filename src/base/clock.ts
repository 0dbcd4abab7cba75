const { performance, setTimeout, clearTimeout } = globalThis;

/**
 * The clock and the timers for code that waits for a child process. They are captured on load,
 * because a test may replace the globals with fake timers while the child runs in real time.
 */
export const clock = {
  /** Returns monotonic time in milliseconds. */
  now: performance.now.bind(performance),
  setTimeout: setTimeout.bind(globalThis) as typeof setTimeout,
  clearTimeout: clearTimeout.bind(globalThis) as typeof clearTimeout,
};

// These do not use `node:timers`, because they also run in browsers and workers.

import { clock } from "./clock.ts";

/** How long a task may block the event loop before it yields. */
const TIME_SLICE_MS = 12;

/**
 * Returns whether `task` resolves before `timeoutMs` has passed or `signal` aborts. If `task`
 * rejects, so does the result.
 */
export async function resolvesWithin(
  task: Promise<unknown>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  task.then(() => resolve(true), reject);
  const cancel = (): void => resolve(false);
  const timer = timeoutMs === Infinity ? undefined : clock.setTimeout(cancel, timeoutMs);
  signal?.addEventListener("abort", cancel);
  try {
    return await promise;
  } finally {
    clock.clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

/**
 * Resolves in a later iteration of the event loop. It uses `setTimeout`, because a chain of
 * `setImmediate` calls starves Deno's HTTP server.
 */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => clock.setTimeout(resolve));
}

/** Returns a function to await between the steps of a long task. It yields once per time slice. */
export function createYielder(): () => Promise<void> {
  let sliceStart = clock.now();
  return async () => {
    if (clock.now() - sliceStart < TIME_SLICE_MS) return;
    await yieldToEventLoop();
    sliceStart = clock.now();
  };
}

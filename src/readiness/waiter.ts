import { setImmediate } from "node:timers";
import { clock } from "../base/clock.ts";
import { DEFAULT_TIMEOUT_MS } from "../base/limits.ts";
import type { WaitOptions } from "./types.ts";

/** For this long, a poll checks in every iteration of the event loop. Most responses are faster. */
const SPIN_DURATION_MS = 3;
/** The maximum interval between two checks. */
const MAX_INTERVAL_MS = 100;
/** In a long poll, the interval is at least this many times the duration of a check. */
const INTERVAL_PER_CHECK_DURATION = 20;

/** Options of {@link Waiter.poll}. */
export interface PollOptions extends WaitOptions {
  /** Called after each check. Returns the time in ms within which the next check is due. */
  getNextCheckMs?(): number;
  /** The result can change only at a `notify` or when `getNextCheckMs` says so, so no other check is made. */
  isEventDriven?: boolean;
}

/** The wait loop of a session. It uses no timer while nothing waits. */
export class Waiter {
  readonly #sleepers = new Set<() => void>();
  #lastEventTime = 0;

  /** Reports an event that may end a wait, such as output or the exit. */
  notify(): void {
    this.#lastEventTime = clock.now();
    for (const wake of this.#sleepers) wake();
  }

  /**
   * Calls `check` until it returns a result, and once more when the timeout has expired. The kernel
   * sends no event when a process blocks, so it checks often after output and rarely in silence.
   *
   * @returns The result of `check`, or `undefined` after the timeout.
   */
  async poll<T>(check: () => T | undefined, options: PollOptions): Promise<T | undefined> {
    const { timeout = DEFAULT_TIMEOUT_MS, signal, getNextCheckMs, isEventDriven } = options;
    const startTime = clock.now();
    for (;;) {
      signal?.throwIfAborted();
      const checkTime = clock.now();
      const result = check();
      if (result !== undefined || checkTime - startTime >= timeout) return result;
      const now = clock.now();
      const elapsedMs = now - startTime;
      const silenceMs = now - Math.max(startTime, this.#lastEventTime);
      const isSpinning = elapsedMs < SPIN_DURATION_MS ||
        (elapsedMs < SPIN_DURATION_MS * 10 && silenceMs < SPIN_DURATION_MS / 10);
      if (isSpinning && !isEventDriven) {
        await new Promise(setImmediate);
        continue;
      }
      const limitMs = Math.min(Math.max(0, timeout - elapsedMs), getNextCheckMs?.() ?? Infinity);
      const costMs = Math.min((now - checkTime) * INTERVAL_PER_CHECK_DURATION, elapsedMs / 20);
      const backoffMs = isEventDriven ? 0 : Math.max(elapsedMs / 1000, costMs);
      const intervalMs = isEventDriven
        ? Infinity
        : Math.max(Math.min(silenceMs / 4, MAX_INTERVAL_MS), backoffMs);
      const minMs = Math.min(backoffMs, limitMs, MAX_INTERVAL_MS);
      await this.#sleep(minMs, Math.min(intervalMs, limitMs), signal);
    }
  }

  /** Resolves after `maxMs` or on abort. An event resolves it earlier, but not before `minMs`. */
  #sleep(minMs: number, maxMs: number, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const earliestTime = clock.now() + minMs;
      const wake = () => {
        clock.clearTimeout(timer);
        this.#sleepers.delete(onEvent);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const onEvent = () => {
        const remainingMs = earliestTime - clock.now();
        if (remainingMs <= 0) return wake();
        this.#sleepers.delete(onEvent);
        clock.clearTimeout(timer);
        timer = clock.setTimeout(wake, remainingMs);
      };
      let timer = maxMs === Infinity ? undefined : clock.setTimeout(wake, Math.ceil(maxMs));
      this.#sleepers.add(onEvent);
      signal?.addEventListener("abort", wake);
    });
  }
}

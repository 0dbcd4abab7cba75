import { clock } from "../base/clock.ts";
import type { SessionCore } from "../session/session.ts";
import { SessionError } from "../session/session_error.ts";
import type { Settled, WaitOptions } from "../session/types.ts";
import type { Assertion } from "./assertion.ts";
import { ResponseTracker } from "./response_tracker.ts";

/** How long to wait for a program to accept input or become idle, before proceeding anyway. */
const MAX_READY_WAIT_MS = 1000;

/** The outcome of an assertion. */
export interface AssertionResult {
  /** If it failed, the end of the sentence "Expected …". */
  failure?: string;
  /** The state in which it was evaluated, if it waited for the program to settle. */
  settled?: Settled;
}

/**
 * Decides when an assertion is evaluated and when the next key is sent, using the session's waits.
 */
export class Retrier {
  readonly #core: SessionCore;
  readonly #response: ResponseTracker;
  #expectsExit = false;

  constructor(core: SessionCore) {
    this.#core = core;
    this.#response = new ResponseTracker(core.terminal);
  }

  /** Call this just before `input` is sent, and with `""` for a resize. */
  recordInput(input: string): void {
    this.#response.recordInput(input);
  }

  /**
   * Waits until the program reads the terminal, so that no key is lost or joined to the next.
   *
   * @param isSignalKey The key raises a signal, so the program need only be blocked on anything.
   * @returns False on timeout.
   */
  waitUntilReady(isSignalKey: boolean): Promise<boolean> {
    const { readiness, waits } = this.#core;
    const isStarting = this.#response.inputTime === undefined && !isSignalKey;
    const timeout = isStarting ? waits.timeout : MAX_READY_WAIT_MS;
    return readiness.waitUntilAcceptsInput({ requireReader: !isSignalKey, timeout });
  }

  /** Evaluates `assertion` at each change of the screen, until it is true at a time that counts. */
  async retry(assertion: Assertion, options: WaitOptions): Promise<AssertionResult> {
    const { check, when, topic } = assertion;
    const { readiness, waits, terminal } = this.#core;
    const { timeout = waits.timeout, signal } = options;
    const deadline = clock.now() + timeout;
    const getWaitOptions = (limit = Infinity): WaitOptions => ({
      signal,
      timeout: Math.max(0, Math.min(limit, deadline - clock.now())),
    });
    const isBlank = () => terminal.snapshot().length === 0;
    this.#expectsExit ||= topic === "exit";
    const getTimeoutResult = () => ({
      failure: this.#core.exitStatus ? "" : ` within ${timeout} ms`,
    });

    if (when === "always") {
      // No frame can be missed, and polling backs off if a check scans a long history.
      const poll = () => check() || (this.#core.exitStatus ? false : undefined);
      return await readiness.waiter.poll(poll, getWaitOptions()) ? {} : getTimeoutResult();
    }
    do {
      if (!await this.#waitUntil(check, getWaitOptions())) break;
      if (when !== "settled") {
        if (!this.#response.hasResponse()) {
          // A program that stays busy and silent has half of the timeout to respond.
          const limit = this.#response.inputTime! + timeout / 2 - clock.now();
          await this.#waitForResponse(getWaitOptions(limit));
        } else if (when === "frame") return {};
        if (when === "idle") {
          await readiness.waitUntilAcceptsInput(getWaitOptions(MAX_READY_WAIT_MS));
        }
        if (check()) return {};
        continue;
      }

      const isStarting = this.#response.inputTime === undefined;
      if (isStarting) await this.#waitUntil(() => !isBlank(), getWaitOptions());
      const settled = await waits.settle(getWaitOptions());
      if (settled.state === "busy") {
        return { failure: `, but the program did not settle within ${timeout} ms` };
      }
      this.#response.recordSettled();
      const { exitStatus } = this.#core;
      const hasCrashed = exitStatus && exitStatus.exitCode !== 0 && !this.#expectsExit;
      if (hasCrashed && (topic === "absence" || isBlank())) {
        return {
          failure: ", but the program failed, and the test has not asserted that with toExit",
        };
      }
      if (check()) return { settled };
    } while (clock.now() < deadline);
    return getTimeoutResult();
  }

  /** Waits until the program has finished drawing a response, waits for input, or has exited. */
  async #waitForResponse(options: WaitOptions): Promise<void> {
    const { readiness } = this.#core;
    const hasResponded = await readiness.waiter.poll(() => {
      if (this.#core.exitStatus) return true;
      const hasDrawn = this.#response.hasResponse() && readiness.acceptsInput();
      return hasDrawn || readiness.checkWaiting();
    }, options);
    if (hasResponded) this.#response.recordSettled();
  }

  /** Returns false if the timeout expires or the program exits before `predicate` is true. */
  async #waitUntil(predicate: () => boolean, options: WaitOptions): Promise<boolean> {
    const condition = { description: "an assertion", check: () => predicate() || undefined };
    try {
      return await this.#core.waits.waitUntil(condition, options);
    } catch (error) {
      if (error instanceof SessionError) return false;
      throw error;
    }
  }
}

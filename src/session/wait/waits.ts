import { type ExitStatus, formatExitStatus } from "../../base/exit_status.ts";
import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import type { Pty } from "../../pty/pty.ts";
import type { Readiness } from "../../readiness/readiness.ts";
import type { Settled, SettleOptions, WaitOptions } from "../../readiness/types.ts";
import type { Output } from "../output/output.ts";
import { SessionError, type SessionErrorCode } from "../session_error.ts";

/** How long a wait may continue after its timeout, to search the output that arrived in time. */
const SEARCH_GRACE_PERIOD_MS = 5000;
/** The same, to receive the last output of a program that exited in time. */
const EXIT_GRACE_PERIOD_MS = 1000;

/** Why a wait can no longer succeed. */
interface WaitFailure {
  code: SessionErrorCode;
  reason: string;
}

/** The components of a session that its waits use. */
interface WaitContext {
  pty: Pty;
  readiness: Readiness;
  output: Output;
  /** Input that is still queued has not been recorded as the last input yet. */
  input: { readonly pending: boolean };
  /** Returns the status once the last output is on the screen. */
  getExitStatus(): ExitStatus | undefined;
  /** Returns a function that describes the end of the shell's current command, once it has ended. */
  watchCommand(): () => string | undefined;
}

/** A condition on the output. */
export interface WaitCondition<T> {
  /** Completes "while waiting for" in an error message. */
  description: string;
  /** Defers the first check until all input has been sent. */
  requiresSentInput?: boolean;
  /** Returns the result if the condition holds. */
  check(): T | undefined;
  /** Returns the number of further checks that the output so far requires. */
  countPendingChecks?(): number;
}

/** A session's waits. None times out before it has processed the output that arrived in time. */
export class Waits {
  readonly output: Output;
  /** The default timeout in ms. */
  readonly timeout: number;
  readonly #context: WaitContext;

  constructor(context: WaitContext, timeout = DEFAULT_TIMEOUT_MS) {
    this.output = context.output;
    this.timeout = timeout;
    this.#context = context;
  }

  /** Waits until the program waits for input. A shell passes a `decide` that wraps the check. */
  async settle(
    { timeout = this.timeout, signal, quiet }: SettleOptions,
    decide = (checkWaiting: () => Settled | undefined) => checkWaiting(),
  ): Promise<Settled> {
    const { readiness, input, getExitStatus } = this.#context;
    const check = (): Settled | undefined => {
      if (getExitStatus()) return { state: "exited", evidence: "exit" };
      return input.pending ? undefined : decide(() => readiness.checkWaiting(quiet));
    };
    const getNextCheckMs = () => input.pending ? Infinity : readiness.nextCheckMs;
    const settled = await readiness.waiter.poll(check, { timeout, signal, getNextCheckMs });
    if (settled) return settled;
    await this.#receivePendingEvents();
    return check() ?? readiness.getBusyResult();
  }

  /**
   * Checks `condition` after each output, but not during a synchronized frame.
   *
   * @throws {SessionError} On timeout, or once the program or the shell command has ended.
   */
  async waitUntil<T>(
    condition: WaitCondition<T>,
    { timeout = this.timeout, signal }: WaitOptions,
  ): Promise<T> {
    const { readiness: { waiter }, input, output: { terminal, onFrame } } = this.#context;
    const countPendingChecks = () => condition.countPendingChecks?.() ?? 0;
    let getFailure: (() => WaitFailure | undefined) | undefined;
    let outcome: { result: T } | { error: unknown } | undefined;

    // It also runs while output is being read, which a predicate's exception must not interrupt.
    function evaluate(): void {
      if (outcome || (condition.requiresSentInput && !getFailure)) return;
      try {
        const result = condition.check();
        if (result !== undefined) outcome = { result };
      } catch (error) {
        outcome = { error };
      }
    }

    function fail({ code, reason }: WaitFailure): typeof outcome {
      const summary = `${reason} while waiting for ${condition.description}.`;
      return { error: new SessionError(code, summary, terminal.snapshot()) };
    }

    const check = (): typeof outcome => {
      if (!input.pending) getFailure ??= this.#watchForFailure();
      const failure = getFailure?.();
      if (failure || terminal.frameTimeLeft === 0) evaluate();
      return outcome ?? (failure && countPendingChecks() === 0 ? fail(failure) : undefined);
    };
    const getNextCheckMs = () =>
      terminal.frameTimeLeft || (countPendingChecks() > 0 ? 0 : Infinity);
    const options = { signal, getNextCheckMs, isEventDriven: true };

    using _ = onFrame.add(evaluate);
    let last = await waiter.poll(check, { ...options, timeout });
    if (!last) {
      await this.#receivePendingEvents();
      this.output.log.flush();
      let checksLeft = countPendingChecks();
      const checkBacklog = () =>
        check() ?? (countPendingChecks() && checksLeft-- > 0 ? undefined : null);
      last = await waiter.poll(checkBacklog, { ...options, timeout: SEARCH_GRACE_PERIOD_MS }) ??
        fail({ code: "timeout", reason: `Timed out after ${timeout} ms` })!;
    }
    if ("error" in last) throw last.error;
    return last.result;
  }

  #watchForFailure(): () => WaitFailure | undefined {
    const getCommandEnd = this.#context.watchCommand();
    return () => {
      const status = this.#context.getExitStatus();
      if (status) {
        const reason = `The program ${status.signal ? "was " : ""}${formatExitStatus(status)}`;
        return { code: "exited", reason };
      }
      const reason = getCommandEnd();
      return reason ? { code: "ended", reason } : undefined;
    };
  }

  /** Receives the output and the exit that occurred while the event loop was blocked. */
  async #receivePendingEvents(): Promise<void> {
    const { pty, readiness, getExitStatus } = this.#context;
    pty.pollEvents();
    if (!pty.running) await readiness.waiter.poll(getExitStatus, { timeout: EXIT_GRACE_PERIOD_MS });
  }
}

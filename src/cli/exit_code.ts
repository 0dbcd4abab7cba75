import type { ExitStatus } from "../base/exit_status.ts";
import { getSignalNumber } from "../pty/process/signals.ts";
import type { Settled } from "../readiness/types.ts";
import { formatState } from "../service/reply_text.ts";
import type { ActionFlags } from "./arguments/options.ts";
import { CommandError, EXIT_CODES } from "./command_error.ts";

/** Converts a program's exit status to the code that a shell would report. */
export function toExitCode({ exitCode, signal }: ExitStatus): number {
  return signal ? 128 + getSignalNumber(signal) : exitCode ?? EXIT_CODES.internal;
}

/**
 * Throws a timeout error if the program is still busy after a wait. Busy is no failure with
 * `timeout: 0`, or if the last action waited for a text that has appeared.
 */
export function checkSettled(settled: Settled, { timeout, actions }: ActionFlags = {}): void {
  if (settled.state !== "busy" || timeout === 0 || actions?.at(-1)?.wait !== undefined) return;
  const message = `At the timeout the program was still ${formatState(settled)}.`;
  throw new CommandError(message, EXIT_CODES.timeout);
}

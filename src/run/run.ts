import { checkChoice, checkDuration } from "../base/checks.ts";
import { checkStdin } from "../pty/io/stdin.ts";
import { checkProcessArguments } from "../pty/launch/check_arguments.ts";
import { getSignalNumber } from "../pty/process/signals.ts";
import type { Command } from "../pty/types.ts";
import { ActiveRun } from "./active_run.ts";
import { checkObserver, getInputBytes, resolveOutputPolicy } from "./pty_io.ts";
import { createRunResult } from "./run_result.ts";
import type { RunOptions, RunResult } from "./types.ts";

const RUN_OPTION_NAMES = [
  "input",
  "stdin",
  "output",
  "timeout",
  "killSignal",
  "onWaiting",
  "answerQueries",
];

/**
 * Runs a command to completion on a new terminal. A non-zero exit, a timeout and a cancellation
 * are all results.
 *
 * @param command The program and its arguments.
 * @param options The process options, and the run's input, capture and timeout.
 * @returns The exit status and the captured output.
 * @throws {TypeError | RangeError} For an invalid argument or unknown option. Nothing has started.
 * @throws {SpawnError} If the program cannot be started.
 * @throws Whatever the observer or a `stdin` stream throws, once the child has been terminated.
 *
 * @example
 * ```ts
 * import { run, transcript } from "@livepty/livepty";
 *
 * const result = await run(["ls", "--color=auto"], { timeout: 5000 });
 * console.log(result.exitCode, transcript(result.stdoutBytes));
 * ```
 */
export async function run(command: Command, options: RunOptions = {}): Promise<RunResult> {
  checkRunArguments(command, options);
  if (options.signal?.aborted) {
    const message = "cancelled before the program was started.";
    return createRunResult({ exitCode: null, signal: null }, {
      termination: { cause: "cancel", message },
    });
  }
  // A program may not wait long for the answer to a query.
  if (options.answerQueries) await import("./run_screen.ts");
  return await (await ActiveRun.start(command, options)).result;
}

function checkRunArguments(command: Command, options: RunOptions): void {
  checkProcessArguments(command, options, RUN_OPTION_NAMES);
  checkDuration("timeout", options.timeout);
  checkChoice("onWaiting", options.onWaiting, ["wait", "eof", "fail"]);
  if (options.killSignal !== undefined) getSignalNumber(options.killSignal);
  if (options.observer) checkObserver(options.observer);
  checkStdin(options.stdin);
  getInputBytes(options.input);
  resolveOutputPolicy(options.output);
}

import { launch, type Launched } from "../pty/launch/launch.ts";
import { checkBeforeInput } from "../base/before_input.ts";
import {
  checkChoice,
  checkDuration,
  checkInteger,
  createArgumentError,
  createValueError,
} from "../base/checks.ts";
import { checkProcessArguments } from "../pty/launch/check_arguments.ts";
import type { Command } from "../pty/types.ts";
import { getViewportSize } from "../base/size.ts";
import { THEMES } from "../terminal/screen/palette.ts";
import type { Session, SpawnOptions } from "./types.ts";

const MAX_HISTORY_BYTES = 1024 * 1024 * 1024;
const MAX_KEY_DELAY_MS = 60_000;
const SESSION_OPTION_NAMES = [
  "historyBytes",
  "answerQueries",
  "timeout",
  "theme",
  "keyDelay",
  "beforeInput",
];

/** Imported lazily, so that a program that only calls `run` does not load the emulator. */
let sessionModule: Promise<typeof import("./session.ts")> | undefined;

/**
 * Starts a program on a new pseudoterminal, to read its screen and send it input.
 *
 * @param command The program and its arguments.
 * @param options The options of the process, the terminal and the waits.
 * @returns The session. Closing or disposing of it ends the program.
 * @throws {SpawnError} If the program cannot be started.
 * @throws {TypeError | RangeError} If an argument is invalid, or an option is unknown.
 *
 * @example
 * ```ts
 * import { spawn } from "@livepty/livepty";
 *
 * await using python = await spawn(["python3", "-q"], { env: { PYTHON_HISTORY: "/dev/null" } });
 * await python.submit("6 * 7");
 * await python.settle();
 * console.log(python.terminal.snapshot()); // [">>> 6 * 7", "42", ">>>"]
 * ```
 */
export async function spawn(command: Command, options: SpawnOptions = {}): Promise<Session> {
  const { createSession, SessionCore } = await (sessionModule ??= import("./session.ts"));
  return createSession(new SessionCore(launchForSession(command, options), options));
}

/**
 * Validates the arguments, and starts the child at the size that its screen will have.
 *
 * @param extraOptionNames The options that the caller accepts besides those of `spawn`.
 */
export function launchForSession(
  command: Command,
  options: SpawnOptions,
  extraOptionNames: string[] = [],
): Launched {
  checkProcessArguments(command, options, [...SESSION_OPTION_NAMES, ...extraOptionNames]);
  const { historyBytes, answerQueries = true, timeout, signal, size } = options;
  if (historyBytes !== undefined) checkInteger("historyBytes", historyBytes, 0, MAX_HISTORY_BYTES);
  if (typeof answerQueries !== "boolean") {
    throw createValueError("answerQueries", "a boolean", answerQueries);
  }
  checkBeforeInput(options.beforeInput);
  checkDuration("timeout", timeout);
  if (options.keyDelay !== undefined) {
    checkInteger("keyDelay", options.keyDelay, 0, MAX_KEY_DELAY_MS);
  }
  checkChoice("theme", options.theme, THEMES);
  if (options.observer && Object.keys(options.observer).join() === "onLine") {
    throw createArgumentError(
      'Only a run calls "onLine". For the lines of a session, use its reader().',
    );
  }
  signal?.throwIfAborted();
  return launch(command, { ...options, size: getViewportSize(size) });
}

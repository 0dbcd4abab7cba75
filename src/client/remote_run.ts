import { checkDuration, checkOptions, checkSignal } from "../base/checks.ts";
import { checkSize } from "../base/size.ts";
import type { Command, ProcessOptions } from "../pty/types.ts";
import type { RunResult } from "../run/types.ts";
import { LIMITS } from "../service/limits.ts";
import type { InputOf } from "../service/operations.ts";
import type { ApiClient } from "./api_client.ts";
import type { LocalOption, RemoteRunOptions } from "./types.ts";
import { encodeBytes, rethrowAsLocal } from "./wire.ts";

const PROCESS_OPTIONS = ["size", "cwd", "env", "clearEnv", "gracePeriod", "signal"];
const RUN_OPTIONS = [
  "input",
  "stdin",
  "output",
  "timeout",
  "onWaiting",
  "killSignal",
  "answerQueries",
];
const SERVER_ONLY_HINT = "It cannot be set from another machine.";
const HINTS: Record<LocalOption, string> = {
  observer: "Spawn a session instead, and read its output().",
  beforeInput: "Pass it to createApi on the server, or to createTools.",
  launcher: SERVER_ONLY_HINT,
  umask: SERVER_ONLY_HINT,
  nice: SERVER_ONLY_HINT,
  limits: SERVER_ONLY_HINT,
};

/** Validates the options of a call that starts a program, and returns the common fields. */
export function getLaunchFields(
  options: ProcessOptions & { timeout?: number },
  otherNames: string[],
): Pick<InputOf<"start">, "size" | "cwd" | "env" | "clearEnv" | "gracePeriod"> {
  checkOptions(options, [...PROCESS_OPTIONS, ...otherNames], HINTS);
  const { size, cwd, env, clearEnv, gracePeriod, signal, timeout } = options;
  if (size !== undefined) checkSize(size);
  checkSignal(signal);
  checkDuration("timeout", timeout);
  // JSON would omit the `undefined` that removes a variable.
  const variables = env && Object.entries(env).map(([name, value]) => [name, value ?? null]);
  return { size, cwd, env: variables && Object.fromEntries(variables), clearEnv, gracePeriod };
}

/** Implements `RemoteHost.run`. */
export async function runRemotely(
  api: ApiClient,
  command: Command,
  options: RemoteRunOptions,
): Promise<RunResult> {
  const launch = getLaunchFields(options, RUN_OPTIONS);
  const { input = "closed", stdin, output = {}, timeout, signal } = options;
  const { captureStdout = true, captureStderr, maxOutputBytes = LIMITS.runOutputBytes, keep } =
    output;
  const isCaptured = captureStdout || captureStderr;
  const started = performance.now();
  try {
    const reply = await api.call("run", {
      ...launch,
      command: command as string[],
      input: input === "closed" ? undefined : encodeBytes(input.bytes),
      stdin: stdin === "null" ? null : stdin === undefined ? undefined : encodeBytes(
        stdin instanceof ReadableStream ? await new Response(stdin).bytes() : stdin,
      ),
      timeout: timeout === Infinity ? undefined : timeout,
      onWaiting: options.onWaiting,
      killSignal: options.killSignal,
      answerQueries: options.answerQueries,
      maxOutputBytes: isCaptured ? Math.min(maxOutputBytes, LIMITS.runOutputBytes) : 0,
      keep,
      encoding: "base64",
    }, signal);
    const stdoutBytes = Uint8Array.fromBase64(reply.stdout);
    const stdout = new TextDecoder("utf-8", { ignoreBOM: true }).decode(stdoutBytes);
    return { ...reply, stdout, stdoutBytes, truncated: Boolean(isCaptured) && reply.truncated };
  } catch (error) {
    return signal?.aborted
      ? createCancelledResult(performance.now() - started)
      : rethrowAsLocal(error);
  }
}

/** The server terminates the program when the request is aborted, and cannot send a result. */
function createCancelledResult(duration: number): RunResult {
  return {
    success: false,
    exitCode: null,
    signal: null,
    stdout: "",
    stdoutBytes: new Uint8Array(),
    stderr: "The request was cancelled, so the program's output and exit status are unknown.",
    truncated: true,
    timedOut: false,
    cancelled: true,
    duration,
  };
}

import { isatty } from "node:tty";
import { isBackgroundJob } from "../../pty/io/host_terminal.ts";
import { getSignalNumber } from "../../pty/process/signals.ts";
import { ActiveRun } from "../../run/active_run.ts";
import type { RunOptions, RunResult } from "../../run/types.ts";
import type { LaunchFlags } from "../arguments/options.ts";
import { consumeCallerLimits } from "../caller.ts";
import { CommandError, createUsageError, EXIT_CODES, printNotice } from "../command_error.ts";
import { toExitCode } from "../exit_code.ts";
import { onTerminationSignal } from "../io/signals.ts";
import { getWindowSize, onWindowResize } from "../io/user_terminal.ts";
import { Keyboard } from "./keyboard.ts";
import { createLineOutput, createRawOutput } from "./run_output.ts";

interface RunFlags extends LaunchFlags, Pick<RunOptions, "timeout" | "killSignal" | "onWaiting"> {
  input?: string;
  stdin: "terminal" | "inherit" | "null";
  lines?: boolean;
  prefix?: string;
}

/**
 * `livepty run`: the library's `run`, connected to this process's streams and signals. If stdin and
 * stdout are the user's terminal, that answers the child's queries, since only it knows its colours
 * and cursor position. Otherwise our emulator answers them.
 */
export async function runCommand(command: string[], flags: RunFlags): Promise<number> {
  const { cwd, env, record, timeout, killSignal, stdin, size = getWindowSize() } = flags;
  if (killSignal !== undefined) checkKillSignal(killSignal);
  const hasPipedInput = !isatty(0) && stdin !== "inherit";
  const hasKeyboard = isatty(0) && stdin !== "inherit" && (flags.onWaiting ?? "wait") === "wait";
  const keyboard = hasKeyboard ? new Keyboard((keys) => active.write(keys)) : undefined;
  const isInteractive = hasKeyboard && !flags.lines && isatty(1) && !isBackgroundJob(0);
  const output = flags.lines ? createLineOutput(flags.prefix) : createRawOutput(isInteractive);
  using file = record
    ? await (await import("../io/recording_file.ts")).openRecordingFile(record, timeout || Infinity)
    : undefined;
  await using recording = file && new (await import("../io/recording.ts")).Recording(file, size);

  async function* readInput(): AsyncGenerator<Uint8Array> {
    if (flags.input) yield new TextEncoder().encode(flags.input);
    if (hasPipedInput) yield* readStdin();
    else if (!isInteractive) await keyboard?.captureOnRead(active.screen!, flags.lines);
  }

  // Signals are handled from before the start, so that none orphans the child.
  using signals = new DisposableStack();
  signals.use(onTerminationSignal((signal) => starting.then((run) => run.signalGroup(signal))));
  const starting = ActiveRun.start(command, {
    ...{ size, cwd, env, timeout, killSignal },
    limits: consumeCallerLimits(),
    stdin: ({ terminal: undefined, inherit: { fd: 0 }, null: "null" } as const)[stdin],
    onWaiting: hasKeyboard ? "wait" : flags.onWaiting,
    output: { captureStdout: false },
    answerQueries: true,
    typed: readInput(),
    onReply: isInteractive ? (reply) => keyboard!.recordQuery(reply) : undefined,
    observer: {
      onLine: output.onLine,
      onResize: (size) => recording?.recorder.onResize(size),
      async onStdoutBytes(chunk): Promise<void> {
        await Promise.all([recording?.recorder.onStdoutBytes(chunk), output.write(chunk)]);
        recording?.throwIfFailed();
      },
    },
  });
  const active: ActiveRun = await starting;
  recording?.begin();
  using _window = size && !flags.size ? onWindowResize((size) => active.resize(size)) : undefined;

  let result;
  try {
    if (isInteractive) keyboard!.capture();
    result = await active.result;
  } finally {
    // With the child gone, a signal must be able to end a write to a stalled reader.
    if (!isInteractive) signals.dispose();
    // Modes are restored first: a focus report that came after raw mode would reach the shell.
    await output.end().finally(() => keyboard?.release());
  }
  recording?.throwIfFailed();
  return reportResult(result);
}

/** The parser does not check this, because every command would then load the signal table. */
function checkKillSignal(name: string): void {
  try {
    getSignalNumber(name);
  } catch (error) {
    throw createUsageError(`--kill-signal: ${(error as Error).message}`);
  }
}

async function* readStdin(): AsyncGenerator<Uint8Array> {
  try {
    yield* process.stdin;
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    // nohup leaves a descriptor that cannot be read.
    if (code !== "EBADF") throw new CommandError(`Cannot read the input: ${message}`);
  }
}

/** Prints what the output does not show, and returns the exit code. */
function reportResult(result: RunResult): number {
  if (result.stderr) console.error(result.stderr.trimEnd());
  if (result.timedOut) return EXIT_CODES.timeout;
  if (result.question !== undefined) return EXIT_CODES.waiting;
  if (result.heldOpen) {
    printNotice("A background process still had the terminal, and may write more.");
  }
  if (result.exitCode === null && !result.signal) {
    printNotice("The program's exit status was lost.");
  }
  return toExitCode(result);
}

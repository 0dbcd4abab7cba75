// The types of a shell's commands. They are separate from types.ts because they must not depend
// on `Session`, whose `adopt` method returns them.
import type { Settled, SettleOptions } from "../../readiness/types.ts";

/** The members that a `Shell` adds to a `Session`. */
export interface CommandRunner {
  /** Whether a command is unfinished, including one that was entered with `submit`. */
  readonly running: boolean;
  /** The number of commands that have ended. */
  readonly finished: number;
  /** The exit code of the last command that has ended, or `null` before the first. */
  readonly lastExitCode: number | null;
  /**
   * Runs a command until it ends or waits for input.
   *
   * @param commandLine The text to run. It may have several lines.
   * @param options The options of `settle`, and `maxChars`.
   * @returns The command's state and its output so far.
   * @throws {SessionError} `busy` while a command is unfinished, `exited` if the session's program has
   * exited, and `ended` if an adopted shell has exited.
   * `unsupported` if the shell did not start the command.
   * @throws {TypeError} If `commandLine` has a control character other than a tab or a line break,
   * or a carriage return in quotes or in a heredoc.
   */
  exec(commandLine: string, options?: ExecOptions): Promise<ExecResult>;
  /**
   * Continues to wait for the current command.
   *
   * @param options The options of `settle`, and `maxChars`.
   * @returns The command's state, and its output since the previous result.
   */
  result(options?: ExecOptions): Promise<ExecResult>;
  /** Discards the unread `output` and `background`. Call it after reading them with a `reader`. */
  skipOutput(): void;
  /**
   * Lists the last 1,000 commands, including those entered with `submit`.
   *
   * @returns A record of each command, oldest first.
   */
  getCommands(): CommandRecord[];
  /**
   * Returns a command's whole output so far. It does not change what `result` returns.
   *
   * @param index The `index` of a record from `getCommands`.
   * @returns The output, of which the last 2²³ characters across all commands are retained.
   * @throws {RangeError} If no record has that index.
   */
  getCommandOutput(index: number): RecordedOutput;
}

/** Options of `exec` and `result`. */
export interface ExecOptions extends SettleOptions {
  /**
   * The maximum length of `output`, and of `background`. A longer text keeps its start and its end,
   * with a notice between them. Default: 0, which is no limit.
   */
  maxChars?: number;
}

/** The state of a shell command. */
export interface ExecResult extends Omit<Settled, "state"> {
  /** `done` means that the command has ended, and `exited` that the shell has. */
  state: "done" | Settled["state"];
  /** The command's exit code, or `null` while it is unfinished. */
  exitCode: number | null;
  /** The command's output since the previous result, with redraws resolved and without colours. */
  output: string;
  /** What was printed between the previous command and this one, as by a background job. */
  background?: string;
  /** The shell's working directory at its last prompt. */
  cwd: string;
  /** Whether part of `output` or `background` was dropped, and cannot be read again. */
  truncated: boolean;
  /** Present if `maxChars` has shortened `output`. */
  omitted?: {
    /** The argument for `getCommandOutput`, which returns the whole output. */
    index: number;
    /** The number of characters that are missing from `output`. */
    characters: number;
  };
}

/** A command that a shell has run, or is running. */
export interface CommandRecord {
  /** Its number in the session, from 0. */
  index: number;
  /** The command line. For a line that was edited with keys, it is read from the screen. */
  command: string;
  /** The working directory in which it started. */
  cwd: string;
  /** Its exit code, or `null` while it is unfinished or if a signal has ended the shell. */
  exitCode: number | null;
  /** Its start, in milliseconds since the Unix epoch. */
  startedAt: number;
  /** Its running time in milliseconds, so far if it is unfinished. */
  duration: number;
  /** The number of the line at which it started, on the same scale as `Scrollback.position`. */
  line: number;
}

/** The result of `getCommandOutput`. */
export interface RecordedOutput {
  /** The output, in the same form as in a result. */
  output: string;
  /** Whether its start, or all of it, was dropped to bound memory. */
  truncated: boolean;
}

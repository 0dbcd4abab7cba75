import type { ExitStatus, OutputObserver, ProcessOptions } from "../pty/types.ts";
import type { Span } from "../terminal/types.ts";

/** The input to type into the child's terminal: none, or `bytes`. No EOF follows it. */
export type InputPolicy = "closed" | { bytes: string | Uint8Array };

/** How the child's output is captured. */
export interface OutputPolicy {
  /** Whether to capture the output. Default: true. */
  captureStdout?: boolean;
  /** Has the same effect, because a terminal has one stream. Default: false. */
  captureStderr?: boolean;
  /** The capture limit in bytes. Default: 64 MiB. */
  maxOutputBytes?: number;
  /** Which end to keep when the output exceeds the limit. Default: `head`. */
  keep?: "head" | "tail";
}

/** Receives a run's output. If a method throws or rejects, the child is terminated and `run` rejects. */
export interface RunObserver extends OutputObserver {
  /**
   * Receives each rendered line once the cursor has left it, and again if it is redrawn. The run's
   * result waits for a returned promise.
   *
   * @param spans The line's text and styles.
   * @param continues True if the line is very long and its next piece follows.
   */
  onLine?(spans: Span[], continues: boolean): unknown;
}

/** The options of `run`. A `PtyIo` is a valid value. */
export interface RunOptions extends ProcessOptions {
  /** The input to type into the child's terminal. Default: `"closed"`. */
  input?: InputPolicy;
  /**
   * The child's standard input: a pipe with this content, or `/dev/null` for `"null"`. The content
   * is not echoed or translated, and ends with an EOF. Default: the terminal.
   */
  stdin?: "null" | string | Uint8Array | ReadableStream<Uint8Array>;
  /**
   * The action when the child waits for input from the terminal. `eof` sends an EOF, and terminates
   * a child that keeps waiting. `fail` terminates it at once. Default: `wait`.
   */
  onWaiting?: "wait" | "eof" | "fail";
  /** How its output is captured. */
  output?: OutputPolicy;
  /** Receives all of its output. */
  observer?: RunObserver;
  /** Time in ms after which the child is terminated. Default: 0, which means no timeout. */
  timeout?: number;
  /** The first termination signal, before SIGKILL. Default: `SIGTERM`. */
  killSignal?: string;
  /** Answer the child's terminal queries, as a `LiveTerminal` would. */
  answerQueries?: boolean;
}

/** The outcome of `run`. */
export interface RunResult extends ExitStatus {
  /** The child exited with 0, and was not terminated by livepty. */
  success: boolean;
  /** stdout and stderr in the order written, decoded as UTF-8 when first read. */
  readonly stdout: string;
  /** The bytes of `stdout`. */
  stdoutBytes: Uint8Array;
  /** Why livepty terminated the child, or empty. Never the child's own output. */
  stderr: string;
  /** Output was omitted to stay within `maxOutputBytes`. */
  truncated: boolean;
  /** The child was terminated by `timeout`. */
  timedOut: boolean;
  /** The child was terminated by `signal`. */
  cancelled: boolean;
  /** The child's prompt, which may be empty. Present only if `onWaiting` terminated it. */
  question?: string;
  /** Time in ms from start to exit. */
  duration: number;
}

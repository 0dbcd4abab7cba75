import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import type { Pattern, Position } from "../../terminal/types.ts";
import type { WaitOptions } from "../../readiness/types.ts";
import type { History, HistoryOptions } from "../output/types.ts";

/** Literal text, a pattern, or a test of the screen. */
export type WaitTarget = string | RegExp | Pattern | ScreenTest;

/** A test of the screen, which receives its snapshot. It must be synchronous. */
export type ScreenTest = (lines: string[], terminal: LiveTerminal) => boolean;

export type { Pattern };

/** Options of `Session.waitFor`. */
export interface WaitForOptions extends WaitOptions {
  /** Ignore what was on the screen before the last input, and that input's echo. */
  fresh?: boolean;
  /** Wait until the text is not on the screen. With `fresh`, something new must be drawn first. */
  gone?: boolean;
}

/** Options of `Session.waitForChange`. */
export interface ChangeOptions extends WaitOptions {
  /** The `terminal.revision` to compare with. Default: the current one. */
  since?: number;
}

/** What a wait for text found. */
export interface Match {
  /** The matched text. For a predicate, the whole screen. With `gone`, empty. */
  text: string;
  /** A pattern's capture groups, from the first. */
  groups: (string | undefined)[];
  /** Which of several alternatives matched, counted from 0. */
  index: number;
  /** The whole line, or lines, that contain the text. Empty for a predicate and with `gone`. */
  line: string;
  /** Where the match starts, if it is on the screen. */
  position?: Position;
}

/** A cursor in a session's output. It does no work while it is not used. */
export interface OutputReader {
  /** Whether `read` would return a line. */
  readonly hasUnread: boolean;
  /**
   * Returns the unread lines, with soft wraps joined. A line that has changed since it was read is
   * returned again, whole. `dropped` means that lines were omitted.
   *
   * @throws {TypeError | RangeError} If an option is unknown, or `maxLines` is negative or
   * fractional.
   */
  read(options?: HistoryOptions): History;
  /**
   * Like `read`, but it yields to the event loop during a long read. If `signal` aborts, it
   * rejects with the reason, and the lines stay unread.
   *
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  next(options?: NextOptions): Promise<NewLines>;
  /**
   * Waits for the first match after the cursor, and moves the cursor past it. It rejects
   * with the reason if `signal` aborts, and with whatever a predicate throws.
   *
   * @throws {SessionError} On `timeout`, when the program has `exited`, or when a shell's command
   * has `ended`.
   * @throws {TypeError | RangeError} If an argument or an option is invalid.
   */
  waitFor(what: WaitTarget | readonly WaitTarget[], options?: ReaderWaitOptions): Promise<Match>;
}

/** Options of `Session.reader`. */
export interface ReaderOptions {
  /** The initial position: before the oldest retained line (the default), or after the newest. */
  from?: "start" | "now";
}

/** Options of `OutputReader.waitFor`. */
export interface ReaderWaitOptions extends WaitOptions {
  /** Also ignore what came before the last input, and that input's echo. */
  fresh?: boolean;
  /** Do not move the cursor, so that the lines up to the match stay unread. */
  peek?: boolean;
}

/** Options of `OutputReader.next`. */
export interface NextOptions extends HistoryOptions, Pick<WaitOptions, "signal"> {
  /** With `false`, a full-screen program's rows are omitted, for a caller that displays them. */
  altScreen?: boolean;
}

/** What `OutputReader.next` read. */
export interface NewLines extends History {
  /** How many of the lines, from the last, are entirely on the screen. */
  onScreen: number;
}

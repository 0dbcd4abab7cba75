// The messages of `/sessions/:id/attach`. This module has no imports, so clients can load it.
import type { ExitStatus } from "../../pty/types.ts";
import type { PtySize, Span, TerminalColors } from "../../terminal/types.ts";

/** The subprotocol that the server selects. */
export const SUBPROTOCOL = "livepty";

/** Starts the second subprotocol, which carries the percent-encoded token. */
export const TOKEN_PREFIX = "bearer.";

/** Erases the screen in two parts. Some terminals copy it to their scrollback if it goes in one. */
export const ERASE_SCREEN = "\x1b[2H\x1b[J\x1b[H\x1b[2K";

/** The close code for a client that has exceeded a limit. */
export const REFUSED = 4000;

/** Lines that have left the screen, oldest first. */
export interface Scrolled {
  /** Each line as runs of one style. Soft wraps are joined. */
  lines: Span[][];
  /** Output before these lines is no longer retained. */
  dropped: boolean;
  /** The number of the next line. Pass it as `from` after a reconnect. */
  position: number;
}

/** A run of cells that is an OSC 8 link. */
export interface ScreenLink {
  /** The row, counted from 0. */
  row: number;
  /** The first column, counted from 0. */
  col: number;
  /** The number of columns. */
  width: number;
  /** The target, as the program has written it. */
  url: string;
}

/** What `data` cannot express of the screen. */
export interface ScreenDetails {
  /** The lines between the scrollback and the screen: see `Scrollback.readPending`. */
  hiddenLines: Span[][];
  /** The text of each line of the main screen that contains a tab. */
  tabbedLines: string[];
  /** The OSC 8 links on the screen. */
  links: ScreenLink[];
  /** The terminal's current colours. */
  colors: TerminalColors;
}

/**
 * Brings a terminal of this size up to date. The next comes only after an `ack`.
 * Each field of `ScreenDetails` is present only if it has changed.
 */
export interface ScreenMessage extends PtySize, Partial<ScreenDetails> {
  /** Always `screen`. */
  type: "screen";
  /** What to write to the terminal. With `scrolled`, it repaints every row. */
  data: string;
  /** The title that the program has set. */
  title: string;
  /** Whether the program is on the alternate screen. `data` never switches screens. */
  altScreen: boolean;
  /** The rows, counted from 0, that continue the one above after a soft wrap. */
  wrapped: number[];
  /** New lines of scrollback, for a client that has asked for them. */
  scrolled?: Scrolled;
}

/** Sent as JSON text. */
export type ServerMessage =
  | { type: "hello"; writable: boolean }
  | ScreenMessage
  /** The input with this number was written to the terminal. */
  | { type: "taken"; number: number }
  | { type: "exit" } & ExitStatus
  /** `number` is that of the input that was rejected, if it had one. */
  | { type: "error"; code: string; message: string; number?: number };

/** Sent as JSON text. A binary message is input too, as exact bytes. */
export type ClientMessage =
  /** With `scrollback`, later screens also bring the lines that have left the screen, `from` a position. */
  | { type: "ack"; scrollback?: boolean; from?: number }
  /** Input with a rising `number` is confirmed, and written once however often `sender` repeats it. */
  | { type: "input"; data: string; sender?: string; number?: number }
  /** A size to `borrow` lasts until `restore`, or the end of the connection. */
  | { type: "resize"; borrow?: boolean } & PtySize
  | { type: "restore" }
  /** The person has stopped typing, so the input of other callers need not wait. */
  | { type: "release" };

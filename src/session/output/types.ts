import type { Span } from "../../terminal/types.ts";

/** Options of `Session.history` and `OutputReader.read`. */
export interface HistoryOptions {
  /** Return only this many of the last lines. The default, 0, is all. */
  maxLines?: number;
}

/** Lines of a session's output. */
export interface History {
  /** The lines, oldest first. */
  lines: string[];
  /** Earlier lines were omitted. */
  dropped: boolean;
}

/** Options of `Session.scrollback`. */
export interface ScrollbackOptions {
  /** The `position` of an earlier reader, to continue from. Default: the oldest retained line. */
  from?: number;
  /** Returns a wrapped line only once all of it has left the screen. Default: false. */
  finalOnly?: boolean;
}

/** Reads the lines that leave a session's main screen. With the screen, they are all its output. */
export interface Scrollback {
  /** The number of the first line that is unread or not final. Lines count from 0. */
  readonly position: number;
  /** The approximate number of bytes that `read` has yet to return. It is 0 if there are none. */
  readonly behind: number;
  /**
   * Returns the next batch of whole lines. A wrapped line is included as soon as it has ended and
   * its start has scrolled off. `dropped` means that earlier lines have been evicted.
   */
  read(): { lines: Span[][]; dropped: boolean };
  /**
   * Returns the main screen's `lines`, which may still change, as they were written. `hidden` is
   * the part of them that is not displayed: the start of a wrapped line that has scrolled off, or
   * all of them while the alternate screen is in use.
   */
  readPending(): { lines: Span[][]; hidden: Span[][] };
}

/** Options of `Session.serialize`. */
export interface SerializeOptions {
  /** The maximum number of lines above the screen, or `Infinity`. Default: 1,000. */
  scrollback?: number;
}

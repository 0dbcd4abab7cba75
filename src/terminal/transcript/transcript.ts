import { checkOptions, createValueError } from "../../base/checks.ts";
import { getViewportSize, type PtySize } from "../../base/size.ts";
import { getSliceBytes } from "../../base/limits.ts";
import { type LineFormat, SPANS, UNSTYLED_SPANS } from "../log/line_format.ts";
import { LineLog } from "../log/line_log.ts";
import {
  type ChangeQuery,
  getChanges,
  getStartCursor,
  type ReadCursor,
} from "../log/read_cursor.ts";
import { checkOutput, Skipper } from "../skip/skipper.ts";
import type { Span } from "../types.ts";
import { Emulator } from "../xterm/emulator.ts";
import { LineEmitter } from "./line_emitter.ts";

/** Options of a {@linkcode Transcript}. */
export interface TranscriptOptions {
  /** The size of the terminal that the output was written for. Default: 24×80. */
  size?: PtySize;
  /** With false, a line is at most one unstyled span, which is faster. Default: true. */
  styles?: boolean;
  /**
   * By default a bare LF starts a new line, as saved logs require. With false it keeps its column, as
   * on a screen.
   */
  convertEol?: boolean;
  /**
   * Receives each line, and may keep it. A line of more than 2²⁰ UTF-16 code units or 2¹⁴ spans is
   * emitted in pieces. `continues` is true for all but the last.
   */
  onLine(line: Span[], continues: boolean): void;
}

/** Options of {@linkcode Transcript.flush}. */
export interface FlushOptions {
  /** Also emit the cursor's line and those below it. */
  unfinished?: boolean;
}

/**
 * Converts a stream of output to styled lines, in constant memory. A line is final once it has
 * scrolled off or been cleared. A line that was never overwritten keeps its tabs and trailing
 * spaces. Up to 1,000 blank lines at the end are omitted.
 *
 * @example
 * ```ts
 * import { spansText, Transcript } from "@livepty/livepty/terminal";
 *
 * const log = new Transcript({ onLine: (spans) => console.log(spansText(spans)) });
 * log.feed("10%\r100%\nlistening");
 * log.flush(); // Prints "100%".
 * log.end(); // Prints "listening".
 * ```
 */
export class Transcript {
  readonly #emulator: Emulator;
  readonly #skipper: Skipper;
  readonly #log: LineLog;
  readonly #format: LineFormat<Span[]>;
  readonly #emitter: LineEmitter;
  #cursor: ReadCursor;
  #isEnded = false;

  /**
   * Starts with an empty screen.
   *
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  constructor(options: TranscriptOptions) {
    checkOptions(options, ["size", "styles", "convertEol", "onLine"]);
    const { size, styles = true, convertEol = true, onLine } = options;
    if (typeof onLine !== "function") throw createValueError("onLine", "a function", onLine);
    this.#emitter = new LineEmitter(onLine);
    this.#format = styles ? SPANS : UNSTYLED_SPANS;
    this.#emulator = new Emulator(getViewportSize(size), {}, { lineFeedReturns: convertEol });
    this.#skipper = new Skipper(this.#emulator);
    this.#log = new LineLog(this.#emulator, this.#skipper, {
      // Lines are evicted once they have been emitted.
      capacity: Infinity,
      hasStyles: styles,
      logsAltScreen: false,
    });
    this.#cursor = getStartCursor(this.#log);
  }

  /**
   * Processes more output.
   *
   * @param data Text or UTF-8, which may be split anywhere.
   * @throws {Error} After `end`.
   */
  feed(data: Uint8Array | string): void {
    this.#checkNotEnded();
    checkOutput(data);
    // A few bytes can log a whole screen, so lines are emitted after each slice.
    const sliceLength = getSliceBytes(this.#emulator.size);
    for (let start = 0; start < data.length; start += sliceLength) {
      const end = start + sliceLength;
      this.#skipper.write(
        typeof data === "string" ? data.slice(start, end) : data.subarray(start, end),
      );
      if (end >= data.length) this.#skipper.flush();
      this.#emitLines("buffer");
    }
  }

  /**
   * Applies a resize of the terminal at this point of the output.
   *
   * @param size The new size.
   * @throws {Error} After `end`.
   */
  resize(size: PtySize): void {
    this.#checkNotEnded();
    this.#emulator.resize(getViewportSize(size));
    this.#emitLines("buffer");
  }

  /**
   * Emits the lines of the main screen that are above the cursor's, before they scroll off. Such a
   * line is emitted again, whole, if a redraw changes its text or moves it below the flushed lines.
   */
  flush({ unfinished = false }: FlushOptions = {}): void {
    if (!this.#isEnded) this.#emitLines(unfinished ? "content" : "finished");
  }

  /** The lines that `end` would emit now: the main screen's, then the alternate's if it is in use. */
  pending(): Span[][] {
    if (this.#isEnded) return [];
    const query = { format: this.#format, screens: "main" } as const;
    const { lines } = getChanges(this.#log, this.#cursor, query);
    return this.#emitter.preview([...lines, ...this.#getAltLines()]);
  }

  /** Emits the pending lines. A second call does nothing. */
  end(): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    this.#skipper.end();
    this.#emitLines("content");
    this.#emitter.emit({ lines: this.#getAltLines(), pieces: [] });
    this.#emitter.end();
  }

  #emitLines(until: ChangeQuery<Span[]>["until"]): void {
    const log = this.#log;
    if (until === "buffer" && this.#cursor.main.line === log.main.end) return;
    const changes = getChanges(log, this.#cursor, { format: this.#format, until, screens: "main" });
    this.#cursor = changes.next;
    log.main.evict(0);
    this.#emitter.emit(changes);
  }

  #getAltLines(): Span[][] {
    const { alt } = this.#log;
    const lines = alt ? this.#log.getScreenLines(alt, this.#format).lines : [];
    return lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1);
  }

  #checkNotEnded(): void {
    if (this.#isEnded) throw new Error("Cannot add to a transcript that has ended");
  }
}

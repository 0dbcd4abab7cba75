import type { LineBuffer } from "../../terminal/log/line_buffer.ts";
import { REPEATED_LINE, TEXT } from "../../terminal/log/line_format.ts";
import { getPositions, type ReadCursor } from "../../terminal/log/read_cursor.ts";
import { expandTextTabs, getDisplayedText } from "../../terminal/transcript/line_text.ts";
import type { Output } from "../output/output.ts";
import { BATCH_BYTES } from "../output/read_lines.ts";
import { joinRows, type LinesMatch, matchLines, type SearchLines, type Target } from "./match.ts";
import type { NewTextFilter } from "./new_text_filter.ts";
import type { Match } from "./types.ts";

/** This many characters of earlier lines are searched again, for a match that spans lines. */
const OVERLAP_LENGTH = 16 * 1024;

/** Options of a {@linkcode TextSearch}. */
export interface TextSearchOptions {
  /** Where the search starts. */
  cursor: ReadCursor;
  /** A match needs a character that none of these masks. */
  filters: NewTextFilter[];
  /** Whether a match on the screen has priority over an earlier one above it. */
  prefersScreen: boolean;
}

/** A match, and where it ends in the log. */
export interface LogMatch {
  match: Match;
  /** Its last line, and the text of that line up to its end. It is absent for a predicate. */
  end?: { buffer: LineBuffer; line: number; text: string };
}

/** The last lines that were read from a buffer. */
interface SearchWindow extends SearchLines {
  buffer: LineBuffer;
  /** The number of the first line. */
  firstLine: number;
}

/** An incremental search of the log after a cursor. It searches lines before they are evicted. */
export class TextSearch implements Disposable {
  readonly #output: Output;
  readonly #targets: Target[];
  readonly #options: TextSearchOptions;
  readonly #subscription: Disposable;
  readonly #windows = new WeakMap<LineBuffer, SearchWindow>();
  /** A match that was found before an eviction. */
  #evictedMatch: LogMatch | undefined;

  constructor(output: Output, targets: Target[], options: TextSearchOptions) {
    this.#output = output;
    this.#targets = targets;
    this.#options = options;
    this.#subscription = output.log.beforeEviction.add(() => {
      while (!this.#evictedMatch && this.pendingBatchCount > 0) {
        this.#evictedMatch = this.#searchBatch(false);
      }
    });
  }

  /** The number of calls of `find` that it takes to reach the screen. */
  get pendingBatchCount(): number {
    const byteCount = this.#getWindows().reduce(
      (sum, { buffer, firstLine, texts }) => sum + buffer.getByteCount(firstLine + texts.length),
      0,
    );
    return Math.ceil(byteCount / BATCH_BYTES);
  }

  /** Searches the next batch of lines and, if that is the last one, the screen. */
  find(): LogMatch | undefined {
    this.#output.log.flush();
    return this.#evictedMatch ?? this.#searchBatch(true);
  }

  [Symbol.dispose](): void {
    this.#subscription[Symbol.dispose]();
  }

  #getWindows(): SearchWindow[] {
    const { cursor, filters } = this.#options;
    return getPositions(this.#output.log, cursor).map(({ buffer, line }) => {
      let window = this.#windows.get(buffer);
      if (!window || window.firstLine + window.texts.length < buffer.start) {
        const maskedTexts = filters.length > 0 ? [] : undefined;
        window = { buffer, firstLine: Math.max(line, buffer.start), texts: [], maskedTexts };
        this.#windows.set(buffer, window);
      }
      return window;
    });
  }

  #searchBatch(includesScreen: boolean): LogMatch | undefined {
    const windows = this.#getWindows();
    for (const window of windows) {
      const { buffer } = window;
      const from = window.firstLine + window.texts.length;
      const to = buffer.findBatchEnd(from, BATCH_BYTES);
      buffer.getLines(from, to, TEXT).forEach((line, index) => {
        // The trailing spaces of a piece are in the middle of its line.
        const isPiece = buffer.pieces.has(from + index);
        this.#add(window, isPiece ? expandTextTabs(line) : getDisplayedText(line));
      });
      window.pieces = Array.from(buffer.pieces, (number) => number - window.firstLine)
        .filter((index) => index >= 0);
      const found = includesScreen && window === windows.at(-1) && to === buffer.end
        ? this.#searchWithScreen(window, windows[0])
        : from < to
        ? matchLines(this.#targets, window)
        : undefined;
      if (found) {
        const { match, end } = found;
        return {
          match,
          end: end && { buffer, line: window.firstLine + end.index, text: end.text },
        };
      }
      trimToOverlap(window);
      if (to < buffer.end) return undefined;
    }
  }

  #searchWithScreen(active: SearchWindow, main: SearchWindow): LinesMatch | undefined {
    const { log, terminal } = this.#output;
    const { filters, prefersScreen } = this.#options;
    const states = filters.map((filter) => filter.state);
    if (main !== active && filters.length > 0) {
      // The hidden main screen cannot match, but it contains the old lines and the echo.
      const hidden = copyWindow(main);
      for (const line of log.getScreenLines(main.buffer, TEXT).lines) {
        this.#add(hidden, getDisplayedText(line));
      }
    }
    const window = copyWindow(active);
    const screen = log.getScreenLines(active.buffer, TEXT);
    for (const line of screen.lines.slice(0, screen.topIndex)) {
      this.#add(window, getDisplayedText(line));
    }
    const topIndex = window.texts.length;
    const head = expandTextTabs(screen.head);
    const rows = terminal.rows();
    joinRows(rows).forEach((line, index) => {
      const isOpen = screen.topIndex + index === screen.cursorIndex;
      this.#add(window, index === 0 ? head + line : line, isOpen);
    });
    filters.forEach((filter, index) => filter.state = states[index]);
    const range = { terminal, rows, topIndex, headLength: head.length, isPreferred: prefersScreen };
    return matchLines(this.#targets, window, range);
  }

  /** Appends a line to `window`, with the characters that no filter masks. */
  #add(
    { buffer, firstLine, texts, maskedTexts }: SearchWindow,
    line: string,
    isOpen = false,
  ): void {
    const text = line === REPEATED_LINE ? "" : line;
    if (maskedTexts) {
      const mayContinue = isOpen || line.length >= this.#output.terminal.size.cols - 1;
      let masked = text;
      for (const filter of this.#options.filters) {
        const other = filter.mask(line, buffer, firstLine + texts.length, mayContinue);
        if (masked === line) masked = other;
        else if (other !== line) {
          masked = masked.replace(/[^]/g, (unit, at) => other[at] === unit ? unit : " ");
        }
      }
      maskedTexts.push(masked);
    }
    texts.push(text);
  }
}

function copyWindow(window: SearchWindow): SearchWindow {
  return { ...window, texts: window.texts.slice(), maskedTexts: window.maskedTexts?.slice() };
}

function trimToOverlap(window: SearchWindow): void {
  const { texts, maskedTexts } = window;
  let count = texts.length;
  for (let length = 0; count > 0 && length < OVERLAP_LENGTH;) length += texts[--count].length + 1;
  window.firstLine += count;
  texts.splice(0, count);
  maskedTexts?.splice(0, count);
}

import { MAX_LINE_LENGTH } from "../../base/limits.ts";
import { cloneRow, isOverwritten, readRow } from "../xterm/as_written.ts";
import { findWrapColumn, isWrapped, type Row } from "../xterm/row.ts";
import { encodeRow } from "./line_format.ts";
import { withoutTrailingSpaces } from "../transcript/line_text.ts";

/** A line with this many spans is emitted in pieces, like one of `MAX_LINE_LENGTH`. */
const MAX_SPAN_COUNT = 16 * 1024;

/** Options of a {@linkcode LineJoiner}. */
export interface LineJoinerOptions {
  hasStyles: boolean;
  /** Reads every row as it is displayed, and not as it was written. */
  asDisplayed?: boolean;
  /** Receives each encoded line. `isPiece`: the line is too long, and the next one continues it. */
  onLine(line: string, isPiece: boolean): void;
}

/** Joins rows across soft wraps into encoded logical lines. */
export class LineJoiner {
  /** The encoded start of the line that continues on the next row. */
  head = "";
  /** Copies of the rows of `head`, which a resize wraps again. */
  headRows: Row[] = [];
  readonly #options: LineJoinerOptions;
  #isFork = false;
  #isOpen = false;
  #isOverwritten = false;
  #textLength = 0;
  #spanCount = 0;

  constructor(options: LineJoinerOptions) {
    this.#options = options;
  }

  /** Adds a row. `next` is the row below it, if there is one. */
  add(row: Row, next: Row | undefined): void {
    if (!isWrapped(row)) this.close();
    const wrapColumn = findWrapColumn(row, next);
    const { hasStyles, onLine } = this.#options;
    const isRowOverwritten = this.#options.asDisplayed || isOverwritten(row);
    // Trailing spaces after an overwritten row are padding that erases a longer frame.
    this.#isOverwritten ||= isRowOverwritten;
    const asDisplayed = wrapColumn ? isRowOverwritten : this.#isOverwritten;
    const content = readRow(row, wrapColumn, { hasStyles, asDisplayed });
    const data = encodeRow(content);
    this.head += data;
    if (!wrapColumn) return this.#endLine(data === "");

    this.#isOpen = true;
    if (this.#isFork) return;
    this.headRows.push(cloneRow(row));
    this.#spanCount += content.spans.length - 1;
    for (const { text } of content.spans) this.#textLength += text.length;
    if (this.#textLength < MAX_LINE_LENGTH && this.#spanCount < MAX_SPAN_COUNT) return;
    onLine(this.head, true);
    this.#clearHead();
  }

  /** Ends the line that was expected to continue, if there is one. */
  close(): void {
    if (this.#isOpen) this.#endLine(true);
  }

  /** Removes `head`, and returns its rows. */
  takeHeadRows(): Row[] {
    const rows = this.headRows;
    this.#clearHead();
    if (rows.length > 0) [this.#isOpen, this.#isOverwritten] = [isWrapped(rows[0]), false];
    return rows;
  }

  /** A joiner at the same position, to read the rows on the screen. It emits no pieces. */
  fork(options: LineJoinerOptions): LineJoiner {
    const fork = new LineJoiner(options);
    fork.head = this.head;
    fork.#isFork = true;
    fork.#isOpen = this.#isOpen;
    fork.#isOverwritten = this.#isOverwritten;
    return fork;
  }

  #clearHead(): void {
    this.head = "";
    if (this.headRows.length > 0) this.headRows = [];
    this.#textLength = this.#spanCount = 0;
  }

  #endLine(trimsEnd: boolean): void {
    const line = trimsEnd ? withoutTrailingSpaces(this.head) : this.head;
    this.#clearHead();
    this.#isOpen = this.#isOverwritten = false;
    this.#options.onLine(line, false);
  }
}

// deno-lint-ignore-file no-control-regex
import { Buffer } from "node:buffer";
import { EXACT_TEXT, TEXT } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import {
  type Changes,
  getChanges,
  getEndCursor,
  type ReadCursor,
} from "../../terminal/log/read_cursor.ts";
import { INDENT } from "../../terminal/xterm/as_written.ts";

/** The number of characters of output that are kept between two results. */
const MAX_OUTPUT_CHARS = 2 ** 26;
/** The number of bytes after an open line that are examined for a redraw. */
const MAX_LATER_OUTPUT_BYTES = 64 * 1024;
/** Output that does more than append to a line: a carriage return, a backspace or a cursor move. */
const REDRAW = /\r[^\r]|\x08|\x1b\[[\d;]*[A-HP@X`d]/;

/** Some output, and whether its start was discarded. */
export interface CollectedText {
  text: string;
  truncated: boolean;
}

/** The cursor's line at the start of a range. Its text is not part of the range. */
interface OpenLine {
  text: string;
  /** The output on that line since a result returned it. It is absent at a marker. */
  laterOutput?: string;
}

/** The text of the ranges of the log between a command's start and end markers. */
export class CommandOutput {
  readonly #log: LineLog;
  readonly #maxChars: number;
  /** The start of the text that has not been collected. It is `undefined` outside a range. */
  #cursor: ReadCursor | undefined;
  #openLine: OpenLine | undefined;
  #blocks: string[] = [];
  #length = 0;
  #isTruncated = false;
  #lastAltScreen = "";

  /** @param maxChars The number of characters that are retained until `take`. */
  constructor(log: LineLog, maxChars = MAX_OUTPUT_CHARS) {
    this.#log = log;
    this.#maxChars = maxChars;
  }

  /** Returns an independent copy, which retains the last `maxChars` characters. */
  fork(maxChars: number): CommandOutput {
    const fork = new CommandOutput(this.#log, maxChars);
    fork.#cursor = this.#cursor;
    fork.#openLine = this.#openLine && { ...this.#openLine };
    fork.#isTruncated = this.#isTruncated;
    fork.#lastAltScreen = this.#lastAltScreen;
    [fork.#blocks, fork.#length] = [[...this.#blocks], this.#length];
    fork.#dropOldestBlocks();
    return fork;
  }

  /** Whether a range has started and not ended. */
  get isInRange(): boolean {
    return this.#cursor !== undefined;
  }

  /** Starts a range at the terminal's cursor, unless one is open. */
  startRange(): void {
    if (!this.#cursor) this.#moveTo(getEndCursor(this.#log, "cursor"), undefined);
  }

  /** Ends the open range at the terminal's cursor. */
  endRange(): void {
    this.#collect("cursor");
    this.#cursor = this.#openLine = undefined;
  }

  /** Call this with each chunk of output, to detect a redraw of a line that a result returned. */
  recordOutput(chunk: Uint8Array): void {
    const line = this.#openLine;
    if (line?.laterOutput === undefined) return;
    if (line.laterOutput.length > MAX_LATER_OUTPUT_BYTES || line.laterOutput.includes("\n")) return;
    line.laterOutput += Buffer.from(chunk).toString("latin1");
  }

  /** Collects the lines that have left the screen. Call this before the log evicts them. */
  collectBufferedLines(): void {
    if (!this.#cursor) return;
    const query = { format: EXACT_TEXT, until: "buffer", screens: "scrolled" } as const;
    const changes = getChanges(this.#log, this.#cursor, query);
    this.#append(changes, false);
    this.#cursor = changes.next;
  }

  /** Removes the line breaks at the start of the text so far. Returns whether any text remains. */
  trimStart(): boolean {
    this.#collect("content");
    const text = this.#blocks.join("").replace(/^[\r\n]+/, "");
    [this.#blocks, this.#length] = [[text], text.length];
    // Nothing has been returned yet, so the line break after an open line is still to come.
    if (this.#openLine) this.#openLine.laterOutput = undefined;
    return text !== "";
  }

  /** Removes a match of `suffix` from the text of the range that has just ended. */
  removeSuffix(suffix: RegExp): void {
    const last = this.#blocks.pop() ?? "";
    this.#length -= last.length;
    this.#addBlock(last.replace(suffix, ""));
  }

  /** Returns the text that is new since the last call, without its last line break. */
  take(): CollectedText {
    this.#collect("content");
    const last = this.#blocks.pop() ?? "";
    const text = [...this.#blocks, last.endsWith("\n") ? last.slice(0, -1) : last].join("");
    const truncated = this.#isTruncated;
    [this.#blocks, this.#length, this.#isTruncated] = [[], 0, false];
    return { text, truncated };
  }

  #collect(until: "content" | "cursor"): void {
    if (!this.#cursor) return;
    const log = this.#log;
    log.flush();
    const changes = getChanges(log, this.#cursor, {
      format: EXACT_TEXT,
      until,
      screens: "scrolled",
    });
    this.#append(changes, endsInOpenLine(changes.next));
    this.#moveTo(changes.next, "");
    this.#isTruncated ||= log.hasGap;

    // A full-screen program's rows have no order, so its screen is included whole or not at all.
    const { alt } = log;
    let screen = alt ? log.getScreenLines(alt, TEXT).lines.join("\n").trimEnd() : "";
    if (alt?.end === 0) screen = screen.replace(/^\n+/, "");
    if (screen && screen !== this.#lastAltScreen) this.#addBlock(`${screen}\n`);
    this.#lastAltScreen = screen;
  }

  /** Sets the cursor. An open line counts as unread, so that it can be compared exactly. */
  #moveTo(cursor: ReadCursor, laterOutput: string | undefined): void {
    [this.#cursor, this.#openLine] = [cursor, undefined];
    const { main, alt } = cursor;
    // At a marker, a line that looks empty may have control characters, as from `\[` in bash's PS0.
    const mayBeInvisible = laterOutput === undefined && main.openIndex === main.seenLines.length;
    if (alt || !(mayBeInvisible || endsInOpenLine(cursor))) return;
    const text = this.#log.getScreenLines(main.buffer, EXACT_TEXT).lines[main.openIndex];
    if (!text) return;
    this.#openLine = { text, laterOutput };
    this.#cursor = { main: { ...main, seenLines: main.seenLines.slice(0, main.openIndex) } };
  }

  #append({ lines, pieces, replacedCount, dropped }: Changes<string>, isLastOpen: boolean): void {
    this.#isTruncated ||= dropped;
    if (lines.length === 0) return;
    // SO, which no line contains, marks the end of a piece.
    for (const index of pieces) lines[index] += "\x0e";
    const replaced = lines.splice(0, replacedCount).map((line) => `${line}\n`).join("");
    let text = lines.length === 0 ? "" : lines.join("\n") + (isLastOpen ? "" : "\n");
    // A form feed or a vertical tab moves to the next row, but does not end the line of text.
    if (/[\v\f\x0e]/.test(text)) text = text.replace(/([\v\f])\n|\x0e\n?/g, "$1");
    this.#addBlock(replaced + this.#removeOpenLine(text));
  }

  /** Of a line that has only grown, as a question does by its answer, only the end is new. */
  #removeOpenLine(text: string): string {
    const line = this.#openLine;
    if (!line || !text) return text;
    this.#openLine = undefined;
    if (!text.startsWith(line.text)) {
      if (text.includes("\n") || !line.text.startsWith(text)) return text;
      // `text` is the first piece of a very long line.
      this.#openLine = { ...line, text: line.text.slice(text.length) };
      return "";
    }
    const rest = text.slice(line.text.length);
    if (line.laterOutput === undefined || rest === "") return rest;
    if (rest[0] === "\n") return rest.slice(1);
    return REDRAW.test(line.laterOutput.split("\n", 1)[0]) ? text : rest;
  }

  #addBlock(block: string): void {
    block = block.replaceAll(INDENT, "");
    if (!block) return;
    this.#length += block.length;
    this.#blocks.push(block);
    this.#dropOldestBlocks();
  }

  #dropOldestBlocks(): void {
    while (this.#length > this.#maxChars && this.#blocks.length > 1) {
      this.#length -= this.#blocks.shift()!.length;
      this.#isTruncated = true;
    }
  }
}

/** Whether the last line before `cursor` is the one that the terminal's cursor was on. */
function endsInOpenLine({ main, alt }: ReadCursor): boolean {
  return !alt && main.openIndex >= 0 && main.openIndex === main.seenLines.length - 1;
}

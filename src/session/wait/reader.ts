import { checkSignal } from "../../base/checks.ts";
import { TEXT } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import {
  getChanges,
  getEndCursor,
  getPositions,
  type ReadCursor,
  skipLines,
} from "../../terminal/log/read_cursor.ts";
import { getDisplayedText } from "../../terminal/transcript/line_text.ts";
import { parseMaxLines, readChanges, runAsync, runSync, type Task } from "../output/read_lines.ts";
import type { History, HistoryOptions } from "../output/types.ts";
import { checkWait } from "./check_wait.ts";
import { compileTargets, formatTargets, type Target } from "./match.ts";
import { MAX_MOVE_LINES, NewTextFilter } from "./new_text_filter.ts";
import { type LogMatch, TextSearch } from "./text_search.ts";
import type * as api from "./types.ts";
import type { Waits } from "./waits.ts";

/** A cursor in a session's log that advances as it is read. The interface documents each member. */
export class Reader implements api.OutputReader {
  readonly #waits: Waits;
  readonly #log: LineLog;
  #cursor: ReadCursor;

  constructor(waits: Waits, cursor: ReadCursor) {
    this.#waits = waits;
    this.#log = waits.output.log;
    this.#cursor = cursor;
  }

  get hasUnread(): boolean {
    const log = this.#log;
    log.flush();
    const hasUnseenLine = getPositions(log, this.#cursor)
      .some(({ buffer, line, seenLines }) => line + seenLines.length < buffer.end);
    return hasUnseenLine || getChanges(log, this.#cursor, { format: TEXT }).lines.length > 0;
  }

  read(options: HistoryOptions = {}): History {
    const { lines, dropped } = runSync(this.#read(parseMaxLines(options), true));
    return { lines, dropped };
  }

  async next(options: api.NextOptions = {}): Promise<api.NewLines> {
    const maxLines = parseMaxLines(options, ["altScreen", "signal"]);
    const { altScreen = true, signal } = options;
    checkSignal(signal);
    return await runAsync(this.#read(maxLines, altScreen), signal);
  }

  async waitFor(
    what: api.WaitTarget | readonly api.WaitTarget[],
    options: api.ReaderWaitOptions = {},
  ): Promise<api.Match> {
    checkWait(options, ["fresh", "peek"]);
    const { fresh = false, peek } = options;
    const targets = compileTargets(what);
    let search: TextSearch | undefined;
    let searchStart = this.#cursor;
    const check = () => {
      // Another call may have advanced the cursor.
      if (!search || (!peek && searchStart !== this.#cursor)) {
        search?.[Symbol.dispose]();
        searchStart = this.#cursor;
        search = this.#createSearch(targets, fresh);
      }
      const found = search.find();
      if (found && !peek) this.#cursor = this.#getCursorAfter(found);
      return found?.match;
    };
    try {
      return await this.#waits.waitUntil({
        description: formatTargets(what),
        requiresSentInput: fresh,
        check,
        countPendingChecks: () => search?.pendingBatchCount ?? 0,
      }, options);
    } finally {
      search?.[Symbol.dispose]();
    }
  }

  *#read(maxLines: number, includesAltRows: boolean): Task<api.NewLines> {
    const log = this.#log;
    const query = { format: TEXT, screens: includesAltRows ? "all" : "scrolled" } as const;
    for (;;) {
      const start = this.#cursor;
      log.flush();
      const cursor = maxLines > 0 ? skipLines(log, start, maxLines) : start;
      const { lines, onScreenCount, dropped, next } = yield* readChanges(log, cursor, query);
      // Another call has returned some of these lines meanwhile.
      if (start !== this.#cursor) continue;
      this.#cursor = next;
      const omitted = lines.splice(0, lines.length - (maxLines || Infinity));
      return {
        lines,
        onScreen: Math.min(onScreenCount, lines.length),
        dropped: dropped || log.hasGap || cursor !== start || omitted.length > 0,
      };
    }
  }

  #createSearch(targets: Target[], isFresh: boolean): TextSearch {
    const { output, output: { lastInput } } = this.#waits;
    const log = this.#log;
    let cursor = this.#cursor;
    const filters = [new NewTextFilter(log, { cursor })];
    const [{ line: ownLine }] = getPositions(log, cursor);
    const [{ line: inputLine }] = getPositions(log, lastInput.cursor);
    // The echo of an input that far back, and the lines before it, have been read.
    if (isFresh && inputLine >= ownLine - MAX_MOVE_LINES) {
      filters.push(new NewTextFilter(log, lastInput));
      // A filter must see the lines from its own cursor on, to find the old ones among them.
      if (inputLine < ownLine) cursor = lastInput.cursor;
    }
    return new TextSearch(output, targets, { cursor, filters, prefersScreen: false });
  }

  /** The position at the end of a match or, for a predicate, at the end of the screen. */
  #getCursorAfter({ end }: LogMatch): ReadCursor {
    const log = this.#log;
    const endCursor = getEndCursor(log);
    const old = getPositions(log, this.#cursor).find(({ buffer }) => buffer === end?.buffer);
    if (!end || !old) return end ? this.#cursor : endCursor;
    const { buffer } = end;
    const line = Math.min(end.line, buffer.end);
    const openIndex = end.line - line;
    const screenLines = getPositions(log, endCursor).find((it) => it.buffer === buffer)!.seenLines;
    const lines = line < buffer.end ? buffer.getLines(line, line + 1, TEXT) : screenLines;
    const matchedLine = lines[openIndex] ?? end.text;
    const isWholeLine = end.text.length >= getDisplayedText(matchedLine).length;
    if (
      isWholeLine && end.line >= buffer.end + screenLines.length - 1 &&
      buffer === (log.alt ?? log.main)
    ) {
      return endCursor;
    }
    // The text after the match stays as read or unread as it was.
    const [oldLine = "", ...oldLinesBelow] = old.seenLines.slice(end.line - old.line);
    const seenLine = isWholeLine
      ? matchedLine
      : end.text + getDisplayedText(oldLine).slice(end.text.length);
    const seenLines = [...lines.slice(0, openIndex), seenLine, ...oldLinesBelow];
    const position = { buffer, line, seenLines, openIndex };
    return buffer === log.main ? { main: position } : { main: endCursor.main, alt: position };
  }
}

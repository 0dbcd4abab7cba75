import { checkInteger, checkOptions } from "../../base/checks.ts";
import { SPANS, TEXT } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import { getChanges, getStartCursor } from "../../terminal/log/read_cursor.ts";
import type { Span } from "../../terminal/types.ts";
import { BATCH_BYTES } from "./read_lines.ts";
import type { Scrollback, ScrollbackOptions } from "./types.ts";

/** Reads the lines that leave the main screen of `log`. */
export function createScrollback(log: LineLog, options: ScrollbackOptions = {}): Scrollback {
  checkOptions(options, ["from", "finalOnly"]);
  const { from = 0, finalOnly = false } = options;
  checkInteger("from", from, 0, log.main.end);
  const until = finalOnly ? "buffer" : "scrolled";
  let cursor = getStartCursor(log, from);
  return {
    get position() {
      return cursor.main.line;
    },
    get behind() {
      log.flush();
      return log.main.getByteCount(cursor.main.line) ||
        getChanges(log, cursor, { format: TEXT, until, screens: "main" }).lines.join("\n").length;
    },
    read() {
      log.flush();
      const isLastBatch = log.main.getByteCount(cursor.main.line) <= BATCH_BYTES;
      const { lines, dropped, next } = getChanges(log, cursor, {
        format: SPANS,
        screens: "main",
        ...isLastBatch ? { until } : { until: "buffer", maxBytes: BATCH_BYTES },
      });
      cursor = next;
      return { lines, dropped };
    },
    readPending() {
      log.flush();
      const { lines, topIndex, head } = log.getScreenLines(log.main, SPANS);
      const content = lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1);
      const hidden: Span[][] = log.alt ? content : lines.slice(0, topIndex);
      if (!log.alt && head.length > 0) hidden.push(head);
      return { lines: content, hidden };
    },
  };
}

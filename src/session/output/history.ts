import { TEXT } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import { getEndCursor, getStartCursor, skipLines } from "../../terminal/log/read_cursor.ts";
import { MAX_TRAILING_BLANK_LINES } from "../../terminal/transcript/line_emitter.ts";
import { parseMaxLines, readChanges, type Task } from "./read_lines.ts";
import type { History, HistoryOptions } from "./types.ts";

/** The last `maxLines` lines of `log`, whole, without the blank lines at the end. */
export function* readHistory(log: LineLog, options: HistoryOptions): Task<History> {
  const maxLines = parseMaxLines(options) || Infinity;
  const isScreenBlank = getEndCursor(log).main.seenLines.length === 0;
  const extraCount = log.main.pieces.size + (log.alt?.pieces.size ?? 0) +
    (isScreenBlank ? MAX_TRAILING_BLANK_LINES : 0);
  const cursor = skipLines(log, getStartCursor(log), maxLines + extraCount + 1);
  const { lines: parts, pieces } = yield* readChanges(log, cursor, { format: TEXT });
  const lines = joinPieces(parts, pieces);
  const minCount = Math.max(lines.length - MAX_TRAILING_BLANK_LINES, 0);
  while (lines.length > minCount && lines.at(-1) === "") lines.pop();
  lines.splice(0, lines.length - maxLines);
  return { lines, dropped: log.hasGap || log.main.start > 0 || (log.alt?.start ?? 0) > 0 };
}

/** Joins each line whose index is in `pieces` to the next. */
function joinPieces(lines: string[], pieces: number[]): string[] {
  if (pieces.length === 0) return lines;
  const joined = new Set(pieces.filter((index) => index + 1 < lines.length));
  for (const index of joined) lines[index + 1] = lines[index] + lines[index + 1];
  return lines.filter((_, index) => !joined.has(index));
}

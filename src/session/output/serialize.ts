import { checkInteger, checkOptions } from "../../base/checks.ts";
import { encodeSpans, type LineFormat, SPANS } from "../../terminal/log/line_format.ts";
import { getStartCursor, skipLines } from "../../terminal/log/read_cursor.ts";
import { findWrapColumn, readSpans, type Row } from "../../terminal/xterm/row.ts";
import type { Output } from "./output.ts";
import { readChanges, type Task } from "./read_lines.ts";
import type { SerializeOptions } from "./types.ts";

const DEFAULT_SCROLLBACK_LINES = 1000;

/** Lines as output that draws them. */
const ANSI: LineFormat<string> = {
  hasStyles: true,
  decode: (data, pen) => SPANS.decode(data, pen).map(encodeSpans),
  getText: (line) => line,
};

/** Output that gives a new terminal of the same size this screen, and the lines above it. */
export function* serializeOutput(
  { terminal, log }: Output,
  options: SerializeOptions,
): Task<string> {
  checkOptions(options, ["scrollback"]);
  const { scrollback: lineCount = DEFAULT_SCROLLBACK_LINES } = options;
  if (lineCount !== Infinity) checkInteger("scrollback", lineCount, 0);
  if (lineCount === 0) return terminal.serialize();

  log.flush();
  const cursor = skipLines(log, getStartCursor(log), lineCount);
  const query = { format: ANSI, until: "offscreen", screens: "main" } as const;
  const { lines, pieces } = yield* readChanges(log, cursor, query);
  let data = lines.map((line, index) => pieces.includes(index) ? line : `${line}\r\n`)
    .slice(-lineCount).join("");
  const topRow = log.getWrappedTopRow();
  if (topRow) data += drawHeadRows(log.headRows, topRow);
  if (!data) return terminal.serialize();
  // Only line feeds move lines into another terminal's scrollback. ECH erases the filler.
  return `${data}\r${"\n".repeat(terminal.size.rows - 1)}\x1b[H\x1b[2X${terminal.serialize()}`;
}

/** Draws the rows that have scrolled off, of the line that continues on `topRow`, and wraps. */
function drawHeadRows(rows: readonly Row[], topRow: Row): string {
  const ends = rows.map((row, y) => findWrapColumn(row, rows[y + 1] ?? topRow) || row.length);
  // A wide character wraps a row that ends one column short of the margin.
  const filler = ends.at(-1) === topRow.length ? " " : "\u3000";
  return rows.map((row, y) => encodeSpans(readSpans(row, ends[y]))).join("") + filler;
}

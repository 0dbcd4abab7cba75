import type { PtySize } from "../types.ts";
import { moveWrittenState } from "./as_written.ts";
import {
  BLANK,
  CELL,
  COMBINED,
  EXTENDED,
  type Line,
  type Screen,
  WIDTH_SHIFT,
} from "./internals.ts";
import type { EmulatorState, SavedCursor, ScreenContent } from "./state.ts";
import { countUsedRows, findVisibleEnd, findWrapColumn } from "./row.ts";

/**
 * Resizes both screens: the main one is rewrapped, the alternate one cropped. xterm's own reflow
 * truncates the cursor's line or misplaces the cursor, so xterm is resized without lines.
 */
export function rewrap(state: EmulatorState, size: PtySize): void {
  const { screen, saved } = state;
  const [main, alt] = [state.getContent("main"), state.getContent("alt")];
  // The part of the first line that has scrolled off must wrap at the new width too.
  const continuesLine = size.cols !== state.cols && main.lines[0].isWrapped;
  const headRows = continuesLine && state.rowSink?.takeHeadRows() || [];
  main.lines = [...headRows, ...main.lines];
  main.y += headRows.length;
  saved.main.y += headRows.length;

  screen.lines.length = 0;
  state.xterm.resize(size.cols, size.rows);
  screen.lines.length = screen.lines.maxLength = state.rows = size.rows;
  state.cols = size.cols;
  screen.scrollTop = 0;

  const wrapped = reflowLines(screen, main, saved.main, size.cols);
  const firstRow = fitLines(screen, main, saved.main, wrapped, size);
  for (let y = 0; y < firstRow; y++) state.reportRow(wrapped[y], wrapped[y + 1]);
  if (alt.lines.length > 0) {
    fitLines(screen, alt, saved.alt, alt.lines.map((line) => cropLine(screen, line)), size);
  }
  const active = state.inAltScreen ? alt : main;
  active.lines.forEach((line, y) => screen.lines.set(y, line));
  [screen.x, screen.y] = [active.x, active.y];
  state.parser.precedingJoinState = 0;
  state.dirtyRows = new Uint8Array(size.rows);
  state.markAllDirty();
}

/** Wraps the lines at `cols`, and moves the cursor and the saved cursor with their cells. */
function reflowLines(
  screen: Screen,
  content: ScreenContent,
  saved: SavedCursor,
  cols: number,
): Line[] {
  const { lines, x, y } = content;
  const { x: savedX, y: savedY } = saved;
  let lastRow = Math.max(y, countUsedRows(lines) - 1);
  while (findWrapColumn(lines[lastRow], lines[lastRow + 1])) lastRow++;
  const result: Line[] = [];
  let col = 0;
  const startRow = (isWrapped: boolean): void => {
    // A row that ends in an unwritten cell would not count as wrapping.
    const cells = result.at(-1)?._data;
    if (isWrapped && cells?.[(col - 1) * CELL] === BLANK) cells[(col - 1) * CELL] |= 0x20;
    result.push(Object.assign(screen.getBlankLine(), { isWrapped }));
    col = 0;
  };

  for (let row = 0, wrapColumn = 0, oldStart = 0, newStart = 0; row <= lastRow; row++) {
    const line = lines[row];
    if (!wrapColumn) {
      [oldStart, newStart] = [row, result.length];
      startRow(row === 0 && line.isWrapped);
    }
    wrapColumn = findWrapColumn(line, lines[row + 1]);
    const end = wrapColumn || Math.max(findPrintedEnd(line), row === y ? x : 0);
    for (let from = 0; from <= end; from++) {
      const width = from < end ? line._data[from * CELL] >> WIDTH_SHIFT : 0;
      if (col + Math.max(width, from < end ? 1 : 0) > cols) startRow(true);
      const newRow = result.length - 1;
      if (row === y && from <= x) [content.x, content.y] = [col, newRow];
      if (row === savedY && from <= savedX) [saved.x, saved.y] = [col, newRow];
      if (from < end) copyCell(line, from, result[newRow], col++);
    }
    // A background that an erase painted reaches the edge, and adds no rows.
    for (let from = end; !wrapColumn && from < line.length && col < cols; from++) {
      copyCell(line, from, result.at(-1)!, col++);
    }
    if (!wrapColumn) moveWrittenState(lines.slice(oldStart, row + 1), result.slice(newStart));
  }
  if (savedY > lastRow) saved.y += result.length - 1 - lastRow;
  return result;
}

/** Returns the column after the last visible cell that was printed. */
function findPrintedEnd(line: Line): number {
  let end = findVisibleEnd(line);
  while (end > 0 && line._data[(end - 1) * CELL] === BLANK) end--;
  return end;
}

function cropLine(screen: Screen, line: Line): Line {
  const cropped = screen.getBlankLine();
  const end = Math.min(line.length, cropped.length);
  for (let col = 0; col < end; col++) copyCell(line, col, cropped, col);
  if (cropped._data[(end - 1) * CELL] >> WIDTH_SHIFT === 2) cropped._data[(end - 1) * CELL] = BLANK;
  cropped.isWrapped = line.isWrapped && line.length === cropped.length;
  return cropped;
}

/** Fills `content` with the last lines that include the cursor. Returns the index of the first. */
function fitLines(
  screen: Screen,
  content: ScreenContent,
  saved: SavedCursor,
  lines: Line[],
  { rows, cols }: PtySize,
): number {
  const used = Math.max(content.y + 1, countUsedRows(lines));
  const first = Math.min(Math.max(used - rows, 0), content.y);
  content.lines = Array.from({ length: rows }, (_, y) => lines[first + y] ?? screen.getBlankLine());
  content.y -= first;
  for (const cursor of [content, saved]) if (cursor.x > cols) cursor.x = cols - 1;
  saved.y = Math.min(Math.max(saved.y - first, 0), rows - 1);
  return first;
}

function copyCell(source: Line, from: number, target: Line, to: number): void {
  for (let word = 0; word < CELL; word++) {
    target._data[to * CELL + word] = source._data[from * CELL + word];
  }
  if (source._data[from * CELL] & COMBINED) target._combined[to] = source._combined[from];
  if (source._data[from * CELL + 2] & EXTENDED) {
    target._extendedAttrs[to] = source._extendedAttrs[from];
  }
}

import { BLANK, CELL, COLOR, type Line, type Params, WIDTH_SHIFT } from "../internals.ts";
import { recordErase, resetRow } from "../as_written.ts";
import type { EmulatorState } from "../state.ts";
import { countUsedRows } from "../row.ts";

/** Fewer cells are faster to erase one by one than by a native copy. */
const MIN_COPIED_CELLS = 12;

/** Blanks a row in the pen's background, and undoes its soft wrap. It is one native copy. */
export function eraseRow(state: EmulatorState, line: Line): void {
  if (!hasBlankRow(state)) {
    const cell = [BLANK, 0, state.handler._curAttrData.bg & COLOR];
    state.blankTails = [new Uint32Array(state.cols * CELL).map((_, at) => cell[at % CELL])];
  }
  line._data.set(state.blankTails[0]);
  line.isWrapped = false;
  resetRow(line);
}

/** Whether the cached blank row has the screen's width and the pen's background. */
function hasBlankRow({ blankTails, cols, handler }: EmulatorState): boolean {
  const blank = blankTails[0];
  return blank?.length === cols * CELL && blank[2] === (handler._curAttrData.bg & COLOR);
}

/** Blanks the rows of the active screen from `start` up to `end`. */
export function eraseRows(state: EmulatorState, start = 0, end = state.rows): void {
  const { lines } = state.screen;
  const isPainted = (state.handler._curAttrData.bg & COLOR) !== 0;
  for (let y = start; y < end; y++) {
    eraseRow(state, lines.get(y));
    recordErase(lines.get(y), 0, isPainted);
  }
  state.markAllDirty();
}

/** Reports the rows of the main screen, which is about to be cleared. */
export function reportClear(state: EmulatorState): void {
  state.scrolls++;
  if (!state.rowSink) return;
  const { lines } = state.getContent("main");
  const end = countUsedRows(lines);
  for (let y = 0; y < end; y++) {
    state.reportRow(lines[y], y + 1 < end ? lines[y + 1] : undefined);
  }
}

/** ED. */
export function eraseInDisplay(state: EmulatorState, params: Params): void {
  const { screen, rows } = state;
  const { x, y } = screen;
  const mode = params.params[0];
  if (
    mode === 3 && !state.inAltScreen && state.rowSink &&
    countUsedRows(state.getContent("main").lines) === 0
  ) {
    state.rowSink.onScrollbackErase();
  }
  if (mode > 2) return;
  // `clear` is either ED 2, or "home" and then ED 0. A program that moves up to redraw its last
  // lines may also reach the corner and send ED 0, but does not get there by an absolute move.
  const isClear = mode === 2 || mode === 0 && x + y === 0 && state.isAfterAbsoluteMove;
  if (isClear && !state.inAltScreen) reportClear(state);
  eraseInLine(state, params);
  eraseRows(state, mode === 0 ? y + 1 : 0, mode === 1 ? y : rows);
  if (mode === 1) screen.lines.get(y).isWrapped = false;
}

/**
 * EL, which GNU tools send at each change of colour. While a wrap is pending, the real xterm's
 * EL 0 erases the character just printed. That would lose text, so here it does nothing.
 */
export function eraseInLine(state: EmulatorState, { params }: Params): void {
  const { x, y, lines } = state.screen;
  const mode = params[0];
  if (mode > 2) return;
  const line = lines.get(y);
  state.markDirty(y);
  if (mode > 0) cancelWrap(state);
  const bg = state.handler._curAttrData.bg & COLOR;
  if (mode === 2 || mode === 0 && x === 0) {
    // Characters that occupy no cell are not erased from an otherwise empty row.
    const edits = line.writtenEnd ? undefined : line.edits;
    eraseRow(state, line);
    line.edits = edits;
    state.returnCount = 0;
    return recordErase(line, 0, bg !== 0);
  }
  recordErase(line, mode === 0 ? x : 0, bg !== 0);
  const cells = line._data;
  let at = mode === 0 ? x * CELL : 0;
  let end = mode === 0 ? cells.length : Math.min((x + 1) * CELL, cells.length);
  // A wide character is erased whole.
  if (at > 0 && cells[at - CELL] >> WIDTH_SHIFT === 2) at -= CELL;
  if (end < cells.length && cells[end] === 0) end += CELL;
  if (mode === 0 && end - at > MIN_COPIED_CELLS * CELL && hasBlankRow(state)) {
    const tails = state.blankTails;
    return cells.set(tails[at / CELL | 0] ??= tails[0].subarray(at), at);
  }
  for (; at < end; at += CELL) {
    cells[at] = BLANK;
    cells[at + 1] = 0;
    cells[at + 2] = bg;
  }
}

/** Puts the cursor on the last column if a wrap is pending. */
export function cancelWrap({ screen, cols }: EmulatorState): false {
  screen.x = Math.min(screen.x, cols - 1);
  return false;
}

/** ICH. */
export function beforeInsertCharacters(state: EmulatorState): false {
  cancelWrap(state);
  const { x, y } = state.screen;
  return eraseSplitCharacters(state, y, y, x);
}

/** DECIC. */
export function beforeInsertColumns(state: EmulatorState): false {
  cancelWrap(state);
  const { x, y, scrollTop, scrollBottom } = state.screen;
  return y >= scrollTop && y <= scrollBottom &&
    eraseSplitCharacters(state, scrollTop, scrollBottom, x);
}

/** Erases the wide characters that an insertion at `col` would split. xterm keeps one half. */
function eraseSplitCharacters(
  { screen }: EmulatorState,
  top: number,
  bottom: number,
  col: number,
): false {
  for (let y = top; y <= bottom; y++) {
    const cells = screen.lines.get(y)._data;
    if (cells[col * CELL] === 0) cells[col * CELL] = cells[(col - 1) * CELL] = BLANK;
  }
  return false;
}

// Moving and saving the cursor. In origin mode xterm adds the top margin to each relative move.
import type { Params } from "../internals.ts";
import { type EmulatorState, ORIGIN_MODE, type SavedCursor } from "../state.ts";
import { copyPen } from "./pen.ts";

/** CUP and HVP. */
export function moveTo(state: EmulatorState, { params, length }: Params): void {
  const top = state.modes.originMode ? state.screen.scrollTop : 0;
  setPosition(state, length > 1 ? params[1] - 1 : 0, top + (params[0] || 1) - 1);
  state.isAfterAbsoluteMove = true;
}

/** VPA. */
export function moveToRow(state: EmulatorState, { params }: Params): void {
  const top = state.modes.originMode ? state.screen.scrollTop : 0;
  setPosition(state, state.screen.x, top + (params[0] || 1) - 1);
  state.isAfterAbsoluteMove = true;
}

/** Before DECSTBM, which is also an absolute move, to the home position. */
export function beforeSetMargins(state: EmulatorState): false {
  state.isAfterAbsoluteMove = true;
  return false;
}

/** CHA and HPA. */
export function moveToColumn(state: EmulatorState, { params }: Params): void {
  setPosition(state, params[0] - 1, state.screen.y);
}

/** A relative move that ignores the margins. A pending wrap counts as the last column. */
export function moveBy(state: EmulatorState, right: number, down: number): void {
  const { screen, cols } = state;
  setPosition(state, Math.min(screen.x, cols - 1) + right, screen.y + down);
}

/** A move down, or up if `count` is negative, that stops at the first margin that it reaches. */
export function moveDown(state: EmulatorState, count: number, col = state.screen.x): void {
  const { y, scrollTop: top, scrollBottom: bottom } = state.screen;
  setPosition(state, col, clamp(y + count, y < top ? 0 : top, y > bottom ? Infinity : bottom));
}

/** CUU. */
export function moveUp(state: EmulatorState, { params }: Params): void {
  moveDown(state, -(params[0] || 1));
}

/** CHT. xterm loops over the count, so it gets only one that is less than the column count. */
export function beforeForwardTab({ screen, cols }: EmulatorState, { params }: Params): boolean {
  if (params[0] >= cols) screen.x = Math.max(screen.x, cols - 1);
  return params[0] >= cols;
}

/** CBT. It cancels a pending wrap, where xterm would do nothing. */
export function beforeBackwardTab({ screen, cols }: EmulatorState, { params }: Params): boolean {
  screen.x = params[0] >= cols ? 0 : Math.min(screen.x, cols - 1);
  return params[0] >= cols;
}

/** DECSCUSR. */
export function setStyle(state: EmulatorState, { params }: Params): void {
  if (params[0] <= 6) state.cursorStyle = params[0];
}

/** Returns the cursor with its pen, origin mode and character sets. */
export function captureCursor({ screen, handler, modes, core }: EmulatorState): SavedCursor {
  const { _charsets: charsets, glevel } = core._charsetService;
  return {
    x: screen.x,
    y: screen.y,
    ...copyPen(handler._curAttrData),
    origin: modes.originMode,
    charsets: [...charsets],
    glevel,
  };
}

/** Restores the result of `captureCursor`, including a pending wrap. */
export function setCursor(state: EmulatorState, cursor: SavedCursor): void {
  const { handler: { _curAttrData: pen }, core: { _charsetService: sets }, cols } = state;
  Object.assign(pen, copyPen(cursor));
  sets._charsets = [...cursor.charsets];
  sets.glevel = cursor.glevel;
  sets.charset = cursor.charsets[cursor.glevel];
  if (state.modes.originMode !== cursor.origin) state.setXtermMode(ORIGIN_MODE, cursor.origin);
  setPosition(state, cursor.x, cursor.y);
  if (cursor.x === cols) state.screen.x = cols;
}

/** DECSC. Each screen has its own saved cursor. */
export function saveCursor(state: EmulatorState): void {
  state.saved[state.inAltScreen ? "alt" : "main"] = captureCursor(state);
}

/** DECRC. */
export function restoreCursor(state: EmulatorState): void {
  setCursor(state, state.saved[state.inAltScreen ? "alt" : "main"]);
}

function setPosition({ screen, rows, cols, modes }: EmulatorState, x: number, y: number): void {
  screen.x = clamp(x, 0, cols - 1);
  screen.y = modes.originMode
    ? clamp(y, screen.scrollTop, screen.scrollBottom)
    : clamp(y, 0, rows - 1);
}

const clamp = (value: number, min: number, max: number): number =>
  value < min ? min : value > max ? max : value;

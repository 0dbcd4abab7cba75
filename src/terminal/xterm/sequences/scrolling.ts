// Scrolling. Unlike xterm's, it reports the rows that leave the screen, reuses them, and costs at
// most a redraw for any count.
import { eraseRow } from "./erasing.ts";
import type { EmulatorState } from "../state.ts";

/** Scrolls for a line feed or a soft wrap on the last row of the region. */
export function scrollOneRow(state: EmulatorState, isWrapped: boolean): void {
  scrollUp(state, 1);
  const { lines, scrollBottom } = state.screen;
  lines.get(scrollBottom).isWrapped = isWrapped;
}

/** SU. */
export function scrollUp(state: EmulatorState, count: number): void {
  const { lines, scrollTop: top, scrollBottom: bottom } = state.screen;
  const screen = state.inAltScreen ? "alt" : "main";
  for (let y = top; y <= bottom && y < top + count; y++) {
    state.reportRow(lines.get(y), y < bottom ? lines.get(y + 1) : undefined, screen);
  }
  shiftRows(state, top, count);
}

/** SD. */
export function scrollDown(state: EmulatorState, count: number): void {
  shiftRows(state, state.screen.scrollTop, -count);
}

/** DL, or IL if `count` is negative. */
export function deleteLines(state: EmulatorState, count: number): void {
  const { screen } = state;
  if (screen.y < screen.scrollTop || screen.y > screen.scrollBottom) return;
  shiftRows(state, screen.y, count);
  screen.x = 0;
}

/** Moves the rows from `top` to the region's end up by `count`, or down if that is negative. */
function shiftRows(state: EmulatorState, top: number, count: number): void {
  const { lines, scrollBottom: bottom } = state.screen;
  const height = bottom - top + 1;
  const distance = Math.min(Math.abs(count), height);
  if (count === 1 && height === state.rows) lines.recycle();
  else {
    const oldRows = [];
    for (let y = top; y <= bottom; y++) oldRows.push(lines.get(y));
    const offset = count > 0 ? distance : height - distance;
    for (let y = 0; y < height; y++) lines.set(top + y, oldRows[(y + offset) % height]);
  }
  for (let index = 0; index < distance; index++) {
    eraseRow(state, lines.get(count > 0 ? bottom - index : top + index));
  }
  state.markAllDirty();
}

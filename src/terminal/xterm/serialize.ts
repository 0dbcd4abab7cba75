// The sequences that reproduce an emulator's state in a new terminal. They suit xterm.js and
// the real xterm, which differ in what they save with the cursor and keep with each screen.
import { MOUSE_TRACKING } from "../input/encode_mouse.ts";
import { paintRow } from "../screen/paint.ts";
import { formatLinkChange, formatSgrCodes } from "../screen/sgr.ts";
import { getWrittenEnd } from "./as_written.ts";
import { BLANK, CELL, COLOR, isLineDrawing, type Line, PROTECTED } from "./internals.ts";
import { createHomeCursor, type EmulatorState, type SavedCursor } from "./state.ts";
import {
  findCharacterStart,
  findVisibleEnd,
  findWrapColumn,
  getPenStyle,
  readCell,
  readSpans,
} from "./row.ts";
import { captureCursor } from "./sequences/cursor.ts";

/** Locking shifts, which activate each of the four character set slots. */
const SHIFTS = ["", "\x0e", "\x1bn", "\x1bo"];

/** Draws on a blank screen by absolute positions, so the scrollback is not affected. */
export function serialize(state: EmulatorState): string {
  const { saved, screen, keyboard, inAltScreen } = state;
  const { lines: mainLines } = state.getContent("main");
  const { lines } = state.getContent(inAltScreen ? "alt" : "main");
  let data = paintScreen(mainLines) + serializeSavedCursor(mainLines, saved.main) +
    keyboard.main.serialize();
  if (inAltScreen) {
    // Mode 1049 saves the cursor again.
    data += `${serializeCursor(mainLines, saved.main)}\x1b[?1049h${
      resetCursorState(saved.main)
    }\x1b[2J`;
    data += paintScreen(lines) + serializeSavedCursor(lines, saved.alt) + keyboard.alt.serialize();
  }
  const { scrollTop: top, scrollBottom: bottom } = screen;
  if (bottom - top + 1 < lines.length) data += `\x1b[${top + 1};${bottom + 1}r`;
  return data + serializeTabStops(state) + serializeCursor(lines, captureCursor(state), top) +
    serializeModes(state);
}

function paintScreen(lines: Line[]): string {
  const cols = lines[0].length;
  let [wraps, rows] = ["", ""];
  for (let y = 0; y < lines.length; y++) {
    const line = lines[y];
    const wrapColumn = findWrapColumn(line, lines[y + 1]);
    // Only printing past the edge makes a soft wrap. The two spaces are then erased.
    if (wrapColumn) wraps += `\x1b[${y + 1};${cols}H  \x1b[D\x1b[X\x1b[${y + 1};${cols}H\x1b[X`;
    const end = Math.max(wrapColumn, findVisibleEnd(line), getWrittenEnd(line));
    if (end > 0) rows += `\x1b[${y + 1}H${paintLine(line, end)}`;
  }
  // With wrapping off, a character that the other terminal makes wider cannot overflow the row.
  return `${wraps}\x1b[?7l${rows}\x1b[?7h`;
}

/** Cells that an erase has coloured are erased again: spaces would make new rows at a resize. */
function paintLine(line: Line, end: number): string {
  let written = end;
  const { _data: cells } = line;
  const isErased = (at: number): boolean =>
    cells[at] === BLANK && !cells[at + 1] && !(cells[at + 2] & ~COLOR);
  while (written > 0 && isErased((written - 1) * CELL)) written--;
  let data = paintRow(readSpans(line, written));
  for (const span of readSpans(line, end, written)) {
    data += `\x1b[${written + 1}G\x1b[0${formatSgrCodes(span)}m\x1b[${span.width}X\x1b[0m`;
    written += span.width;
  }
  return data;
}

function serializeSavedCursor(lines: Line[], cursor: SavedCursor): string {
  const sequences = serializeCursor(lines, cursor);
  return sequences === serializeCursor(lines, createHomeCursor())
    ? ""
    : `${sequences}\x1b7${resetCursorState(cursor)}`;
}

/** Undoes all that `serializeCursor` sets, except for the position. */
function resetCursorState(cursor: SavedCursor): string {
  return '\x1b[?6l\x1b[0m\x1b[0"q\x1b(B\x1b)B\x1b*B\x1b+B\x0f' +
    formatLinkChange(getPenStyle(cursor).link, undefined);
}

/** `top` is the top margin that the other terminal has at this point. */
function serializeCursor(lines: Line[], cursor: SavedCursor, top = 0): string {
  const line = lines[cursor.y];
  const isWrapPending = cursor.x >= line.length;
  const col = isWrapPending ? findCharacterStart(line, line.length - 1) : cursor.x;
  let data = cursor.origin ? `\x1b[?6h\x1b[${cursor.y - top + 1}` : `\x1b[${cursor.y + 1}`;
  data += `;${col + 1}H`;
  // Only printing in the last column leaves a wrap pending.
  if (isWrapPending) data += paintRow([readCell(line, col)], col);
  const style = getPenStyle(cursor);
  data += `\x1b[0${formatSgrCodes(style)}m${formatLinkChange(undefined, style.link)}`;
  if (cursor.bg & PROTECTED) data += '\x1b[1"q';
  cursor.charsets.forEach((charset, slot) => {
    if (charset) data += `\x1b${"()*+"[slot]}${isLineDrawing(charset) ? "0" : "A"}`;
  });
  return data + SHIFTS[cursor.glevel];
}

function serializeTabStops({ screen: { tabs }, cols }: EmulatorState): string {
  const columns = Array.from({ length: cols - 1 }, (_, index) => index + 1);
  if (columns.every((col) => !!tabs[col] === (col % 8 === 0))) return "";
  return `\x1b[3g${
    columns.filter((col) => tabs[col]).map((col) => `\x1b[${col + 1}G\x1bH`).join("")
  }`;
}

/** Sets the modes that differ from their defaults. None moves the cursor. */
function serializeModes(state: EmulatorState): string {
  const { xterm: { modes, options }, mouseEncoding } = state;
  const mouseTracking = Object.keys(MOUSE_TRACKING)
    .find((mode) => MOUSE_TRACKING[Number(mode)] === modes.mouseTrackingMode);
  const changes = {
    "[4h": modes.insertMode,
    "[20h": options.convertEol,
    "=": modes.applicationKeypadMode,
    "[?1h": modes.applicationCursorKeysMode,
    "[?7l": !modes.wraparoundMode,
    "[?25l": !state.isCursorVisible,
    "[?45h": modes.reverseWraparoundMode,
    "[?1004h": modes.sendFocusMode,
    "[?2004h": modes.bracketedPasteMode,
    "[?2026h": modes.synchronizedOutputMode,
    "[?2027h": state.joinsClusters,
    [`[?${mouseTracking}h`]: mouseTracking,
    [`[?${mouseEncoding}h`]: mouseEncoding,
    [`[>4;${state.keyboard.modifyOtherKeys}m`]: state.keyboard.modifyOtherKeys,
    [`[${state.cursorStyle} q`]: state.cursorStyle,
  };
  return Object.keys(changes).filter((name) => changes[name]).map((name) => `\x1b${name}`).join("");
}

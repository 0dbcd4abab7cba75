import {
  getAddedWidth,
  getClusterWidth,
  getJoinState,
  getNextJoinState,
  isJoined,
  startsCell,
} from "../../screen/char_width.ts";
import { recordInvisible, recordPrint } from "../as_written.ts";
import {
  BLANK,
  CELL,
  COMBINED,
  EXTENDED,
  isLineDrawing,
  type Params,
  WIDTH_SHIFT,
} from "../internals.ts";
import type { EmulatorState } from "../state.ts";
import { readText } from "../row.ts";

/** The length in UTF-16 units at which a cell accepts no more marks. The longest emoji has 15. */
const MAX_CLUSTER_LENGTH = 32;
const [SPACE, UNDERSCORE] = [0x20, 0x5f];

/**
 * Handles printable text. It stores ordinary characters that fit in the row itself, and passes
 * the others to xterm one at a time, so that the result does not depend on the chunking.
 */
export function print(state: EmulatorState, codes: Uint32Array, start: number, end: number): void {
  const { core, parser } = state;
  const isTranslated = core._charsetService.charset || state.modes.insertMode;
  state.isAfterAbsoluteMove = false;
  while (start < end) {
    if (!isTranslated && startsCell(parser.precedingJoinState)) {
      start = storeRun(state, codes, start, end);
    }
    if (start < end) printOne(state, codes, start++);
  }
}

/** REP. Lowers the count to one that leaves the same screen, so that it costs at most a redraw. */
export function repeat(state: EmulatorState, { params }: Params): void {
  const { screen, parser: { precedingJoinState: joinState }, rows, cols } = state;
  if (!joinState) return;
  const perRow = Math.floor(cols / (getClusterWidth(joinState) || 1));
  // Each cluster or inserted character costs many cells. No real program repeats those this far.
  const isCostly = isJoined(joinState) || state.modes.insertMode;
  // Once the screen is full, only the length of the last row matters.
  const maxCount = isCostly ? perRow : perRow * (rows + 1) + params[0] % perRow;
  const col = Math.max(screen.x - (getClusterWidth(joinState) || 1), 0);
  const cluster = [...readText(screen.lines.get(screen.y), col, col + 1)]
    .map((character) => character.codePointAt(0)!);
  const codes = new Uint32Array(cluster.length * Math.min(params[0] || 1, maxCount));
  for (let index = 0; index < codes.length; index++) codes[index] = cluster[index % cluster.length];
  print(state, codes, 0, codes.length);
}

function printOne(state: EmulatorState, codes: Uint32Array, index: number): void {
  const { screen, parser, cols, core } = state;
  const { _data: cells, _combined: texts } = screen.lines.get(screen.y);
  const previousState = parser.precedingJoinState;
  const joinState = getNextJoinState(codes[index], previousState, state.joinsClusters);
  if (isJoined(joinState)) {
    const base = screen.x - (cells[(screen.x - 1) * CELL] === 0 ? 2 : 1);
    if (base < 0 || cells[base * CELL] & COMBINED && texts[base].length >= MAX_CLUSTER_LENGTH) {
      return recordInvisible(state, String.fromCodePoint(codes[index]));
    }
    // On an empty cell xterm would store the mark alone, with no space under it.
    if (cells[base * CELL] === BLANK) cells[base * CELL] |= 0x20;
  }
  if (screen.x + getAddedWidth(joinState, previousState) > cols && !state.modes.wraparoundMode) {
    // A narrow character overwrites the last cell. A wide one is dropped, and nothing may join it.
    parser.precedingJoinState = 0;
    if (getClusterWidth(joinState) === 2) return;
    screen.x = cols - 1;
  }
  // A wide character wraps from the last column. A row that ends unwritten would not wrap.
  const lastCell = (cols - 2) * CELL;
  if (screen.x === cols - 1 && getClusterWidth(joinState) === 2 && cells[lastCell] === BLANK) {
    cells[lastCell] |= 0x20;
  }
  // xterm's line-drawing set lacks the blank.
  if (codes[index] === UNDERSCORE && isLineDrawing(core._charsetService.charset)) {
    codes[index] = SPACE;
  }
  state.markDirty(screen.y);
  state.xtermPrint(codes, index, index + 1);
  state.markDirty(screen.y);
  recordPrint(
    screen.lines.get(screen.y),
    screen.x - getAddedWidth(joinState, previousState),
    screen.x,
  );
}

/** Stores characters while each starts a cell and fits in the row. Returns the next index. */
function storeRun(state: EmulatorState, codes: Uint32Array, start: number, end: number): number {
  const { handler, screen } = state;
  const fg = handler._curAttrData.fg | 0;
  const bg = handler._curAttrData.bg | 0;
  const row = screen.lines.get(screen.y);
  const cells = row._data;
  const first = screen.x * CELL;
  const limit = cells.length;
  let at = first;
  let index = start;
  const narrow = 1 << WIDTH_SHIFT;
  /** The last narrow non-ASCII character. Lines and bars repeat one. */
  let lastNarrow = 0;
  for (; index < end && at < limit; index++) {
    const code = codes[index];
    if (code > 0x7e && code !== lastNarrow) {
      const joinState = getJoinState(code);
      if (!startsCell(joinState)) break;
      if (getClusterWidth(joinState) === 1) lastNarrow = code;
      else if (at + 2 * CELL > limit) break;
      else {
        cells[at++] = code | 2 << WIDTH_SHIFT;
        cells[at++] = fg;
        cells[at++] = bg;
        cells[at++] = 0;
        cells[at++] = fg;
        cells[at++] = bg;
        continue;
      }
    }
    // In this order and as integers, the three stores need one bounds check and no overflow check.
    cells[at + 2 | 0] = bg;
    cells[at + 1 | 0] = fg;
    cells[at] = code | narrow;
    at = at + 3 | 0;
  }
  if (index === start) return start;

  // The other half of an overwritten wide character becomes a blank in its colours.
  if (first > 0 && cells[first - CELL] >> WIDTH_SHIFT === 2) cells[first - CELL] = BLANK;
  if (at < limit && cells[at] === 0) cells[at] = BLANK;
  if (bg & EXTENDED) {
    const { extended } = handler._curAttrData;
    for (let col = screen.x; col * CELL < at; col++) row._extendedAttrs[col] = extended;
  }
  recordPrint(row, screen.x, screen.x = at / CELL | 0);
  state.parser.precedingJoinState = getJoinState(codes[index - 1]);
  state.markDirty(screen.y);
  return index;
}

// A grid has no tabs or control characters, and cannot distinguish written spaces from spaces that
// erase. Each row therefore records where its text ends, and the edits that turn the text of its
// cells back into the text that the program wrote. Overwriting a row invalidates both.
import type { Span } from "../types.ts";
import { BLANK, CELL, CODE_POINT, COMBINED, type Line, type RowEdit } from "./internals.ts";
import type { EmulatorState } from "./state.ts";
import {
  findTextEnd,
  findVisibleEnd,
  findWrapColumn,
  getPenStyle,
  readSpans,
  readText,
} from "./row.ts";

const [TAB, LF, CR] = [0x09, 0x0a, 0x0d];
/** Stands for a column of the indentation that a line feed without a carriage return leaves. */
export const INDENT = "\x0f";
/** The `writtenEnd` of an overwritten row. It is past every column, so no later text resets it. */
const OVERWRITTEN = 2 ** 30 - 1;
/** The total cost of the edits on one screen. An edit costs its length in UTF-16 code units. */
const MAX_SCREEN_EDIT_COST = 2 ** 24;
/** The minimum cost of an edit, which accounts for the memory of a concatenation. */
const MIN_EDIT_COST = 16;

/** Records that text was printed on `row` from column `start` up to `end`. */
export function recordPrint(row: Line, start: number, end: number): void {
  row.writtenEnd = start < (row.writtenEnd ?? 0) ? OVERWRITTEN : end;
}

/** Records an erase of `row` from column `start` on. `isPainted`: it left a background colour. */
export function recordErase(row: Line, start: number, isPainted: boolean): void {
  if (start < (row.writtenEnd ?? 0)) row.writtenEnd = OVERWRITTEN;
  row.isPainted = isPainted;
}

/** Resets a row whose cells have all been erased. */
export function resetRow(row: Line): void {
  row.writtenEnd = 0;
  row.edits = undefined;
  row.isPainted = false;
}

/** Records characters at the cursor that occupy no cell, such as a NUL. */
export function recordInvisible(state: EmulatorState, text: string): void {
  const { x, y, lines } = state.screen;
  addEdit(state, lines.get(y), x, x, text);
}

/** Copies a row with its written state. */
export function cloneRow(row: Line): Line {
  const { writtenEnd, isPainted } = row;
  const edits = row.edits?.map((edit) => ({ ...edit }));
  return Object.assign(row.clone(), { writtenEnd, edits, isPainted });
}

/** Installs the handlers of HT, CR, LF, VT and FF. With `convertEol`, LF implies CR. */
export function trackControls(state: EmulatorState, convertEol: boolean): void {
  const handlers = state.parser._executeHandlers;
  const { [TAB]: tab, [LF]: lineFeed } = handlers;
  /** The row and its `writtenEnd` at the first of `state.returnCount` carriage returns. */
  let returnRow: Line | undefined;
  let returnEnd = 0;

  handlers[TAB] = () => {
    const { x, y, lines } = state.screen;
    tab();
    addEdit(state, lines.get(y), x, state.screen.x, "\t");
  };

  handlers[CR] = () => {
    const { screen } = state;
    const row = screen.lines.get(screen.y);
    const end = row.writtenEnd ?? 0;
    if (screen.x === 0 && row === returnRow && end === returnEnd) state.returnCount++;
    else {
      state.returnCount = Math.min(state.returnCount, 0) + 1;
      returnRow = screen.x >= end ? row : undefined;
      returnEnd = end;
    }
    if (end === 0 && row.edits?.[0].text[0] === INDENT) row.edits = undefined;
    screen.x = 0;
  };

  for (const control of "\n\v\f") {
    handlers[control.charCodeAt(0)] = () => {
      const { screen, returnCount } = state;
      const row = screen.lines.get(screen.y);
      if (control !== "\n") recordInvisible(state, control);
      else if (returnCount > 1 && row === returnRow && (row.writtenEnd ?? 0) === returnEnd) {
        // The kernel adds one CR to each LF. Any other CR belongs to the text, as in a CRLF file.
        addEdit(
          state,
          row,
          returnEnd,
          returnEnd,
          "\r".repeat(Math.min(returnCount - 1, 2 ** 16)),
        );
      }
      state.returnCount = 0;
      if (convertEol && control === "\n" && !state.inAltScreen) screen.x = 0;
      lineFeed();
      if (screen.x === 0) return;
      const next = screen.lines.get(screen.y);
      if (next.writtenEnd || next.edits) return;
      addEdit(state, next, 0, screen.x, INDENT.repeat(screen.x));
      // The indentation counts only if text follows it.
      next.writtenEnd = 0;
    };
  }
}

/** Whether nothing has been written on `row`, and no line wraps into it. */
export function isEmptyRow(row: Line): boolean {
  return !row.writtenEnd && !row.edits && !row.isPainted && !row.isWrapped &&
    findTextEnd(row) === 0;
}

/** Whether the written state of `row` is invalid, so that only its cells can be read. */
export function isOverwritten(row: Line): boolean {
  const { writtenEnd = 0, edits } = row;
  if (writtenEnd === OVERWRITTEN) return true;
  // ECH and DCH erase cells without a record.
  return writtenEnd > 0 && !edits && row._data[(writtenEnd - 1) * CELL] === BLANK;
}

/** The column after the last output on `row`, trailing spaces included, or 0 if it is unknown. */
export function getWrittenEnd(row: Line): number {
  return isOverwritten(row) ? 0 : Math.min(row.writtenEnd ?? 0, row.length);
}

/** Options of {@linkcode readRow}. */
export interface RowOptions {
  /** With false, the text is one span without a style. */
  hasStyles: boolean;
  /** Ignores the written state: tabs become spaces, and trailing spaces are omitted. */
  asDisplayed: boolean;
}

/** The content of a row. */
export interface RowContent {
  /** The text. The `width` of an edited span is not updated. */
  spans: Span[];
  /** Blank cells after the text that display something, such as a background colour. */
  fill: Span[];
}

/** Reads `row` as it was written. `wrapColumn` is where it continues on the next row, or 0. */
export function readRow(row: Line, wrapColumn: number, options: RowOptions): RowContent {
  const { hasStyles, asDisplayed } = options;
  const writtenEnd = asDisplayed ? 0 : row.writtenEnd ?? 0;
  const end = wrapColumn || Math.max(findTextEnd(row), Math.min(writtenEnd, row.length));
  let spans = hasStyles && hasStyledCell(row, end)
    ? readSpans(row, end)
    : [{ text: readText(row, 0, end), width: end }];
  // After a resize, trailing spaces may extend past the row.
  const overflow = wrapColumn ? 0 : writtenEnd - end;
  if (overflow > 0) spans.push({ text: " ".repeat(overflow), width: overflow });
  if (row.edits) spans = applyEdits(spans, getValidEdits(row.edits, wrapColumn, options));
  const hasFill = hasStyles && !wrapColumn && (asDisplayed || row.isPainted);
  return { spans, fill: hasFill ? readSpans(row, Math.max(findVisibleEnd(row), end), end) : [] };
}

/** Moves the written state of one logical line from `oldRows` to its rewrapped `newRows`. */
export function moveWrittenState(oldRows: Line[], newRows: Line[]): void {
  const lastOldRow = oldRows.at(-1)!;
  newRows.at(-1)!.isPainted = lastOldRow.isPainted;
  if (oldRows.some(isOverwritten)) {
    for (const row of newRows) row.writtenEnd = OVERWRITTEN;
    return;
  }
  const edits: RowEdit[] = [];
  let length = 0;
  for (const [y, row] of oldRows.entries()) {
    for (const edit of row.edits ?? []) edits.push({ ...edit, index: length + edit.index });
    const end = findWrapColumn(row, oldRows[y + 1]) ||
      Math.max(row.writtenEnd ?? 0, findTextEnd(row));
    length += getTextIndex(row, end);
  }
  let start = 0;
  let editIndex = 0;
  for (const [y, row] of newRows.entries()) {
    const isLast = y === newRows.length - 1;
    const end = isLast ? findTextEnd(row) : findWrapColumn(row, newRows[y + 1]);
    const rowLength = getTextIndex(row, end);
    row.writtenEnd = isLast ? end + Math.max(length - start - rowLength, 0) : end;
    // Trailing spaces that extended past the old row have no cell, which would look like an erase.
    const lastCell = (row.writtenEnd - 1) * CELL;
    if (row._data[lastCell] === BLANK) row._data[lastCell] |= 0x20;
    const limit = isLast ? Infinity : start + rowLength;
    for (let edit; (edit = edits[editIndex])?.index < limit;) {
      const excess = edit.index + edit.length - limit;
      const length = edit.length - Math.max(excess, 0);
      (row.edits ??= []).push({ ...edit, index: edit.index - start, length });
      if (excess > 0) edits[editIndex] = { ...edit, index: limit, length: excess, text: "" };
      else editIndex++;
    }
    start += rowLength;
  }
}

/** Records that the cells of `row` from column `start` up to `end` stand for `text`. */
function addEdit(state: EmulatorState, row: Line, start: number, end: number, text: string): void {
  if (start < (row.writtenEnd ?? 0)) return;
  row.writtenEnd = end;
  if (!state.rowSink) return;
  const last = row.edits?.at(-1);
  const cost = (last?.totalCost ?? 0) + Math.max(text.length, MIN_EDIT_COST);
  const budget = MAX_SCREEN_EDIT_COST / state.rows;
  if (last && last.totalCost > budget) return;
  if (cost > budget) text = "\ufffd";
  const index = getTextIndex(row, start);
  if (last && end === start && text !== "\t" && last.index + last.length === index) {
    last.text += text;
    last.totalCost = cost;
    return;
  }
  const style = getPenStyle(state.handler._curAttrData);
  const length = end - start;
  (row.edits ??= []).push({ index, length, text, style, totalCost: cost + 4 * MIN_EDIT_COST });
}

/** The length in UTF-16 code units of the row's text before `column`, which may be past the row. */
function getTextIndex({ _data: cells, _combined: clusters, length }: Line, column: number): number {
  let index = Math.max(column - length, 0);
  for (let col = Math.min(column, length) - 1; col >= 0; col--) {
    const content = cells[col * CELL];
    if (content & COMBINED) index += clusters[col].length;
    else if (content !== 0) index += (content & CODE_POINT) > 0xffff ? 2 : 1;
  }
  return index;
}

function hasStyledCell({ _data: cells }: Line, end: number): boolean {
  for (let at = 0; at < end * CELL; at += CELL) if (cells[at + 1] || cells[at + 2]) return true;
  return false;
}

function getValidEdits(edits: RowEdit[], wrapColumn: number, options: RowOptions): RowEdit[] {
  if (!options.asDisplayed) {
    return options.hasStyles ? edits : edits.map((edit) => ({ ...edit, style: {} }));
  }
  // A tab at the right margin does not move the cursor, so the fields around it would merge.
  const tab = wrapColumn > 0 && edits.findLast(({ text, length }) => text[0] === "\t" && !length);
  return tab ? [{ ...tab, text: " ", style: {} }] : [];
}

/** Applies each edit whose range still holds only spaces. */
function applyEdits(spans: Span[], edits: RowEdit[]): Span[] {
  const text = spans.map((span) => span.text).join("");
  const result: Span[] = [];
  let spanIndex = 0;
  let spanStart = 0;
  let position = 0;
  const copyUntil = (end: number): void => {
    while (position < end) {
      const span = spans[spanIndex];
      const spanEnd = spanStart + span.text.length;
      const copyEnd = Math.min(spanEnd, end);
      if (position === spanStart && copyEnd === spanEnd) result.push(span);
      else if (position < copyEnd) result.push({ ...span, text: text.slice(position, copyEnd) });
      position = Math.max(position, copyEnd);
      if (position >= spanEnd) [spanIndex, spanStart] = [spanIndex + 1, spanEnd];
    }
  };
  for (const { index, length, text: replacement, style } of edits) {
    if (index < position || index > text.length) continue;
    if (text.slice(index, index + length) !== " ".repeat(length)) continue;
    copyUntil(index);
    result.push({ ...style, text: replacement, width: length });
    position += length;
  }
  copyUntil(text.length);
  return result;
}

// Reads a row of cells as text or as spans. Outside this directory a row is opaque.
import { formatRgb } from "../screen/palette.ts";
import { UNDERLINE_STYLES } from "../screen/sgr.ts";
import type { Color, Span, Style } from "../types.ts";
import {
  BG_FLAGS,
  BLANK,
  CELL,
  CODE_POINT,
  COLOR,
  COLOR_MODE,
  COMBINED,
  EXTENDED,
  type Extension,
  FG_FLAGS,
  getExtension,
  type Line,
  type Pen,
  RGB,
  WIDTH_SHIFT,
} from "./internals.ts";

/** A row of the grid. It is reused, so read it before the emulator receives more output. */
export type Row = Line;

const SPACE = BLANK | 0x20;
const FG_VISIBLE_ON_BLANK = FG_FLAGS.inverse | FG_FLAGS.underline | FG_FLAGS.strikethrough;
const BG_VISIBLE_ON_BLANK = COLOR_MODE | BG_FLAGS.overline;
const BG_VISIBLE = COLOR | BG_FLAGS.italic | BG_FLAGS.dim | BG_FLAGS.overline | EXTENDED;
const FG_ENTRIES = Object.entries(FG_FLAGS) as [keyof typeof FG_FLAGS, number][];
const BG_ENTRIES = Object.entries(BG_FLAGS) as [keyof typeof BG_FLAGS, number][];

/** Returns the text of the columns from `start` up to `end`. An erased cell is a space. */
export function readText(line: Row, start: number, end: number): string {
  const cells = line._data;
  const units = new Array<number>(Math.max(end - start, 0));
  let length = 0;
  for (let col = start; col < end; col++) {
    const content = cells[col * CELL];
    const code = content & CODE_POINT;
    if (content & COMBINED) {
      const text = line._combined[col];
      for (let index = 0; index < text.length; index++) units[length++] = text.charCodeAt(index);
    } else if (code > 0xffff) {
      units[length++] = 0xd7c0 + (code >> 10);
      units[length++] = 0xdc00 | code & 0x3ff;
    } else if (content !== 0) units[length++] = code || 0x20;
  }
  if (length < units.length) units.length = length;
  return String.fromCharCode.apply(null, units);
}

/** Returns the columns from `from` up to `end` as runs of one style. */
export function readSpans(line: Row, end: number, from = 0): Span[] {
  const cells = line._data;
  const text = readText(line, from, end);
  const spans: Span[] = [];
  for (let start = from, col = from, at = 0; start < end; start = col) {
    const fg = getVisibleFg(cells, start);
    const bg = getVisibleBg(cells, start);
    const extension = getCellExtension(line, start);
    const textStart = at;
    do {
      const content = cells[col * CELL];
      if (content & COMBINED) at += line._combined[col].length;
      else if (content !== 0) at += (content & CODE_POINT) > 0xffff ? 2 : 1;
    } while (
      ++col < end &&
      (cells[col * CELL] === 0 ||
        getVisibleFg(cells, col) === fg && getVisibleBg(cells, col) === bg &&
          (!extension || isSameExtension(extension, line._extendedAttrs[col])))
    );
    spans.push(
      addStyle<Span>({ text: text.slice(textStart, at), width: col - start }, fg, bg, extension),
    );
  }
  return spans;
}

/** Returns a string that is equal for two rows if and only if their cells have the same styles. */
export function getStyleKey(line: Row): string {
  const cells = line._data;
  let key = "";
  let lastExtension: Extension | undefined;
  for (let col = 0, end = findVisibleEnd(line), lastFg = 0, lastBg = 0; col <= end; col++) {
    if (col < end && cells[col * CELL] === 0) continue;
    const fg = col < end ? getVisibleFg(cells, col) : 0;
    const bg = col < end ? getVisibleBg(cells, col) : 0;
    if (fg !== lastFg || bg !== lastBg) key += `${col},${lastFg = fg},${lastBg = bg};`;
    const extension = bg & EXTENDED ? line._extendedAttrs[col] : undefined;
    if (!isSameExtension(extension, lastExtension)) {
      key += `${col},${extension?.underline},${extension?.link}\n`;
    }
    lastExtension = extension;
  }
  return key;
}

/** Returns the column after the last non-space character before column `limit`. */
export function findTextEnd(line: Row, limit = line.length): number {
  const cells = line._data;
  let at = (Math.min(limit, line.length) - 1) * CELL;
  while (at >= 0 && (cells[at] === BLANK || cells[at] === SPACE)) at -= CELL;
  return at / CELL + 1 | 0;
}

/** Returns the column after the last visible cell, which may have only a background. */
export function findVisibleEnd(line: Row): number {
  const cells = line._data;
  let at = cells.length - CELL;
  while (
    at >= 0 && (cells[at] === BLANK || cells[at] === SPACE) &&
    !(cells[at + 1] & FG_VISIBLE_ON_BLANK) && !(cells[at + 2] & BG_VISIBLE_ON_BLANK)
  ) at -= CELL;
  return at / CELL + 1 | 0;
}

/**
 * Returns the column at which `line` wraps into `next`, or 0 if it does not wrap. It is one less
 * than the width if a wide character did not fit. A row whose end has been erased does not wrap.
 */
export function findWrapColumn(line: Row, next: Row | undefined): number {
  if (!next?.isWrapped) return 0;
  const cells = line._data;
  if (cells[cells.length - CELL] !== BLANK) return line.length;
  const isPadded = next._data[0] >> WIDTH_SHIFT === 2 && cells[cells.length - 2 * CELL] !== BLANK;
  return isPadded ? line.length - 1 : 0;
}

/** Returns the number of rows up to the end of the last line that displays anything. */
export function countUsedRows(rows: Row[]): number {
  let count = rows.findLastIndex((row) => findVisibleEnd(row) > 0) + 1;
  while (count > 0 && findWrapColumn(rows[count - 1], rows[count])) count++;
  return count;
}

/** Returns the column of the cell that contains the UTF-16 unit `index` of the row's text. */
export function findColumn(line: Row, index: number): number {
  let col = 0;
  while (col < line.length - 1 && (index -= readText(line, col, col + 1).length) >= 0) col++;
  return col;
}

/** Whether the cursor entered this row by a soft wrap. See also `findWrapColumn`. */
export const isWrapped = (line: Row): boolean => line.isWrapped;

/** Returns the column at which the character that covers `col` starts. */
export function findCharacterStart(line: Row, col: number): number {
  return col > 0 && line._data[col * CELL] === 0 ? col - 1 : col;
}

/** Returns the column after the character that covers `col`. */
export function findCharacterEnd(line: Row, col: number): number {
  return line._data[(col + 1) * CELL] === 0 ? col + 2 : col + 1;
}

/** Returns the character that covers `col`. */
export function readCell(line: Row, col: number): Span {
  return readSpans(line, findCharacterEnd(line, col), findCharacterStart(line, col))[0];
}

/** Returns the style of the text that `pen` writes. */
export const getPenStyle = (pen: Pen): Style => addStyle({}, pen.fg, pen.bg, getExtension(pen));

/** Whether two pens write the same style. */
export function isSamePen(a: Pen, b: Pen): boolean {
  return a.fg === b.fg && a.bg === b.bg && isSameExtension(getExtension(a), getExtension(b));
}

function isSameExtension(a: Extension | undefined, b: Extension | undefined): boolean {
  return a === b || a?.link === b?.link && a?.underline === b?.underline;
}

function getCellExtension(line: Row, col: number): Extension | undefined {
  return line._data[col * CELL + 2] & EXTENDED ? line._extendedAttrs[col] : undefined;
}

const getVisibleFg = (cells: Uint32Array, col: number): number => cells[col * CELL + 1] | 0;

const getVisibleBg = (cells: Uint32Array, col: number): number =>
  cells[col * CELL + 2] & BG_VISIBLE;

function addStyle<T extends Style>(
  style: T,
  fg: number,
  bg: number,
  extension: Extension | undefined,
): T {
  if (fg & COLOR_MODE) style.fg = decodeColor(fg);
  if (bg & COLOR_MODE) style.bg = decodeColor(bg);
  if (fg & ~COLOR) { for (const [name, flag] of FG_ENTRIES) if (fg & flag) style[name] = true; }
  if (bg & ~COLOR) { for (const [name, flag] of BG_ENTRIES) if (bg & flag) style[name] = true; }
  if (extension?.underline) style.underlineStyle = UNDERLINE_STYLES[extension.underline];
  if (extension?.link) style.link = extension.link;
  return style;
}

function decodeColor(word: number): Color {
  return (word & COLOR_MODE) === RGB ? formatRgb(word & 0xffffff) : word & 0xff;
}

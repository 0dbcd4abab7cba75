import { checkOptions } from "../base/checks.ts";
import { textWidth } from "../terminal/transcript/line_text.ts";
import type { Position, Span } from "../terminal/types.ts";

/** Highlighted text on a screen. */
export interface Highlight {
  /** The 1-based row number, as in a diff. */
  row: number;
  /** The text, without box-drawing characters and with whitespace collapsed. */
  text: string;
  /** The 0-based position of the first cell, which can be passed to `click`. */
  position: Position;
}

/** Options of {@linkcode highlighted}. */
export interface HighlightedOptions {
  /** The terminal's `modes.cursorVisible`. Distinguishes a menu from a plain listing. */
  cursorVisible?: boolean;
}

const MAX_HIGHLIGHTS = 20;

/**
 * Finds highlighted text, such as the selected menu item or the focused button. A highlight is
 * inverse video or a distinct background or, in a list, a pointer or a distinct colour.
 *
 * @example
 * ```ts
 * import { highlighted, LiveTerminal } from "@livepty/livepty/terminal";
 *
 * const terminal = new LiveTerminal();
 * terminal.feed("  Apple\r\n❯ Banana");
 * console.log(highlighted(terminal.styledSnapshot())[0].position); // { row: 1, col: 0 }
 * ```
 *
 * @param rows The result of `terminal.styledSnapshot()`.
 * @param options The cursor's visibility, if known.
 * @returns The first 20 highlights, from the top.
 * @throws {TypeError} If an option is unknown.
 */
export function highlighted(
  rows: readonly (readonly Span[])[],
  options: HighlightedOptions = {},
): Highlight[] {
  checkOptions(options, ["cursorVisible"]);
  const found: Highlight[] = [];
  for (const highlight of findBackgroundHighlights(rows)) {
    if (found.push(highlight) === MAX_HIGHLIGHTS) break;
  }
  const highlightedRows = new Set(found.map(({ row }) => row));
  for (const highlight of findMenuHighlights(rows, options.cursorVisible)) {
    if (!highlightedRows.has(highlight.row)) found.push(highlight);
  }
  return found.sort((a, b) => a.row - b.row).slice(0, MAX_HIGHLIGHTS);
}

function createHighlight(position: Position, text: string): Highlight {
  return { row: position.row + 1, text, position };
}

/** Removes box-drawing and block characters, and collapses whitespace. */
function stripBorders(text: string): string {
  return text.replace(/[\s\u2500-\u259f]+/g, " ").trim();
}

/** Adjacent cells of a row that have the same background colour. */
interface BackgroundRun {
  /** The background colour, or `""` for the default background. */
  color: string;
  inverse: boolean;
  start: number;
  end: number;
  text: string;
}

/** For each row, the run at each column. */
type BackgroundGrid = BackgroundRun[][];

/** A background that spans this many additional rows is a panel, not a highlight. */
const PANEL_ROWS = 3;
/** This many runs of one colour in a row are a key legend or unselected tabs. */
const LEGEND_RUNS = 4;

/** Finds text in inverse video, or on a background that differs from its surroundings. */
function* findBackgroundHighlights(rows: readonly (readonly Span[])[]): Generator<Highlight> {
  if (!rows.some((spans) => spans.some((span) => span.inverse || span.bg !== undefined))) return;
  const grid = rows.map(getRunsByColumn);
  for (let row = 0; row < grid.length; row++) {
    const candidates = [...new Set(grid[row])].filter((run) =>
      run.color && getRunLabel(run, grid[row]) && !isPanel(run, grid, row) &&
      !isUnselectedItem(run, grid, row)
    );
    const sameColor = Map.groupBy(candidates, (run) => run.color);
    for (const [index, run] of candidates.entries()) {
      if (sameColor.get(run.color)!.length >= LEGEND_RUNS) continue;
      if (isBarAround(run, candidates[index - 1]) || isBarAround(run, candidates[index + 1])) {
        continue;
      }
      const col = run.start + Math.max(run.text.search(/[^\s\u2500-\u259f]/), 0);
      yield createHighlight({ row, col }, getRunLabel(run, grid[row]));
    }
  }
}

function getRunsByColumn(spans: readonly Span[]): BackgroundRun[] {
  const cells: BackgroundRun[] = [];
  for (const { fg, bg, inverse = false, text, width } of spans) {
    const color = String(inverse ? fg ?? "foreground" : bg ?? "");
    let run = cells.at(-1);
    if (run?.color !== color) run = { color, inverse, start: cells.length, end: 0, text: "" };
    run.text += text;
    run.end = cells.length + width;
    while (cells.length < run.end) cells.push(run);
  }
  return cells;
}

function getRunLabel({ start, end, text }: BackgroundRun, cells: BackgroundRun[]): string {
  const before = cells[start - 1]?.text.at(-1) ?? "";
  const after = cells[end]?.text ?? "";
  // A checklist marks only the inside of the box, which may be blank.
  const isBox = end - start === 1 && /^(\[\]|\(\))$/.test(before + after[0]);
  return stripBorders(isBox ? before + text + after : text);
}

/** Inverse video is never a panel. One highlighted row may interrupt a panel. */
function isPanel(
  { color, inverse, start, end }: BackgroundRun,
  grid: BackgroundGrid,
  row: number,
): boolean {
  if (inverse) return false;
  let rows = 0;
  for (const step of [-1, 1]) {
    for (
      let otherRow = row + step, gap = 0;
      grid[otherRow] && gap < 2 && rows < PANEL_ROWS;
      otherRow += step
    ) {
      let same = 0;
      for (let col = start; col < end; col++) if (grid[otherRow][col]?.color === color) same++;
      gap = same * 2 > end - start ? 0 : gap + 1;
      if (gap === 0) rows++;
    }
  }
  return rows >= PANEL_ROWS;
}

/** In a short pop-up menu every item has a background, and only the selected one differs. */
function isUnselectedItem(
  { color, start, end }: BackgroundRun,
  grid: BackgroundGrid,
  row: number,
): boolean {
  const others: string[] = [];
  for (const step of [-1, 1]) {
    for (let distance = 1; distance <= PANEL_ROWS; distance++) {
      const item = grid[row + step * distance]?.[start];
      if (!item?.color || item.start !== start || item.end !== end) break;
      others.push(item.color);
    }
  }
  return others.length > 1 && others.filter((other) => other !== color).length === 1;
}

/** Whether `bar` adjoins a shorter run, as a table header does its sort column. */
function isBarAround(bar: BackgroundRun, neighbor: BackgroundRun | undefined): boolean {
  return neighbor !== undefined && (neighbor.start === bar.end || neighbor.end === bar.start) &&
    neighbor.end - neighbor.start < bar.end - bar.start;
}

/** A row parsed as a border, a pointer, a checkbox or radio button, and a label. */
interface MenuItem {
  row: number;
  pointer: string;
  box: string;
  /** The column of the pointer or box, or of the label if there is neither. */
  col: number;
  labelCol: number;
  /** The whole row. */
  text: string;
  /** The styles of the label, and of any hint after it. */
  spans: Span[];
}

const NON_BORDER = /[^ \u2500-\u259f]/;
const MENU_ITEM =
  /^([ \u2500-\u259f]*)(?:([❯›>▶▸►→➜➤»]) *)?(?:([●○◉◯◼◻■□]|\[[ x*+•]\]|\([ *•]\)) *)?(?=[^ \u2500-\u259f])/u;

/**
 * Finds the selected item of each menu that draws no background. Menus hide the cursor, so while it
 * is visible, repeated pointers count as prompts and a distinct colour as part of a listing.
 */
function* findMenuHighlights(
  rows: readonly (readonly Span[])[],
  cursorVisible: boolean | undefined,
): Generator<Highlight> {
  const texts = rows.map((spans) => spans.map((span) => span.text).join(""));
  const items = rows.map((spans, row) => parseItem(spans, texts[row], row));
  const isPrompt = ({ row, col, pointer }: MenuItem): boolean =>
    cursorVisible !== false && texts.some((text, other) => other !== row && text[col] === pointer);

  for (const list of groupLists(items)) {
    const mayBeMenu = cursorVisible === undefined ? list[0].labelCol > 0 : !cursorVisible;
    const selected = getOnlyElement(list.filter((item) => item.pointer && !isPrompt(item))) ??
      findSelectedButton(list) ??
      (mayBeMenu || list.every((item) => item.box) ? findDistinctItem(list) : undefined);
    if (selected) {
      yield createHighlight({ row: selected.row, col: selected.col }, stripBorders(selected.text));
    }
  }
  for (const item of items) if (item?.box) yield* findSelectedInRow(item);
}

/** Finds the selected radio button in a row such as `● Yes / ○ No`. */
function* findSelectedInRow({ text, row }: MenuItem): Generator<Highlight> {
  const buttons = [...text.matchAll(/[●○] [^●○]*/g)];
  const selected = getOnlyElement(buttons.filter(([button]) => button.startsWith("●")));
  if (!selected || buttons.length < 2) return;
  const position = { row, col: textWidth(text.slice(0, selected.index)) };
  yield createHighlight(position, stripBorders(selected[0]).replace(/ \/$/, ""));
}

function parseItem(spans: readonly Span[], text: string, row: number): MenuItem | undefined {
  const [prefix, border, pointer = "", box = ""] = MENU_ITEM.exec(text) ?? [];
  if (prefix === undefined) return;
  let end = 0;
  return {
    row,
    pointer,
    box,
    col: border.length,
    labelCol: prefix.length,
    text,
    spans: spans.filter((span) =>
      (end += span.text.length) > prefix.length && NON_BORDER.test(span.text)
    ),
  };
}

/** Groups consecutive rows whose labels start in the same column. A list has at least two. */
function groupLists(items: (MenuItem | undefined)[]): MenuItem[][] {
  const runs: MenuItem[][] = [];
  for (const [row, item] of items.entries()) {
    if (!item) continue;
    if (items[row - 1]?.labelCol === item.labelCol) runs.at(-1)!.push(item);
    else runs.push([item]);
  }
  return runs.filter((run) => run.length > 1);
}

function findSelectedButton(list: MenuItem[]): MenuItem | undefined {
  if (list.some((item) => item.box === "○")) {
    return getOnlyElement(list.filter((item) => item.box === "●"));
  }
}

/** Finds the only item that is not dim, or else the only one with a unique colour. */
function findDistinctItem(list: MenuItem[]): MenuItem | undefined {
  // A question or a line of help may be aligned with the items.
  const items = list.filter((item, index) => index > 0 || !/[:?]$/.test(stripBorders(item.text)));
  // A program that paints backgrounds uses one for the selected item.
  const isPlain = ({ spans }: MenuItem): boolean => spans.length <= 2 && spans[0].bg === undefined;
  if (items.length < 2 || !items.every(isPlain)) return;
  const bright = items.filter(({ spans }) => !spans[0].dim);
  if (bright.length === 1) return items.length > 2 || bright[0].box ? bright[0] : undefined;
  const byColor = [...Map.groupBy(bright, ({ spans }) => spans[0].fg)];
  if (byColor.length !== 2) return;
  return getOnlyElement(
    byColor.filter(([fg, sameColor]) => fg !== undefined && sameColor.length === 1),
  )?.[1][0];
}

/** Returns the element of a one-element array, or `undefined`. */
function getOnlyElement<T>(items: T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

import type { LiveTerminal } from "../terminal/live_terminal.ts";
import { toPattern } from "../terminal/screen/find.ts";
import type { Region, Style } from "../terminal/types.ts";
import type { ScreenOptions } from "./types.ts";

/** The version in the header of a golden file. */
export const FORMAT_VERSION = 1;

/** The attributes of format 1, sorted. Adding one would make stored files stop matching. */
// deno-fmt-ignore
const STYLE_KEYS: (keyof Style)[] = [
  "bg", "blink", "bold", "dim", "fg", "inverse", "invisible", "italic", "overline", "strikethrough",
  "underline",
];

const MAX_OPTIONAL_WRAPS = 5;
const MASK = "<masked>";
const BOX_DRAWING = /[\u2500-\u257f]/;

/** A line's text, and the name of the style of each of its UTF-16 units. */
interface GoldenLine {
  text: string;
  styles: string[];
  isMasked?: boolean;
}

/**
 * Returns the lines of the golden file for the current screen.
 *
 * @param splitRows Rows that start a line even if they are wrapped.
 */
export function formatGoldenScreen(
  terminal: LiveTerminal,
  options: ScreenOptions,
  splitRows: number[] = [],
): string[] {
  const { region = {}, styles = false, mask = [] } = options;
  const patterns = mask.map((what) => toPattern(what) as RegExp);
  const lines = readLogicalLines(terminal, region, styles, splitRows).flatMap((rows) =>
    applyMasks(rows, patterns)
  );
  const texts = lines.map((line, index) =>
    addStyleMarkers(normalizeLayout(line, lines, index)).trimEnd()
  );
  const { rows, cols } = terminal.size;
  const header = `# livepty screen, format ${FORMAT_VERSION}, ${rows} rows of ${cols}`;
  return [
    header,
    ...texts.slice(0, texts.findLastIndex(Boolean) + 1).map((t) => `| ${t}`.trimEnd()),
  ];
}

/** Returns whether the golden file `expected` describes the current screen. */
export function matchesGoldenScreen(
  terminal: LiveTerminal,
  options: ScreenOptions,
  expected: string,
): boolean {
  // In format 1, a wide character that wraps after a blank cell may also start a line. Few screens
  // have one, so each combination of the first ones is tried.
  const rows = terminal.rows();
  const optionalWraps = [...rows.keys()].filter((row) =>
    row > 0 && rows[row].wrapped && rows[row - 1].text.endsWith(" ") &&
    terminal.cell({ row, col: 0 }).width === 2
  );
  const combinations: number[][] = [[]];
  for (const row of optionalWraps.slice(0, MAX_OPTIONAL_WRAPS)) {
    combinations.push(...combinations.map((splitRows) => [...splitRows, row]));
  }
  if (optionalWraps.length > MAX_OPTIONAL_WRAPS) combinations.push(optionalWraps);
  return combinations.some((splitRows) =>
    formatGoldenScreen(terminal, options, splitRows).join("\n") === expected
  );
}

/** Returns the region's rows, grouped by logical line. */
function readLogicalLines(
  terminal: LiveTerminal,
  region: Region,
  withStyles: boolean,
  splitRows: number[],
): GoldenLine[][] {
  const { row: top = 0, col: left = 0, rows = Infinity, cols = Infinity } = region;
  const [wraps, styled] = [terminal.rows(), terminal.styledSnapshot()];
  for (const row of splitRows) wraps[row].wrapped = false;
  const isFullWidth = left === 0 && cols >= terminal.size.cols;
  const groups: GoldenLine[][] = [];
  for (let row = top; row < Math.min(top + rows, wraps.length); row++) {
    const continues = isFullWidth && wraps[row + 1]?.wrapped;
    const usedWidth = styled[row].reduce((sum, { width }) => sum + width, 0);
    const line: GoldenLine = { text: "", styles: [] };
    for (let col = 0; col < Math.min(left + cols, usedWidth);) {
      const cell = terminal.cell({ row, col });
      // A wide character belongs to the region that has its left half.
      if (col >= left) appendText(line, cell.text, withStyles ? getStyleName(cell) : "");
      col += cell.width || 1;
    }
    if (continues) appendText(line, wraps[row].text.slice(line.text.length), "");
    if (isFullWidth && wraps[row].wrapped && row > top) groups.at(-1)!.push(line);
    else groups.push([line]);
  }
  return groups;
}

/**
 * Joins rows that contain a match into one line, since the match's length decides where they wrap.
 */
function applyMasks(rows: GoldenLine[], patterns: RegExp[]): GoldenLine[] {
  if (patterns.length === 0) return rows;
  const whole = {
    text: rows.map(({ text }) => text).join(""),
    styles: rows.flatMap((r) => r.styles),
  };
  // NUL is a placeholder, so that a later pattern cannot match inside `<masked>`.
  const line = patterns.reduce((line, pattern) => replaceInLine(line, pattern, () => "\0"), whole);
  return line.text === whole.text ? rows : [{ ...line, isMasked: true }];
}

/** Normalizes the padding and the borders, which a program may have sized to fit masked text. */
function normalizeLayout(line: GoldenLine, lines: GoldenLine[], index: number): GoldenLine {
  if (!line.isMasked && !isInBoxWithMask(lines, index)) return line;
  line = replaceInLine(line, /([─━═])\1*/g, ([, rule]) => rule!.repeat(3));
  line = replaceInLine(line, /(?<=[^ ]) *([│┃║|])/g, ([, side]) => ` ${side}`);
  if (!line.isMasked) return line;
  line = replaceInLine(line, /([-.=_·])\1{2,}/g, ([, filler]) => filler!.repeat(3));
  line = replaceInLine(line, /\0/g, () => ` ${MASK} `);
  line = replaceInLine(line, / +/g, () => " ");
  return replaceInLine(line, /^ | $/g, () => "");
}

function isInBoxWithMask(lines: GoldenLine[], index: number): boolean {
  return [-1, 1].some((step) => {
    let other = index;
    while (BOX_DRAWING.test(lines[other]?.text ?? "") && !lines[other].isMasked) other += step;
    return other !== index && lines[other]?.isMasked && BOX_DRAWING.test(lines[other].text);
  });
}

/** Replaces each match that is not empty. The new text takes the style of the match's last unit. */
function replaceInLine(
  line: GoldenLine,
  pattern: RegExp,
  getReplacement: (match: (string | undefined)[]) => string,
): GoldenLine {
  const result: GoldenLine = { ...line, text: "", styles: [] };
  const copy = (from: number, to?: number) => {
    result.text += line.text.slice(from, to);
    for (const style of line.styles.slice(from, to)) result.styles.push(style);
  };
  let copiedLength = 0;
  for (const match of line.text.matchAll(pattern)) {
    if (!match[0]) continue;
    copy(copiedLength, match.index);
    copiedLength = match.index + match[0].length;
    // Inserted spaces have no style, so that they do not depend on where the padding was.
    for (const unit of getReplacement(match)) {
      appendText(result, unit, unit === " " ? "" : line.styles[copiedLength - 1]);
    }
  }
  copy(copiedLength);
  return result;
}

function appendText(line: GoldenLine, text: string, style: string): void {
  line.text += text;
  for (let count = 0; count < text.length; count++) line.styles.push(style);
}

/** Returns a name such as `bold fg=2`. */
function getStyleName(style: Style): string {
  return STYLE_KEYS.filter((key) => style[key] !== undefined)
    .map((key) => style[key] === true ? key : `${key}=${style[key]}`).join(" ");
}

/** Returns the text, with each styled run between `«style»` and `«/»`. */
function addStyleMarkers({ text, styles }: GoldenLine): string {
  let marked = "";
  for (let start = 0, end = 1; start < text.length; end++) {
    if (styles[end] === styles[start]) continue;
    const run = text.slice(start, end);
    marked += styles[start] ? `«${styles[start]}»${run}«/»` : run;
    start = end;
  }
  return marked;
}

import { checkInteger, checkOptions, createValueError } from "../../base/checks.ts";
import type {
  FindOptions,
  Pattern,
  Position,
  Region,
  ScreenMatch,
  Span,
  Style,
  StyleFilter,
} from "../types.ts";
import { UNDERLINE_STYLES } from "./sgr.ts";
import type { Emulator } from "../xterm/emulator.ts";
import {
  findCharacterEnd,
  findCharacterStart,
  findTextEnd,
  findWrapColumn,
  readSpans,
  readText,
  type Row,
} from "../xterm/row.ts";

// deno-fmt-ignore
const STYLES: (keyof Style)[] = [
  "fg", "bg", "bold", "dim", "italic", "underline", "blink", "inverse", "invisible",
  "strikethrough", "overline", "underlineStyle", "link",
];

/** The names of palette indexes 0 to 15, in lower case. */
const COLOR_NAMES = ["", "bright"].flatMap((prefix) =>
  ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"].map((name) =>
    prefix + name
  )
);

const COLOR_VALUES =
  'a palette index from 0 to 255, "#rrggbb", a name such as "brightRed", or false';

/** For each style that is not a boolean: a test of its value, and the valid values as text. */
const STYLE_VALUE_CHECKS: Record<string, [(value: unknown) => boolean, string]> = {
  fg: [isValidColor, COLOR_VALUES],
  bg: [isValidColor, COLOR_VALUES],
  link: [(value) => typeof value === "string" && value !== "", "a URL or false"],
  underlineStyle: [
    (value) => UNDERLINE_STYLES.some((name) => name === value),
    '"double", "curly", "dotted", "dashed" or false',
  ],
};

/** The searched columns of one row, and the offset of their text in the search text. */
interface RowRange {
  row: number;
  line: Row;
  start: number;
  end: number;
  offset: number;
}

/** Returns the non-empty matches on the active screen. */
export function find(
  emulator: Emulator,
  what: string | Pattern,
  options: FindOptions,
): ScreenMatch[] {
  checkFind(what, options);
  const { text, ranges } = buildSearchText(emulator, options.region ?? {});
  const locate = createLocator(ranges);
  const matches: ScreenMatch[] = [];
  const pattern = toPattern(what)!;
  for (let from = 0, match; from < text.length;) {
    pattern.lastIndex = from;
    if (!(match = pattern.exec(text))) break;
    const [matched = "", ...groups] = match;
    from = match.index + (matched.length || (text.codePointAt(match.index)! > 0xffff ? 2 : 1));
    if (matched === "") continue;
    const [position, end] = [locate(match.index), locate(from - 1)];
    const spans = ranges.slice(position.row - ranges[0].row, end.row - ranges[0].row + 1).flatMap((
      { row, line, ...range },
    ) =>
      readSpans(
        line,
        row === end.row ? Math.min(findCharacterEnd(line, end.col), range.end) : range.end,
        row === position.row ? position.col : range.start,
      )
    );
    if (options.style && !spansHaveStyle(spans, options.style)) continue;
    matches.push({ text: matched, groups, position, end, spans });
  }
  return matches;
}

/** Throws if `what` or `options` is invalid for `find`. */
export function checkFind(what: string | Pattern, options: FindOptions): void {
  if (!toPattern(what)) throw createValueError("what", "a non-empty string or a RegExp", what);
  checkOptions(options, ["region", "style"]);
  const { region = {}, style = {} } = options;
  checkOptions(region, ["row", "col", "rows", "cols"]);
  for (const [name, value = 0] of Object.entries(region)) checkInteger(`region.${name}`, value, 0);
  checkOptions(style, STYLES, { color: 'Use "fg".', background: 'Use "bg".' });
  // A value that no cell can have would let a negative assertion pass.
  for (const [name, value = false] of Object.entries(style)) {
    const [isValid, expected] = STYLE_VALUE_CHECKS[name] ??
      [(value) => value === true, "a boolean"];
    if (value !== false && !isValid(value)) {
      throw createValueError(`style.${name}`, expected, value);
    }
  }
}

function isValidColor(value: unknown): boolean {
  if (typeof value === "string") {
    return /^#[0-9a-f]{6}$/i.test(value) || normalizeColor(value) !== value.toLowerCase();
  }
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= 255;
}

/** Converts a colour name to its palette index, and `#RRGGBB` to lower case. */
function normalizeColor(color: string): number | string {
  const index = COLOR_NAMES.indexOf(color.toLowerCase().replace(/[ _-]/, ""));
  return index < 0 ? color.toLowerCase() : index;
}

/** Converts `what` to a global, multiline pattern. Returns `undefined` if it is invalid. */
export function toPattern(what: string | Pattern): Pattern | undefined {
  if (what instanceof RegExp) return new RegExp(what, `${what.flags.replace(/[gmy]/g, "")}gm`);
  if (typeof what !== "string") return typeof what?.exec === "function" ? what : undefined;
  return what ? new RegExp(RegExp.escape(what.replaceAll("\r\n", "\n")), "g") : undefined;
}

/** Whether `style` matches every field of `filter`. */
function hasStyle(style: Style, filter: StyleFilter): boolean {
  return STYLES.every((name) => {
    const expected = filter[name];
    if (expected === undefined) return true;
    const isColor = typeof expected === "string" && (name === "fg" || name === "bg");
    return (style[name] ?? false) === (isColor ? normalizeColor(expected) : expected);
  });
}

/** Whether all spans match `filter`. Blank spans count only if all are blank. */
export function spansHaveStyle(spans: Span[], filter: StyleFilter): boolean {
  const nonBlank = spans.filter(({ text }) => text.trim() !== "");
  return (nonBlank.length > 0 ? nonBlank : spans).every((span) => hasStyle(span, filter));
}

/** Joins the region's rows, with a line break after each that does not wrap into the next. */
function buildSearchText(emulator: Emulator, region: Region): { text: string; ranges: RowRange[] } {
  const { row: top = 0, col: left = 0, rows = Infinity, cols = Infinity } = region;
  const lines = emulator.getRows().slice(top, top + rows);
  const isFullWidth = left === 0 && cols >= emulator.size.cols;
  let text = "";
  const ranges = lines.map((line, y) => {
    const wrapColumn = isFullWidth ? findWrapColumn(line, lines[y + 1]) : 0;
    // A wide character belongs to the region that contains its left half.
    const start = findCharacterStart(line, left) < left ? left + 1 : left;
    const end = wrapColumn || Math.max(findTextEnd(line, left + cols), start);
    const offset = text.length;
    text += readText(line, start, end) + (wrapColumn ? "" : "\n");
    return { row: top + y, line, start, end, offset };
  });
  return { text: text.replace(/(?<!\n)\n+$/, ""), ranges };
}

/** Returns a function from an offset in the search text to its cell. Offsets must not decrease. */
function createLocator(ranges: RowRange[]): (offset: number) => Position {
  let [index, col, cellOffset] = [0, ranges[0]?.start, 0];
  return (offset) => {
    while (ranges[index + 1]?.offset <= offset) {
      ({ start: col, offset: cellOffset } = ranges[++index]);
    }
    const { row, line, end } = ranges[index];
    for (; col < end; col++) {
      const { length } = readText(line, col, col + 1);
      if (cellOffset + length > offset) break;
      cellOffset += length;
    }
    return { row, col: Math.min(col, line.length - 1) };
  };
}

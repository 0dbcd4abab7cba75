// What two screens show besides changed text: scrolling, style changes and hyperlinks.
import { hasQuirk } from "../../base/quirks.ts";
import type { Color, Span } from "../../terminal/types.ts";
import type { Annotations, Diff } from "../replies.ts";
import type { NamedSession } from "../sessions/named_session.ts";
import { truncateText } from "../reply_text.ts";
import { hasSameSize, type ScreenSnapshot } from "../sessions/screen_log.ts";

/** A screen with its styles. */
interface StyledScreen {
  screen?: ScreenSnapshot;
  spans: Span[][];
  highlighted: Diff["highlighted"];
}

type StyledText = Required<Annotations>["styles"][number];

/** The minimum number of rows that must move together to count as a scroll. */
const MIN_SCROLLED_ROWS = 3;
/** Fewer changed rows than this can be an edited line and a clock. */
const MIN_REDRAWN_ROWS = 3;
const MAX_STYLE_CHANGES = 12;
const MAX_LINKS = 20;
const MAX_SPAN_CHARS = 80;
const MAX_URL_CHARS = 500;
const COLOR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/**
 * Returns the upward scroll, in rows, that best explains `after`, or 0 if there is none.
 *
 * @param minDistance With 1, rows that stayed in place, such as a footer, cannot outvote a scroll.
 */
export function findScrollDistance(before: string[], after: string[], minDistance = 0): number {
  const rowsByText = Map.groupBy(before.keys(), (row) => before[row]);
  const matchCounts = before.map(() => 0);
  for (const [row, text] of after.entries()) {
    for (const oldRow of text && rowsByText.get(text) || []) {
      if (oldRow >= row + minDistance) matchCounts[oldRow - row]++;
    }
  }
  return Math.max(0, matchCounts.indexOf(Math.max(MIN_SCROLLED_ROWS, ...matchCounts)));
}

/**
 * Whether lines may have passed through a pane of a full-screen program without being in either
 * screen. The alternate screen has no history, and the program may never draw those lines.
 */
export function mayHaveScrolled(
  before: ScreenSnapshot | undefined,
  after: ScreenSnapshot,
  { readable: session, lastInput: { line } }: NamedSession,
): boolean {
  if (!after.altScreen) return false;
  const isMultiplexer = hasQuirk(session.foreground()?.name ?? "", "multiplexer");
  if (!before?.altScreen) return isMultiplexer;
  // In other programs only a submitted message counts. An editor's `:` command replaces the view.
  if (!isMultiplexer && (!line || line.startsWith(":"))) return false;
  const isLineGone = !!line &&
    !after.lines.join("").replaceAll(" ", "").includes(line.replaceAll(" ", ""));
  // Repetitive output can leave the screen unchanged, except that it pushes the command line out.
  if (isMultiplexer && isLineGone && before !== after) return true;
  if (findScrollDistance(before.lines, after.lines) > 0) return false;
  const changedCount = after.lines.filter((text, row) => text !== (before.lines[row] ?? "")).length;
  // The last row is the status line.
  const isOverwritten = before.lines.slice(0, after.size.rows - 1)
    .some((text, row) => !(after.lines[row] ?? "").startsWith(text));
  if (isMultiplexer) return isOverwritten && changedCount >= MIN_REDRAWN_ROWS;
  return isLineGone
    ? changedCount >= after.size.rows / 3
    : isOverwritten && changedCount >= after.size.rows / 2;
}

/**
 * Finds the text whose style changed in a row whose characters did not, unless a highlight already
 * reports the change. In a new row of a prompt, it finds underlined text, which marks a choice.
 *
 * @param isPromptRow Whether the row at a 0-based index can be part of a prompt or a menu.
 */
export function findStyleChanges(
  before: StyledScreen,
  after: Required<StyledScreen>,
  isPromptRow: (index: number) => boolean,
): StyledText[] {
  const isComparable = hasSameSize(before.screen, after.screen);
  const oldLines = isComparable ? before.screen!.lines : [];
  const scrollDistance = findScrollDistance(oldLines, after.screen.lines);
  const getHighlight = ({ highlighted }: StyledScreen, index: number): string =>
    highlighted.filter(({ row }) => row === index + 1).map(({ text }) => text).join();

  return after.screen.lines.flatMap((line, index): StyledText[] => {
    const oldIndex = oldLines[index] === line ? index : index + scrollDistance;
    if (getHighlight(after, index) !== getHighlight(before, oldIndex)) return [];
    const spans = oldLines[oldIndex] === line
      ? findRestyledSpans(before.spans[oldIndex], after.spans[index])
      : after.spans[index].filter((span) => span.underline && isPromptRow(index));
    return spans.filter(({ text }) => text.trim()).map((span) => ({
      row: index + 1,
      text: truncateText(span.text.trim(), MAX_SPAN_CHARS),
      style: describeStyle(span),
    }));
  }).slice(0, MAX_STYLE_CHANGES);
}

/** Returns the parts of `after` whose style differs from that of the same characters in `before`. */
function findRestyledSpans(before: Span[], after: Span[]): Span[] {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const oldStyles = before.flatMap((span) => Array(span.text.length).fill(describeStyle(span)));
  let offset = 0;
  return after.flatMap((span) => {
    const style = describeStyle(span);
    const isChanged = oldStyles.slice(offset, offset += span.text.length).map((old) =>
      old !== style
    );
    const text = span.text.slice(isChanged.indexOf(true), isChanged.lastIndexOf(true) + 1);
    return text ? [{ ...span, text }] : [];
  });
}

/** Returns, for example, "underline cyan", "bold on red" or "plain". */
function describeStyle({ fg, bg, ...span }: Span): string {
  const words = Object.entries(span).flatMap(([name, value]) => value === true ? [name] : []);
  if (fg !== undefined) words.push(describeColor(fg));
  if (bg !== undefined) words.push(`on ${describeColor(bg)}`);
  return words.join(" ") || "plain";
}

function describeColor(color: Color): string {
  if (typeof color === "string") return color;
  if (color === 8) return "gray";
  return color < 16 ? `${color < 8 ? "" : "bright "}${COLOR_NAMES[color % 8]}` : `color ${color}`;
}

/** Finds the hyperlinks in `after` that are not in `before`, and whose text is not their target. */
export function findNewLinks(before: Span[][], after: Span[][]): Annotations["links"] {
  const oldLinks = collectLinks(before);
  return [...collectLinks(after)]
    .filter(([url, text]) => !oldLinks.has(url) && !text.includes(url))
    .slice(-MAX_LINKS)
    .map(([url, text]) => ({
      text: truncateText(text.trim(), MAX_SPAN_CHARS),
      url: truncateText(url, MAX_URL_CHARS),
    }));
}

/** Returns the text of each hyperlink, by target. One link can cover several spans and rows. */
function collectLinks(rows: Span[][]): Map<string, string> {
  const links = new Map<string, string>();
  for (const { link, text } of rows.flat()) {
    if (link) links.set(link, (links.get(link) ?? "") + text);
  }
  return links;
}

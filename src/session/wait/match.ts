// Matches the targets of a wait against lines of text and the screen.
import { createArgumentError, createValueError } from "../../base/checks.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { toPattern } from "../../terminal/screen/find.ts";
import type { Position, ScreenRow } from "../../terminal/types.ts";
import type { Match, Pattern, ScreenTest, WaitTarget } from "./types.ts";

/** A `WaitTarget` whose text has been compiled. */
export type Target = Pattern | ScreenTest;

/** Lines to search, as a screen displays them. */
export interface SearchLines {
  texts: string[];
  /** If only new text may match, the same lines with all other text masked. */
  maskedTexts?: string[];
  /** The indexes of the lines that are pieces of a longer one, and so have no line break. */
  pieces?: number[];
}

/** States that the last of some {@linkcode SearchLines} are the screen's. */
export interface ScreenRange {
  terminal: LiveTerminal;
  rows: ScreenRow[];
  /** The index of the line on the first row. */
  topIndex: number;
  /** The length of the start of that line that has scrolled off. */
  headLength: number;
  /** Whether a match on the screen has priority over an earlier one above it. */
  isPreferred: boolean;
}

/** A match, and where it ends. */
export interface LinesMatch {
  match: Match;
  /** The index of its last line, and that line up to its end. It is absent for a predicate. */
  end?: { index: number; text: string };
}

/** Validates the `what` argument of a wait, and compiles each alternative. */
export function compileTargets(what: WaitTarget | readonly WaitTarget[]): Target[] {
  const alternatives = [what].flat();
  if (alternatives.length === 0) throw createValueError("what", "a non-empty array", what);
  return alternatives.map((target): Target => {
    const compiled = typeof target === "function" ? target : toPattern(target);
    if (compiled) return compiled;
    throw createValueError("what", "a non-empty string, a RegExp or a function", target);
  });
}

/** The `what` argument of a wait, for an error message. */
export function formatTargets(what: WaitTarget | readonly WaitTarget[]): string {
  return [what].flat()
    .map((target) => typeof target === "string" ? JSON.stringify(target) : String(target))
    .join(" or ").slice(0, 200);
}

/** Joins soft-wrapped rows into lines. */
export function joinRows(rows: ScreenRow[]): string[] {
  const lines: string[] = [];
  for (const { text, wrapped } of rows) {
    if (wrapped && lines.length > 0) lines[lines.length - 1] += text;
    else lines.push(text);
  }
  return lines;
}

/** Searches only the screen. */
export function matchScreen(targets: Target[], terminal: LiveTerminal): Match | undefined {
  const rows = terminal.rows();
  const screen = { terminal, rows, topIndex: 0, headLength: 0, isPreferred: true };
  return matchLines(targets, { texts: joinRows(rows) }, screen)?.match;
}

/** The first match of any pattern or, without one, the first predicate that holds for `screen`. */
export function matchLines(
  targets: Target[],
  lines: SearchLines,
  screen?: ScreenRange,
): LinesMatch | undefined {
  const found = matchPatterns(targets, lines, screen);
  if (found || !screen) return found;
  const padded = padToCursor(lines, screen);
  return (padded && matchPatterns(targets, padded, screen)) ??
    matchPredicates(targets, lines, screen.terminal);
}

function matchPatterns(
  targets: Target[],
  lines: SearchLines,
  screen?: ScreenRange,
): LinesMatch | undefined {
  const { texts, maskedTexts, pieces = [] } = lines;
  const getBreak = (index: number) => pieces.includes(index) ? "" : "\n";
  const join = (parts: string[]) =>
    pieces.length === 0
      ? parts.join("\n")
      : parts.map((part, index) => getBreak(index - 1) + part).join("").slice(1);
  const text = join(texts);
  const maskedText = maskedTexts && join(maskedTexts);
  const isNew = (start: number, end: number) => maskedText?.slice(start, end).trim() !== "";
  const screenStart = screen
    ? texts.slice(0, screen.topIndex)
      .reduce((sum, line, index) => sum + line.length + getBreak(index).length, screen.headLength)
    : Infinity;
  const range =
    screen?.isPreferred && screenStart > 0 && findFirst(targets, text, screenStart, isNew) ||
    findFirst(targets, text, 0, isNew);
  if (!range) return undefined;

  const { index, start, end, groups } = range;
  const lineStart = start > 0 ? text.lastIndexOf("\n", start - 1) + 1 : 0;
  const lineEnd = text.indexOf("\n", Math.max(start, end - 1));
  const line = text.slice(lineStart, lineEnd < 0 ? undefined : lineEnd).trimEnd();
  const match: Match = { text: text.slice(start, end), groups, index, line };
  if (start >= screenStart) match.position = getPosition(start - screenStart, screen!);
  let [endIndex, endColumn] = [0, end];
  for (; endColumn > texts[endIndex].length; endIndex++) {
    endColumn -= texts[endIndex].length + getBreak(endIndex).length;
  }
  return { match, end: { index: endIndex, text: texts[endIndex].slice(0, endColumn) } };
}

/** The earliest match of any pattern that starts at index `from` or later, and is accepted. */
function findFirst(
  targets: Target[],
  text: string,
  from: number,
  accept: (start: number, end: number) => boolean,
): Pick<Match, "index" | "groups"> & { start: number; end: number } | undefined {
  let first: ReturnType<typeof findFirst>;
  for (const [index, pattern] of targets.entries()) {
    if (typeof pattern === "function") continue;
    for (let at = from; at <= text.length;) {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (!match || match.index >= (first?.start ?? Infinity)) break;
      const [start, end] = [match.index, match.index + match[0]!.length];
      if (accept(start, end)) first = { index, start, end, groups: match.slice(1) };
      // A Unicode pattern would step back from the middle of a surrogate pair.
      at = end > start ? end : end + (text.codePointAt(end)! > 0xffff ? 2 : 1);
    }
  }
  return first;
}

/** Rows have no trailing spaces, but callers wait for prompts such as `"$ "`. */
function padToCursor(lines: SearchLines, screen: ScreenRange): SearchLines | undefined {
  const { terminal, rows, topIndex } = screen;
  const { row, col } = terminal.cursorPosition;
  const gap = col - terminal.positionOf(row, rows[row].text.length).col;
  if (gap <= 0 || rows[row + 1]?.wrapped || rows[row].text === "") return undefined;
  const index = topIndex + joinRows(rows.slice(0, row + 1)).length - 1;
  const pad = (texts: string[]) => texts.with(index, texts[index] + " ".repeat(gap));
  return {
    ...lines,
    texts: pad(lines.texts),
    maskedTexts: lines.maskedTexts && pad(lines.maskedTexts),
  };
}

function matchPredicates(
  targets: Target[],
  { maskedTexts }: SearchLines,
  terminal: LiveTerminal,
): LinesMatch | undefined {
  if (!targets.some((target) => typeof target === "function")) return undefined;
  if (maskedTexts?.every((line) => !line.trim())) return undefined;
  const snapshot = terminal.snapshot();
  const index = targets.findIndex((target) => {
    const result: unknown = typeof target === "function" && target(snapshot, terminal);
    if (!(result instanceof Promise)) return result;
    // A promise is truthy, so the wait would end at once.
    result.catch(() => {});
    throw createArgumentError("The predicate in what must be synchronous, but returned a promise.");
  });
  if (index < 0) return undefined;
  return { match: { text: snapshot.join("\n"), groups: [], index, line: "" } };
}

/** The cell of the character at `index` in the screen's joined lines. */
function getPosition(index: number, { terminal, rows }: ScreenRange): Position {
  let row = 0;
  for (; row < rows.length - 1; row++) {
    const length = rows[row].text.length + (rows[row + 1].wrapped ? 0 : 1);
    if (index < length) break;
    index -= length;
  }
  return terminal.positionOf(row, index);
}

// Formats an update as short text, for the command line and for models. Rows count from 1.
import { diffLines } from "../../terminal/screen/diff_lines.ts";
import type { ActionResult } from "../actions.ts";
import type { Diff } from "../replies.ts";
import {
  escapeControls,
  formatAnnotations,
  formatHighlights,
  formatState,
  keepStrings,
  quoteLines,
} from "../reply_text.ts";
import { hasSameSize, type ScreenSnapshot } from "../sessions/screen_log.ts";
import { findScrollDistance } from "./compare_screens.ts";
import {
  type CommandResult,
  isCommandResult,
  isFinished,
  isLineOutput,
  type Update,
} from "./update.ts";

/** Options of {@linkcode formatUpdate}. */
export interface FormatUpdateOptions {
  /** The screen to compare with. `undefined` if the caller has seen none. */
  baseline: ScreenSnapshot | undefined;
  /** Print every row of the screen. */
  isFull?: boolean;
  /** The operation failed, so print the screen even if it is unchanged. */
  isFailure?: boolean;
  /** Print plain lines wherever row numbers add no information. */
  prefersLines: boolean;
}

/** The text of an update. */
export interface FormattedUpdate {
  /** The state and the annotations, which are never truncated. */
  header: string[];
  /** The program's output. */
  body: string[];
}

type NumberedRow = { row: number; text: string };
type RowSection = { heading: string; rows: NumberedRow[]; scrollDistance?: number };

const MAX_MATCHED_LINE_CHARS = 300;
/** In a body of at most this many lines, the matched line is easy to find and is not repeated. */
const MAX_SCANNED_LINES = 30;
/** The minimum number of equal rows that are printed as a range, such as an editor's `~` rows. */
const MIN_RANGE_ROWS = 3;
const NOTES = {
  dropped: "[The start of the output is no longer retained.]",
  unread: '[An earlier command\'s output is unread. "read" returns it.]',
};
const SECRET_EVIDENCE = {
  terminal: "with the terminal's echo off",
  status: "as the program reported that it asks for one",
  prompt: "on a guess, from the text of the prompt",
};

/** Formats `update`. This is a pure function. */
export function formatUpdate(update: Update, options: FormatUpdateOptions): FormattedUpdate {
  const { result, exit, output, commandExitCode } = update;
  const annotations = formatAnnotations(update.annotations);
  if (isLineOutput(result, update.screen.altScreen)) {
    const { header, body } = formatCommand(update, result);
    return { header: header.concat(annotations), body };
  }
  const { match, secret }: Partial<ActionResult> = isCommandResult(result) ? {} : result;
  const body = formatChanges(update, options);
  const isMatchInBody = options.prefersLines && match &&
    body.some((line) =>
      line === match.line ? body.length <= MAX_SCANNED_LINES : line.endsWith(`| ${match.line}`)
    );
  const header = [
    // A watcher stays busy after it prints the awaited text, so the reason would be noise.
    `state: ${
      formatState(match && result.state === "busy" ? { state: "busy" } : { ...result, exit })
    }`,
    commandExitCode !== undefined && `exit code: ${commandExitCode}`,
    secret && `secret: sent ${SECRET_EVIDENCE[secret]}`,
    match?.text && !isMatchInBody &&
    `matched: ${escapeControls(getExcerpt(match.line, match.text))}`,
    output.dropped && NOTES.dropped,
  ];
  return { header: keepStrings(header).concat(annotations), body };
}

function formatCommand(update: Update, result: CommandResult): FormattedUpdate {
  const { cwd, background = "", output, truncated, unread } = result;
  const splitLines = (text: string): string[] => text ? text.split("\n") : [];
  const header = keepStrings([
    `state: ${formatState({ ...result, exit: update.exit })}`,
    isFinished(result) && cwd !== update.previous.cwd && `cwd: ${escapeControls(cwd)}`,
    ...result.state === "waiting" ? formatHighlights(update.highlighted) : [],
    unread && NOTES.unread,
  ]);
  const body = quoteLines(splitLines(background), "background").concat(
    truncated ? [NOTES.dropped] : [],
    quoteLines(splitLines(output), background && "output"),
  );
  return { header, body };
}

/** Formats what the program has drawn since the baseline, as lines or as numbered rows. */
function formatChanges(update: Update, options: FormatUpdateOptions): string[] {
  const { output: { lines, onScreen }, screen, cursor, highlighted, previous } = update;
  const { baseline, isFull, isFailure, prefersLines } = options;
  const isUnchanged = !isFull && baseline === screen && lines.length === 0;
  const isComparable = !isFull && !(isUnchanged && isFailure) && hasSameSize(baseline, screen) &&
    baseline?.altScreen === screen.altScreen;
  const { heading, rows, scrollDistance = 0 } = selectRows(
    isComparable ? baseline : undefined,
    screen,
  );
  const oldHighlights = isComparable
    ? previous.highlighted.map((highlight) => ({
      ...highlight,
      row: highlight.row - scrollDistance,
    }))
    : [];
  const highlights = formatHighlightChanges(highlighted, oldHighlights);

  if (!isFull && isBetterAsLines(update, options, rows)) {
    // A highlight is a selection only while the program waits for input.
    const selection = update.result.state === "waiting" && highlighted.length > 0 ? highlights : [];
    const text = prefersLines ? trimLines(lines, update) : lines;
    return selection.concat(quoteLines(text, prefersLines ? undefined : "output"));
  }
  if (isUnchanged && isComparable) return [heading];
  // The header reports the change.
  if (rows.length === 0 && update.annotations.styles && lines.length === 0) return highlights;
  const offScreen = lines.slice(0, lines.length - onScreen);
  const isCursorOmitted = update.exit || (prefersLines && !update.modes.cursorVisible);
  return quoteLines(
    prefersLines ? trimLines(offScreen, update) : offScreen,
    "output before this screen",
  )
    .concat(
      isUnchanged ? heading.replace(":", ", unchanged:") : heading,
      formatRows(rows, prefersLines),
      highlights,
      isCursorOmitted ? [] : `cursor: row ${cursor.row + 1}, column ${cursor.col + 1}`,
    );
}

/** Whether the new lines describe the change better than `rows` do. */
function isBetterAsLines(
  { output, screen, cursor, modes }: Update,
  { baseline, prefersLines }: FormatUpdateOptions,
  rows: NumberedRow[],
): boolean {
  if (screen.altScreen || output.lines.length === 0) return false;
  if (baseline?.altScreen || output.lines.length > output.onScreen) return true;
  const isCursorAtEnd = cursor.row >= screen.lines.length - 1 &&
    cursor.col >= (screen.lines[cursor.row]?.length ?? 0);
  if (prefersLines && isCursorAtEnd && modes.mouseTracking === "none") return true;
  // Rows split a wrapped line, and omit one that is written again after the screen was cleared.
  const rowTexts = new Set(rows.map(({ text }) => text)).add("");
  return output.lines.some((line) => !rowTexts.has(line.trimEnd()));
}

/** Removes the echo of the submitted line, and blank lines at both ends. */
function trimLines(lines: string[], { submittedLine, screenBeforeInput }: Update): string[] {
  const [first = ""] = lines;
  const prompt = screenBeforeInput?.lines.at(-1);
  const isEcho = prompt && first.startsWith(prompt) &&
    first.slice(prompt.length).trim() === submittedLine?.trim();
  const isKept = (line: string, index: number) => !(isEcho && index === 0) && line.trim() !== "";
  return lines.slice(lines.findIndex(isKept), lines.findLastIndex(isKept) + 1);
}

/** Formats the new highlights or, if some were only removed, the remaining ones. */
function formatHighlightChanges(
  current: Diff["highlighted"],
  previous: Diff["highlighted"],
): string[] {
  const lines = formatHighlights(current);
  const oldLines = formatHighlights(previous);
  const added = lines.filter((line) => !oldLines.includes(line));
  if (added.length > 0 || lines.length === oldLines.length) return added;
  return lines.length > 0 ? lines : ["highlighted: nothing"];
}

/** Selects the rows that changed, allowing for a scroll, or all rows if that is shorter. */
function selectRows(baseline: ScreenSnapshot | undefined, screen: ScreenSnapshot): RowSection {
  const all = screen.lines.map((text, index) => ({ row: index + 1, text }))
    .filter(({ text }) => text);
  const fullScreen = { heading: all.length > 0 ? "screen:" : "screen: blank", rows: all };
  if (!baseline) return fullScreen;
  const getChanges = (scrollDistance: number): NumberedRow[] => {
    const update = diffLines(baseline.lines.slice(scrollDistance), screen.lines, Infinity);
    return update.kind === "diff" ? update.changes : [];
  };
  const scrollDistance = findScrollDistance(baseline.lines, screen.lines, 1);
  const [rows, scrolledRows] = [getChanges(0), getChanges(scrollDistance)];
  if (countChars(scrolledRows) < countChars(rows) && scrolledRows.length <= all.length) {
    const heading = `scrolled up by ${scrollDistance}, then changed:`;
    return { heading, rows: scrolledRows, scrollDistance };
  }
  if (rows.length > all.length) return fullScreen;
  return { heading: rows.length > 0 ? "changed:" : 'screen: unchanged ("screen" shows it)', rows };
}

function countChars(rows: NumberedRow[]): number {
  return rows.reduce((sum, { text }) => sum + "00| \n".length + text.length, 0);
}

/** Formats each row as `N| text` and, with `useRanges`, consecutive equal rows as `N-M| text`. */
function formatRows(rows: NumberedRow[], useRanges: boolean): string[] {
  const lines = [];
  for (let index = 0; index < rows.length;) {
    const { row, text } = rows[index];
    let count = 1;
    while (
      useRanges && rows[index + count]?.row === row + count && rows[index + count].text === text
    ) {
      count++;
    }
    if (count < MIN_RANGE_ROWS) count = 1;
    const label = count > 1 ? `${row}-${row + count - 1}` : String(row).padStart(2);
    lines.push(`${label}|${text && ` ${escapeControls(text)}`}`);
    index += count;
  }
  return lines;
}

/** Returns `line` or, if it is long, the part around `text`. */
function getExcerpt(line: string, text: string): string {
  if (line.length <= MAX_MATCHED_LINE_CHARS) return line;
  const start = Math.max(0, line.indexOf(text) - MAX_MATCHED_LINE_CHARS / 3);
  return `…${line.slice(start, start + MAX_MATCHED_LINE_CHARS).toWellFormed()}…`;
}

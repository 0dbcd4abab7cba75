import { appendAll, type LineBuffer } from "./line_buffer.ts";
import { DEFAULT_PEN } from "../xterm/emulator.ts";
import { type Line, LINE_END, type LineFormat, REPEATED_LINE, TEXT } from "./line_format.ts";
import type { LineLog, ScreenLines } from "./line_log.ts";
import { getDisplayedText } from "../transcript/line_text.ts";

/** Replaces the start of a line that has been evicted. */
const TRUNCATION_MARKER = "…";

/** A position among the lines of one screen. */
export interface BufferPosition {
  readonly buffer: LineBuffer;
  /** Every line before this number has been read in its final form. */
  readonly line: number;
  /** The text in which the following lines were read. They were on the screen, and may change. */
  readonly seenLines: readonly string[];
  /** The index, counted from `line`, of the line that the next output is likely to extend. */
  readonly openIndex: number;
}

/** An immutable position in a log, with the lines that were on the screen at that position. */
export interface ReadCursor {
  readonly main: BufferPosition;
  /** It applies only as long as the same alternate screen is in use. */
  readonly alt?: BufferPosition;
}

/** Options of {@linkcode getChanges}. */
export interface ChangeQuery<T extends Line> {
  format: LineFormat<T>;
  /**
   * Where the read ends:
   * - `buffer`: with the last line that is final.
   * - `offscreen`: above the line on the first row.
   * - `scrolled`: after that line, if its start has scrolled off and the cursor has left it.
   * - `finished`: above the cursor's line.
   * - `content`, the default: with the last line that is not empty.
   * - `cursor`: the same, or above the cursor's line if that is later.
   */
  until?: "buffer" | "offscreen" | "scrolled" | "finished" | "content" | "cursor";
  /** With `until: "buffer"`, limits the read to about this many stored bytes. */
  maxBytes?: number;
  /**
   * `main` ignores the alternate screen. `scrolled` returns only the lines that have scrolled off
   * it, and counts its rows as read. The default is `all`.
   */
  screens?: "main" | "scrolled" | "all";
}

/** The lines that are new since a cursor. */
export interface Changes<T extends Line> {
  lines: T[];
  /** The indexes of the lines that are pieces, which the next line continues. */
  pieces: number[];
  /** How many of the first lines replace a line that had been read. */
  replacedCount: number;
  /** How many of the last lines are entirely on the screen. */
  onScreenCount: number;
  /** Lines were evicted before this read. */
  dropped: boolean;
  /** The position after these lines. */
  next: ReadCursor;
}

/** A cursor before line `line` of the main screen. */
export function getStartCursor(log: LineLog, line = 0): ReadCursor {
  return { main: createPosition(log.main, line) };
}

/** A cursor after the content of the screen. `until` is as in {@linkcode ChangeQuery}. */
export function getEndCursor(log: LineLog, until: "content" | "cursor" = "content"): ReadCursor {
  log.flush();
  const getEnd = (buffer: LineBuffer): BufferPosition => {
    const screen = log.getScreenLines(buffer, TEXT);
    const seenLines = screen.lines.slice(0, countLines(screen, until));
    return { buffer, line: buffer.end, seenLines, openIndex: screen.cursorIndex };
  };
  return { main: getEnd(log.main), alt: log.alt && getEnd(log.alt) };
}

/** The cursor's position on the main screen and, if that is in use, on the alternate screen. */
export function getPositions(log: LineLog, { main, alt }: ReadCursor): BufferPosition[] {
  const base = alt?.buffer.mergedAt;
  if (base !== undefined) main = { ...alt!, buffer: log.main, line: base + alt!.line };
  if (!log.alt) return [main];
  return [main, alt?.buffer === log.alt ? alt : createPosition(log.alt, 0)];
}

/** Advances `cursor` past all but the last `lineCount` lines of each buffer. */
export function skipLines(log: LineLog, cursor: ReadCursor, lineCount: number): ReadCursor {
  const positions = getPositions(log, cursor);
  const [main, alt] = positions.map((position) => {
    const { buffer, line, seenLines } = position;
    // A repeat is a line of the buffer, but not of any result.
    const first = log.hasRepeats ? 0 : buffer.end - lineCount;
    return first > line + seenLines.length ? createPosition(buffer, first) : position;
  });
  return main === positions[0] && alt === positions[1] ? cursor : { main, alt };
}

/** The approximate size of the lines after `cursor` that have left their screen. */
export function countBufferedBytes(log: LineLog, cursor: ReadCursor): number {
  const positions = getPositions(log, cursor);
  return positions.reduce((sum, { buffer, line }) => sum + buffer.getByteCount(line), 0);
}

/**
 * The lines after `cursor`. A line that has changed since it was read is returned again, whole. One
 * that was only erased, or moved among the lines that were read, is not.
 */
export function getChanges<T extends Line>(
  log: LineLog,
  cursor: ReadCursor,
  query: ChangeQuery<T>,
): Changes<T> {
  if (query.until !== "buffer") log.flush();
  const changes: Changes<T> = {
    lines: [],
    pieces: [],
    replacedCount: 0,
    onScreenCount: 0,
    dropped: false,
    next: cursor,
  };
  const [mainPosition, altPosition] = getPositions(log, cursor);
  const main = readPosition(log, mainPosition, query, changes);
  // The lines of the main screen come before any line of the alternate screen.
  const readsAlt = altPosition && main.line === log.main.end && query.screens !== "main";
  const alt = readsAlt ? readPosition(log, altPosition, query, changes) : altPosition;
  changes.next = { main, alt };
  return changes;
}

function createPosition(buffer: LineBuffer, line: number): BufferPosition {
  return { buffer, line, seenLines: [], openIndex: -1 };
}

/** The number of the lines of `screen` that a read includes. */
function countLines(screen: ScreenLines<Line>, until: ChangeQuery<Line>["until"]): number {
  const { lines, cursorIndex, topIndex, head } = screen;
  if (until === "offscreen") return topIndex;
  if (until === "scrolled") return topIndex + (head.length > 0 && cursorIndex > topIndex ? 1 : 0);
  let count = until === "finished" ? cursorIndex : lines.length;
  const isInUse = cursorIndex < lines.length;
  const minCount = until === "cursor" && isInUse ? cursorIndex : 0;
  while (count > minCount && lines[count - 1].length === 0) count--;
  return count;
}

/** Adds the changes on one screen to `changes`, and returns the position after them. */
function readPosition<T extends Line>(
  log: LineLog,
  position: BufferPosition,
  { format, until = "content", maxBytes = Infinity, screens = "all" }: ChangeQuery<T>,
  changes: Changes<T>,
): BufferPosition {
  const { buffer } = position;
  const first = Math.max(position.line, buffer.start);
  const oldLines = position.seenLines.slice(first - position.line);
  if (first > position.line) {
    changes.dropped = true;
    if (buffer.pieces.has(first - 1)) {
      changes.pieces.push(changes.lines.length);
      changes.lines.push(...format.decode(TRUNCATION_MARKER + LINE_END, DEFAULT_PEN));
    }
  }

  const unmatched = oldLines.map(getDisplayedText);
  let isAtAltStart = buffer !== log.main && first === 0 && oldLines.length === 0;
  /** Adds line `number` if it is new. Returns whether it is. */
  function addLine(line: T, number: number): boolean {
    // A program may start to draw on any row of the alternate screen.
    isAtAltStart &&= line.length === 0;
    if (isAtAltStart) return false;
    if (number < first + oldLines.length) {
      const text = getDisplayedText(format.getText(line));
      const index = unmatched.indexOf(text);
      if (index >= 0) unmatched.splice(index, 1);
      if (index >= 0 || text === "") return false;
      if (changes.replacedCount === changes.lines.length) changes.replacedCount++;
    }
    if (buffer.pieces.has(number)) changes.pieces.push(changes.lines.length);
    changes.lines.push(line);
    return true;
  }

  const end = maxBytes === Infinity ? buffer.end : buffer.findBatchEnd(first, maxBytes);
  const buffered = buffer.getLines(first, end, format);
  if (oldLines.length === 0 && buffer.pieces.size === 0 && !log.hasRepeats && !isAtAltStart) {
    changes.lines = changes.lines.length > 0 ? appendAll(changes.lines, buffered) : buffered;
  } else {
    buffered.forEach((line, index) => {
      if (!log.hasRepeats || format.getText(line) !== REPEATED_LINE) addLine(line, first + index);
    });
  }
  const unreadOldLines = oldLines.slice(end - first);
  // The main screen cannot change behind the alternate screen, so its rows count as buffered.
  const isHidden = buffer !== (log.alt ?? log.main) && screens !== "main";
  if (until === "buffer" && (end < buffer.end || !isHidden)) {
    const openIndex = position.openIndex - (end - position.line);
    return { buffer, line: end, seenLines: unreadOldLines, openIndex };
  }

  const screen = log.getScreenLines(buffer, format);
  const { lines, cursorIndex, topIndex, head, repeats } = screen;
  const readLines = lines.slice(0, countLines(screen, until));
  const isVisible = cursorIndex < lines.length;
  if (buffer === log.main || screens === "all") {
    readLines.forEach((line, index) => {
      const isAdded = !repeats[index] && addLine(line, end + index);
      if (isAdded && isVisible && index >= topIndex + (head.length > 0 ? 1 : 0)) {
        changes.onScreenCount++;
      }
    });
  }
  const seenLines = readLines.map(format.getText);
  if (until === "finished" || until === "scrolled") {
    appendAll(seenLines, unreadOldLines.slice(seenLines.length));
  }
  return { buffer, line: end, seenLines, openIndex: cursorIndex };
}

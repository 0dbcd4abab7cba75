import type { LiveTerminal } from "../live_terminal.ts";

/** The text around the cursor. Soft-wrapped rows are joined into logical lines. */
export interface CursorLine {
  /** The cursor's line from its start up to the cursor, including trailing spaces. */
  text: string;
  /** The rest of the cursor's line, trimmed at the end. */
  textAfter: string;
  /** The visible lines above and below the cursor's line, top to bottom, trimmed. */
  linesAbove: string[];
  linesBelow: string[];
  cursorVisible: boolean;
  inAltScreen: boolean;
  /** Mode 2004, which a line editor enables while it reads. */
  bracketedPaste: boolean;
}

/**
 * Reads the text around the cursor, as input for `classifyPrompt`.
 *
 * @param terminal The screen to read.
 */
export function getCursorLine(terminal: LiveTerminal): CursorLine {
  const { row: cursorRow, col } = terminal.cursorPosition;
  const { cursorVisible, bracketedPaste } = terminal.modes;
  const lines: string[] = [];
  let lineIndex = 0;
  let cursorIndex = 0;
  for (const [row, { text, wrapped }] of terminal.rows().entries()) {
    if (!wrapped || row === 0) lines.push("");
    if (row === cursorRow) {
      lineIndex = lines.length - 1;
      cursorIndex = lines[lineIndex].length + getTextIndex(terminal, row, col, text);
    }
    lines[lines.length - 1] += text;
  }
  return {
    text: lines[lineIndex].slice(0, cursorIndex).padEnd(cursorIndex),
    textAfter: lines[lineIndex].slice(cursorIndex).trimEnd(),
    linesAbove: lines.slice(0, lineIndex).map((line) => line.trim()),
    linesBelow: lines.slice(lineIndex + 1).map((line) => line.trim()),
    cursorVisible,
    inAltScreen: terminal.inAltScreen,
    bracketedPaste,
  };
}

/** Converts the cursor's column to an index into `rowText`. */
function getTextIndex(terminal: LiveTerminal, row: number, col: number, rowText: string): number {
  // After a character in the last column, the cursor stays on that character until the next one.
  if (col === terminal.size.cols - 1) col++;
  if (!/[^ -~]/.test(rowText)) return col;
  let index = 0;
  for (let column = 0; column < col;) {
    const { text, width } = terminal.cell({ row, col: column });
    index += text.length || 1;
    column += width || 1;
  }
  return index;
}

import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { paintRow } from "../../terminal/screen/paint.ts";
import type { TerminalModes } from "../../terminal/types.ts";
import { MOUSE_ENCODING, MOUSE_TRACKING } from "../../terminal/input/encode_mouse.ts";
import { ERASE_SCREEN } from "./protocol.ts";

/** The parameter of DECSCUSR. 0 is the cursor that the user has configured. */
const CURSOR_STYLES = { block: 0, underline: 4, bar: 6 };

/**
 * Mirrors a terminal into another by repainting the rows that changed. The child's own bytes never
 * reach that terminal, so it receives no query and no harmful sequence.
 */
export class ScreenPainter {
  readonly #terminal: LiveTerminal;
  #rows: string[] = [];
  #layout = "";
  #modes = "";
  #cursor = "";
  #usesKeyboardModes = false;

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /** Returns the sequences that update the other terminal, or `""` if it is up to date. */
  paint({ isFullRepaint = false } = {}): string {
    const { size, modes, cursorPosition, inAltScreen } = this.#terminal;
    let data = "";
    const layout = `${size.rows}x${size.cols} ${inAltScreen}`;
    if (isFullRepaint || this.#layout !== layout) {
      this.#layout = layout;
      this.#rows = [];
      // The other terminal keeps the keyboard flags per screen.
      if (this.#usesKeyboardModes) this.#modes = "";
      // With wrapping off, a window narrower than the session clips rows instead of mixing them.
      data += `\x1b[0m\x1b[?7l${ERASE_SCREEN}`;
    }
    const grid = this.#terminal.styledSnapshot();
    for (let row = 0; row < size.rows; row++) {
      const painted = paintRow(grid[row] ?? []);
      if (painted !== (this.#rows[row] ?? "")) data += `\x1b[${row + 1}H\x1b[2K${painted}`;
      this.#rows[row] = painted;
    }
    // Some terminals misparse these sequences, so they are sent only for a program that uses them.
    this.#usesKeyboardModes ||= modes.kittyKeyboardFlags > 0 || modes.modifyOtherKeys > 0;
    const keyboard = `\x1b[=${modes.kittyKeyboardFlags}u\x1b[>4;${modes.modifyOtherKeys}m`;
    const modeData = encodeModes(modes) + (this.#usesKeyboardModes ? keyboard : "");
    if (modeData !== this.#modes) data += this.#modes = modeData;
    const cursor = `\x1b[${cursorPosition.row + 1};${cursorPosition.col + 1}H`;
    if (data || cursor !== this.#cursor) data += this.#cursor = cursor;
    return data;
  }
}

/** Encodes the modes that decide what keys, pastes and clicks send, and whether the cursor shows. */
function encodeModes(modes: TerminalModes): string {
  const set = (mode: number, on: boolean): string => `\x1b[?${mode}${on ? "h" : "l"}`;
  // Resetting any mode of a group may switch off the whole group, so the chosen one comes last.
  const choose = (group: Record<number, string>, choice: string): string => {
    const numbers = Object.keys(group).map(Number);
    const chosen = numbers.find((mode) => group[mode] === choice);
    return `\x1b[?${numbers.join(";")}l${chosen ? set(chosen, true) : ""}`;
  };
  return set(1, modes.applicationCursorKeys) + set(2004, modes.bracketedPaste) +
    choose(MOUSE_TRACKING, modes.mouseTracking) + choose(MOUSE_ENCODING, modes.mouseEncoding) +
    set(1004, modes.focusReporting) + set(25, modes.cursorVisible) +
    `\x1b[${CURSOR_STYLES[modes.cursorShape]} q`;
}

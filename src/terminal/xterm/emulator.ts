// The facade over xterm. From this directory, other code imports only this file, row.ts and
// as_written.ts.
import type { Position, PtySize, TerminalModes } from "../types.ts";
import { isEmptyRow, trackControls } from "./as_written.ts";
import { Checkpoint } from "./checkpoint.ts";
import { ControlStrings } from "./control_strings.ts";
import { GROUND, type Pen } from "./internals.ts";
import { EmulatorState, type RowSink, type StateListener } from "./state.ts";
import { getModes, replaceMainScreen } from "./sequences/modes.ts";
import { KeyboardModes } from "./sequences/keyboard.ts";
import { parseBytes, parseText } from "./parse.ts";
import { applyLink } from "./sequences/pen.ts";
import { reportSetting } from "./sequences/queries.ts";
import { rewrap } from "./rewrap.ts";
import type { Row } from "./row.ts";
import { serialize } from "./serialize.ts";
import { registerHandlers } from "./sequences/table.ts";

export type { Pen, RowSink };
export { csi, readParams } from "./params.ts";
export { applyLink, applySgr, copyPen, DEFAULT_PEN } from "./sequences/pen.ts";

/** The most UTF-16 units of the links on a screen, if every cell has a different one. */
const MAX_SCREEN_LINK_LENGTH = 2 ** 27;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Receives the output that is not on the grid. It runs during parsing, so it must not write. */
export interface EmulatorListener extends StateListener {
  /** Receives a control string without its `ESC`, such as `]0;title`. It may be truncated. */
  onString?(text: string, terminator: string): void;
}

/** Options of an {@linkcode Emulator}. */
export interface EmulatorOptions {
  /** On the main screen a bare LF also returns to the first column, as saved logs need. */
  lineFeedReturns?: boolean;
}

/** A synchronous xterm with corrections. A live screen and a transcript both use it. */
export class Emulator {
  /** Increases whenever the screen may have changed. */
  revision = 0;
  /** Whether a bare LF also returns to the first column on the main screen. */
  readonly lineFeedReturns: boolean;
  readonly #state: EmulatorState;
  readonly #strings: ControlStrings;
  #checkpoint: Checkpoint | undefined;

  constructor(size: PtySize, listener: EmulatorListener, options: EmulatorOptions = {}) {
    const state = this.#state = new EmulatorState(size, listener);
    const { parser } = state;
    registerHandlers(state);
    this.lineFeedReturns = options.lineFeedReturns ?? false;
    trackControls(state, this.lineFeedReturns);
    this.#strings = new ControlStrings({
      write: (text) => parseText(state, text),
      interrupt() {
        parser.currentState = GROUND;
        parser.precedingJoinState = 0;
      },
      onString: (text, terminator) => {
        // fish follows the title with a carriage return, which is not part of a command's output.
        state.returnCount = text.startsWith("]0;") ? -1 : 0;
        // A shell reports the end of a command, which may have crashed with keyboard modes set.
        if (/^\]133;D(?:;|$)/.test(text)) this.resetKeyboardModes();
        if (text.startsWith("P$q")) reportSetting(state, text.slice(3));
        else if (text.startsWith("]8;")) {
          applyLink(
            this.pen,
            text.slice(3),
            MAX_SCREEN_LINK_LENGTH / (state.rows * state.cols),
          );
        } else listener.onString?.(text, terminator);
      },
      begin: () => this.#checkpoint = new Checkpoint(state),
      end: (keep) => {
        if (keep) this.#checkpoint!.commit();
        else this.#checkpoint!.rollBack();
        this.#checkpoint = undefined;
      },
    });
  }

  /** Emulates output, which may be split anywhere except inside a character. */
  write(output: string | Uint8Array): void {
    this.revision++;
    if (typeof output === "string") return this.#strings.write(output);
    const parsedLength = this.#strings.isIdle ? parseBytes(this.#state, output) : 0;
    if (parsedLength < output.length) {
      this.#strings.write(decoder.decode(output.subarray(parsedLength)));
    }
  }

  /** Rewraps the main screen and crops the alternate one. Returns whether the size has changed. */
  resize(size: PtySize): boolean {
    const { rows, cols } = this.size;
    if (size.rows === rows && size.cols === cols) return false;
    this.#strings.commitLines();
    rewrap(this.#state, size);
    this.revision++;
    return true;
  }

  resetKeyboardModes(): void {
    this.#state.keyboard = new KeyboardModes();
  }

  /** Clears the main screen, and switches to it with the rows of the alternate screen. */
  replaceMainScreen(): void {
    replaceMainScreen(this.#state);
    this.revision++;
  }

  set rowSink(sink: RowSink) {
    this.#state.rowSink = sink;
  }

  /** Returns row `y` of the active screen. */
  getRow(y: number): Row {
    return this.#state.screen.lines.get(y);
  }

  /** Returns the rows of the active screen. */
  getRows(): Row[] {
    return this.#state.getContent(this.inAltScreen ? "alt" : "main").lines;
  }

  /** The rows of `screen`, after those that have scrolled off but that the sink has not received. */
  getUnloggedRows(screen: "main" | "alt"): Row[] {
    const isActive = this.inAltScreen === (screen === "alt");
    const rows = this.#state.getContent(screen).lines;
    return isActive && this.#checkpoint ? [...this.#checkpoint.scrolledRows, ...rows] : rows;
  }

  /** Returns the sequences that reproduce this state in a new terminal of the same size. */
  serialize(): string {
    const isParsing = this.#state.parser.currentState !== GROUND;
    return serialize(this.#state) + (isParsing ? this.#state.incompleteSequence : "") +
      this.#strings.unfinished;
  }

  /** Calls `visit` for each row that may have changed since the last call. */
  takeDirtyRows(visit: (y: number) => void): void {
    const { dirtyRows, isAllDirty } = this.#state;
    for (let y = 0; y < dirtyRows.length; y++) {
      if (isAllDirty || dirtyRows[y]) visit(y);
      dirtyRows[y] = 0;
    }
    this.#state.isAllDirty = false;
  }

  get size(): PtySize {
    const { rows, cols } = this.#state;
    return { rows, cols };
  }

  /** While a wrap is pending, the cursor is in the last column. */
  get cursor(): Position {
    const { screen: { x, y }, cols } = this.#state;
    return { row: y, col: Math.min(x, cols - 1) };
  }

  /** The first and the last row of the scroll region. */
  get margins(): { top: number; bottom: number } {
    const { scrollTop, scrollBottom } = this.#state.screen;
    return { top: scrollTop, bottom: scrollBottom };
  }

  /** The colours and attributes of the next text. */
  get pen(): Pen {
    return this.#state.handler._curAttrData;
  }

  set pen({ fg, bg, extended }: Pen) {
    Object.assign(this.pen, { fg, bg, extended });
  }

  get modes(): TerminalModes {
    return getModes(this.#state);
  }

  /** Whether a synchronized frame (mode 2026) is open. */
  get isFrameOpen(): boolean {
    return this.#state.modes.synchronizedOutputMode;
  }

  get inAltScreen(): boolean {
    return this.#state.inAltScreen;
  }

  /** Increases when a row leaves the main screen, or that screen is cleared. */
  get scrolls(): number {
    return this.#state.scrolls;
  }

  /** Whether the output ends outside any sequence or control string. */
  get isBetweenSequences(): boolean {
    return this.#state.parser.currentState === GROUND && this.#strings.isIdle;
  }

  /** Whether the cursor is in the scroll region, and no mode changes what text and moves do. */
  get isPlain(): boolean {
    const { core: { _charsetService: sets }, modes, screen } = this.#state;
    return screen.y >= screen.scrollTop && screen.y <= screen.scrollBottom && !sets.charset &&
      !sets._charsets[0] && !modes.insertMode && !modes.reverseWraparoundMode;
  }

  /** Whether a line of text that is printed now scrolls off exactly as it was written. */
  get isAtEmptyLastRow(): boolean {
    const { screen: { x, y, scrollBottom, lines }, modes, joinsClusters, returnCount } =
      this.#state;
    return x === 0 && y === scrollBottom && returnCount === 0 && modes.wraparoundMode &&
      !joinsClusters && isEmptyRow(lines.get(y));
  }
}

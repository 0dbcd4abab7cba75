import { findColumn, findVisibleEnd, readCell, readSpans } from "./xterm/row.ts";
import { checkCount, diffLines } from "./screen/diff_lines.ts";
import { Emulator } from "./xterm/emulator.ts";
import { Listeners } from "./listeners.ts";
import { ScreenReader } from "./screen/screen_reader.ts";
import { Signals } from "./reports/signals.ts";
import { find } from "./screen/find.ts";
import { THEMES } from "./screen/palette.ts";
import { checkChoice, checkInteger, checkObject, checkOptions } from "../base/checks.ts";
import { clock } from "../base/clock.ts";
import { getViewportSize } from "../base/size.ts";
import { Skipper } from "./skip/skipper.ts";
import type {
  FindOptions,
  Pattern,
  Position,
  PtySize,
  ScreenMatch,
  ScreenRow,
  ScreenUpdate,
  Span,
  StatusReport,
  TerminalColors,
  TerminalEvent,
  TerminalModes,
  Theme,
} from "./types.ts";

/** Options of a {@linkcode LiveTerminal}. */
export interface LiveTerminalOptions {
  /** Receives the reply to each of the program's queries, inside `feed` and in order. */
  onReply?(bytes: Uint8Array): void;
  /**
   * Whether to skip output that scrolls off or is overwritten before the next read. It affects
   * only the speed. Default: true.
   */
  skipUnseen?: boolean;
  /** The colours that the terminal reports and is drawn in. Default: `dark`. */
  theme?: Theme;
}

/** The time after which a synchronized frame that was never closed counts as closed. */
const FRAME_TIMEOUT_MS = 1000;

const encoder = new TextEncoder();

/** Returns the parts of a terminal that its line log attaches to. It is not a public export. */
export let getEmulation: (terminal: LiveTerminal) => { emulator: Emulator; skipper: Skipper };

/**
 * A terminal's screen: bytes in, lines out. It is a fixed viewport with no scrollback.
 *
 * @example
 * ```ts
 * const terminal = new LiveTerminal({ rows: 24, cols: 80 });
 * terminal.feed("10%\r100%\r\n\x1b[32mdone\x1b[0m");
 * console.log(terminal.snapshot()); // ["100%", "done"]
 * ```
 */
export class LiveTerminal {
  readonly #changeListeners = new Listeners<[]>();
  readonly #statusListeners = new Listeners<[StatusReport]>();
  readonly #eventListeners = new Listeners<[TerminalEvent]>();
  readonly #signals: Signals;
  readonly #emulator: Emulator;
  readonly #skipper: Skipper;
  readonly #reader: ScreenReader;
  readonly #options: LiveTerminalOptions;
  #baseline?: { lines: string[]; maxLines: number };
  #frameDeadline: number | undefined;

  static {
    getEmulation = (terminal) => ({ emulator: terminal.#emulator, skipper: terminal.#skipper });
  }

  /**
   * Creates an empty screen.
   *
   * @param size Default: 24×80. A dimension below 2 is raised to 2.
   * @param options The theme, and the receiver of replies.
   * @throws {RangeError} If a dimension is negative, fractional or above 1,000.
   * @throws {TypeError} If an option is unknown.
   */
  constructor(size?: PtySize, options: LiveTerminalOptions = {}) {
    checkOptions(options, ["onReply", "skipUnseen", "theme"]);
    checkChoice("theme", options.theme, THEMES);
    this.#signals = new Signals(options.theme ?? "dark");
    this.#options = options;
    this.#emulator = new Emulator(getViewportSize(size), this.#signals);
    this.#skipper = new Skipper(this.#emulator, options.skipUnseen !== false);
    this.#reader = new ScreenReader(this.#emulator);
  }

  /**
   * Emulates a program's output.
   *
   * @param data UTF-8 or text, split anywhere. The buffer may be reused after the call.
   * @throws {TypeError} If `data` is neither a string nor bytes. No output throws.
   */
  feed(data: Uint8Array | string): void {
    this.#skipper.write(data);
    if (!this.#emulator.isFrameOpen) this.#frameDeadline = undefined;
    else this.#frameDeadline ??= clock.now() + FRAME_TIMEOUT_MS;
    this.#notify(data.length > 0);
  }

  /**
   * Rewraps the main screen, and crops or pads the alternate one.
   *
   * @param size The new size. A dimension below 2 is raised to 2.
   * @throws {RangeError} If a dimension is negative, fractional or above 1,000.
   */
  resize(size: PtySize): void {
    const checked = getViewportSize(size);
    this.#skipper.flush();
    if (!this.#emulator.resize(checked)) return;
    this.#baseline = undefined;
    this.#changeListeners.emit();
  }

  /**
   * Reads the text of the screen.
   *
   * @param maxLines The number of rows to return, from the end. Default: 0, which means all.
   * @returns One string per row, without trailing spaces and trailing blank rows.
   * @throws {RangeError} If `maxLines` is negative or fractional.
   */
  snapshot(maxLines = 0): string[] {
    checkCount("maxLines", maxLines);
    this.#skipper.flush();
    const texts = this.#reader.getTexts();
    let end = texts.length;
    while (end > 0 && texts[end - 1] === "") end--;
    return texts.slice(maxLines && Math.max(end - maxLines, 0), end);
  }

  /**
   * Compares the snapshot with that of the previous call.
   *
   * @param maxLines As for `snapshot`.
   * @param threshold The most changed rows in a `diff`. Default: 10.
   * @returns `full` on the first call, after a resize or a change of `maxLines`, and above
   * `threshold`.
   * @throws {RangeError} If either number is negative or fractional.
   */
  snapshotDiff(maxLines = 0, threshold = 10): ScreenUpdate {
    const lines = this.snapshot(maxLines);
    const before = this.#baseline?.maxLines === maxLines ? this.#baseline.lines : undefined;
    const update = diffLines(before, lines, threshold);
    this.#baseline = { lines, maxLines };
    return update;
  }

  /** Returns every row as runs of one style, up to its last visible cell. */
  styledSnapshot(): Span[][] {
    this.#skipper.flush();
    return this.#emulator.getRows().map((row) => readSpans(row, findVisibleEnd(row)));
  }

  /** Returns the text of every row, and whether it continues the row above. */
  rows(): ScreenRow[] {
    this.#skipper.flush();
    return this.#reader.getRows();
  }

  /**
   * Converts a string index to a cell.
   *
   * @param row The 0-based row.
   * @param index A UTF-16 index into the row's text.
   * @returns The cell that contains that character.
   * @throws {RangeError} If the row is outside the grid.
   */
  positionOf(row: number, index: number): Position {
    this.#skipper.flush();
    checkCount("index", index);
    checkInteger("row", row, 0, this.size.rows - 1);
    return { row, col: findColumn(this.#emulator.getRow(row), index) };
  }

  /**
   * Searches the screen, with soft wraps joined.
   *
   * @param what A string or a pattern.
   * @param options A region and a style that limit the search.
   * @returns Every non-empty match, from the top.
   *
   * @example
   * ```ts
   * const terminal = new LiveTerminal();
   * terminal.feed("日本 \x1b[7mOK\x1b[0m");
   * terminal.find("OK", { style: { inverse: true } })[0].position; // { row: 0, col: 5 }
   * ```
   * @throws {TypeError} If `what` is empty or not a pattern, or an option is unknown.
   * @throws {RangeError} If the region has a negative or fractional number.
   */
  find(what: string | Pattern, options: FindOptions = {}): ScreenMatch[] {
    this.#skipper.flush();
    return find(this.#emulator, what, options);
  }

  /**
   * Reads one cell.
   *
   * @param position The 0-based cell.
   * @returns The character that covers it, with its width and style. An empty cell is a space.
   * @throws {RangeError} If the position is outside the grid.
   */
  cell(position: Position): Span {
    checkObject("position", position);
    checkInteger("position.row", position.row, 0, this.size.rows - 1);
    checkInteger("position.col", position.col, 0, this.size.cols - 1);
    this.#skipper.flush();
    return readCell(this.#emulator.getRow(position.row), position.col);
  }

  /**
   * Returns the sequences that reproduce this terminal in a new one of the same size: both screens,
   * the cursor, the modes, the changed colours and the title. Later output can follow them, even
   * from the middle of a sequence.
   */
  serialize(): string {
    this.#skipper.flush();
    const title = this.oscTitle && `\x1b]2;${this.oscTitle}\x07`;
    return title + this.#signals.palette.serialize() + this.#emulator.serialize() +
      this.#skipper.incompleteSequence;
  }

  /** Clears the title and the progress, and invalidates the program's status reports. */
  clearOsc(): void {
    const hadText = this.#signals.title !== "" || this.#signals.progress !== "";
    this.#signals.clear();
    this.#notify(hadText);
  }

  /** Turns off the kitty keyboard protocol and modifyOtherKeys, as after a program has crashed. */
  resetKeyboardModes(): void {
    this.#emulator.resetKeyboardModes();
    this.#notify(true);
  }

  /** Calls `listener` after each `feed`, `resize` or `clearOsc` that may have changed anything. */
  onChange(listener: () => void): Disposable {
    return this.#changeListeners.add(listener);
  }

  /** Calls `listener`, inside `feed` and in order, with each status report of the program. */
  onStatus(listener: (report: StatusReport) => void): Disposable {
    return this.#statusListeners.add(listener);
  }

  /** Calls `listener`, inside `feed` and in order, with each `TerminalEvent`. */
  onEvent(listener: (event: TerminalEvent) => void): Disposable {
    return this.#eventListeners.add(listener);
  }

  /**
   * Increases if and only if something visible has changed since it was last read: text, styles,
   * colours, cursor, size, active screen, title or progress.
   */
  get revision(): number {
    const { row, col } = this.cursorPosition;
    const { size: { rows, cols }, modes, inAltScreen, oscTitle, oscProgress } = this;
    const cursor = [row, col, modes.cursorVisible, modes.cursorShape];
    const colors = this.#signals.palette.serialize();
    return this.#reader.getRevision([
      ...cursor,
      rows,
      cols,
      inAltScreen,
      oscTitle,
      oscProgress,
      colors,
    ]);
  }

  /** Increases whenever rows scroll off the main screen or it is cleared. It is not a count. */
  get scrolls(): number {
    this.#skipper.flush();
    return this.#emulator.scrolls;
  }

  /** The size of the grid. */
  get size(): PtySize {
    return this.#emulator.size;
  }

  /** The cursor's cell, counted from 0 and always inside the grid. */
  get cursorPosition(): Position {
    this.#skipper.flush();
    return this.#emulator.cursor;
  }

  /** The modes that the program has set. */
  get modes(): TerminalModes {
    return this.#emulator.modes;
  }

  /** The colours of the theme, with the program's changes. */
  get colors(): TerminalColors {
    return this.#signals.palette.colors;
  }

  /**
   * The time in ms until an open synchronized frame (mode 2026) counts as closed, at most 1,000. It
   * is 0 if the screen displays no incomplete frame.
   */
  get frameTimeLeft(): number {
    return this.#frameDeadline === undefined ? 0 : Math.max(this.#frameDeadline - clock.now(), 0);
  }

  /** Whether the program has switched to the alternate screen. */
  get inAltScreen(): boolean {
    return this.#emulator.inAltScreen;
  }

  /** The latest OSC 0 or 2 text, or `""`. */
  get oscTitle(): string {
    return this.#signals.title;
  }

  /** The latest OSC 9 payload, or `""`. ConEmu progress reads `4;<state>;<percent>`. */
  get oscProgress(): string {
    return this.#signals.progress;
  }

  #notify(mayHaveChanged: boolean): void {
    try {
      for (let item; (item = this.#signals.take());) {
        if (typeof item === "string") this.#options.onReply?.(encoder.encode(item));
        else if ("type" in item) this.#eventListeners.emit(item);
        else this.#statusListeners.emit(item);
      }
    } finally {
      if (mayHaveChanged) this.#changeListeners.emit();
    }
  }
}

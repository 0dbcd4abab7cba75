import { Listeners } from "../listeners.ts";
import type { PlainLineSink, Skipper } from "../skip/skipper.ts";
import { DEFAULT_PEN, type Emulator, type Pen, type RowSink } from "../xterm/emulator.ts";
import { isWrapped, type Row } from "../xterm/row.ts";
import { FrameFilter } from "./frame_filter.ts";
import { LineBuffer } from "./line_buffer.ts";
import { type Line, LINE_END, type LineFormat, REPEATED_LINE, TEXT } from "./line_format.ts";
import { LineJoiner } from "./line_joiner.ts";

/** Options of a {@linkcode LineLog}. */
export interface LineLogOptions {
  /** The bytes of lines that are retained for each screen. */
  capacity: number;
  /** With false, rows are logged without their styles. Default: true. */
  hasStyles?: boolean;
  /** With false, lines that scroll off the alternate screen are discarded. Default: true. */
  logsAltScreen?: boolean;
}

/** The lines that have not left a screen. The first has the number `end` of the screen's buffer. */
export interface ScreenLines<T extends Line = string> {
  /** One for each logical line, blank ones at the end included. */
  lines: T[];
  /** The index of the cursor's line, or the number of lines if the screen is not in use. */
  cursorIndex: number;
  /** The index of the line on the first row. */
  topIndex: number;
  /** The part of that line that has scrolled off. It is empty if the line starts on the screen. */
  head: T;
  /** For each line, whether it repeats the previous frame. It is empty if none does. */
  repeats: boolean[];
}

/** The state of the log for one screen. */
interface ScreenLog {
  buffer: LineBuffer;
  joiner: LineJoiner;
  /** The result of the last `getScreenLines` in the `TEXT` format. */
  cache?: { revision: number; screen: ScreenLines };
}

/**
 * All output of an emulator as numbered logical lines: those in a buffer, which are final, and then
 * those on the screen. The alternate screen has its own buffer, which lasts while it is in use.
 */
export class LineLog implements RowSink, PlainLineSink {
  /** Called before lines are evicted. A listener may read the buffers, but not the screen. */
  readonly beforeEviction: Listeners<[]> = new Listeners();
  /** Called during emulation, before the alternate screen and its buffer are discarded. */
  readonly beforeAltScreenEnd: Listeners<[]> = new Listeners();
  /** Set by the owner when it has discarded output without emulating it. */
  hasGap = false;
  /** Whether a buffer may contain `REPEATED_LINE`. */
  hasRepeats = false;
  readonly #emulator: Emulator;
  readonly #skipper: Skipper;
  readonly #options: Required<LineLogOptions>;
  readonly #frames = new FrameFilter();
  readonly #main: ScreenLog;
  #alt: ScreenLog | undefined;
  /** The number of rows at the top of the scroll region that are already in the log. */
  #loggedRowCount = 0;

  constructor(emulator: Emulator, skipper: Skipper, options: LineLogOptions) {
    this.#emulator = emulator;
    this.#skipper = skipper;
    this.#options = { hasStyles: true, logsAltScreen: true, ...options };
    this.#main = this.#createScreenLog(this.#frames);
    emulator.rowSink = skipper.lineSink = this;
  }

  /** The lines that have left the main screen. */
  get main(): LineBuffer {
    return this.#main.buffer;
  }

  /** The lines that have left the alternate screen, or `undefined` if that is not in use. */
  get alt(): LineBuffer | undefined {
    return this.#emulator.inAltScreen ? this.#active.buffer : undefined;
  }

  /** Changes whenever a line may have. Call `flush` first. */
  get revision(): number {
    return this.#emulator.revision;
  }

  /** Copies of the rows that have scrolled off the main screen, of the line on its first row. */
  get headRows(): readonly Row[] {
    return this.#main.joiner.headRows;
  }

  /** The first row of the main screen if it continues `headRows`, or else `undefined`. */
  getWrappedTopRow(): Row | undefined {
    const [row] = this.#emulator.getUnloggedRows("main");
    return this.headRows.length > 0 && isWrapped(row) ? row : undefined;
  }

  /** Emulates the output that the skipper has buffered. Call it before a read of the screen. */
  flush(): void {
    this.#skipper.flush();
  }

  /** Flushes at the end of the output, which may be inside a character. */
  end(): void {
    this.#skipper.end();
  }

  /** The lines on the screen that belongs to `buffer`. Do not modify the result. */
  getScreenLines<T extends Line>(buffer: LineBuffer, format: LineFormat<T>): ScreenLines<T> {
    const log = buffer === this.main ? this.#main : this.#active;
    const { revision } = this;
    if (format as unknown !== TEXT) return this.#readScreen(log, format);
    if (log.cache?.revision !== revision) {
      log.cache = { revision, screen: this.#readScreen(log, TEXT) };
    }
    return log.cache.screen as ScreenLines<T>;
  }

  /** Records that the program has received a line of input, after which a repeat is new output. */
  recordSubmit(): void {
    this.#frames.reset();
  }

  /** Makes the alternate screen the main screen, and its lines part of the main log. */
  keepAltScreen(): void {
    this.flush();
    if (!this.#emulator.inAltScreen) return;
    const alt = this.#active;
    this.#emulator.replaceMainScreen();
    this.#main.joiner.close();
    this.main.merge(alt.buffer);
    const rows = [...alt.joiner.takeHeadRows(), this.#emulator.getRow(0)];
    rows.slice(0, -1).forEach((row, y) => this.#main.joiner.add(row, rows[y + 1]));
    this.#alt = undefined;
  }

  onRowLeave(row: Row, next: Row | undefined, screen: "main" | "alt"): void {
    if (this.#loggedRowCount > 0) this.#loggedRowCount--;
    else if (screen === "alt") this.isLogging && this.#active.joiner.add(row, next);
    else {
      this.#frames.addRow();
      this.#main.joiner.add(row, next);
    }
  }

  onScrollbackErase(): void {
    this.#main.joiner.close();
    this.#frames.startFrame(this.main.end, this.#emulator.size.rows);
  }

  onAltScreenEnd(): void {
    this.#emulator.revision++;
    this.beforeAltScreenEnd.emit();
    this.#emulator.revision++;
    // A read cursor may keep a reference to the buffer.
    this.#alt?.buffer.evict(0);
    this.#alt = undefined;
  }

  takeHeadRows(): Row[] {
    return this.#main.joiner.takeHeadRows();
  }

  get isLogging(): boolean {
    return this.#options.logsAltScreen || !this.#emulator.inAltScreen;
  }

  get segmentBytes(): number {
    return this.main.segmentBytes;
  }

  get acceptsPlainLines(): boolean {
    return this.#emulator.inAltScreen || !this.#frames.isActive;
  }

  addPlainLines(bytes: Uint8Array, lineCount: number, pen: Pen): void {
    const emulator = this.#emulator;
    const { top, bottom } = emulator.margins;
    const screen = emulator.inAltScreen ? "alt" : "main";
    for (let y = top; y < bottom; y++) {
      this.onRowLeave(emulator.getRow(y), emulator.getRow(y + 1), screen);
    }
    this.#loggedRowCount = bottom - top + 1;
    this.#active.buffer.addSegment(bytes, lineCount, pen);
  }

  evict(): void {
    if (!this.main.isOverCapacity && !this.#alt?.buffer.isOverCapacity) return;
    this.beforeEviction.emit();
    this.main.evict();
    this.#alt?.buffer.evict();
    // Without its original, a repeat would be missing from the history.
    if (this.main.start > this.#frames.originLine) this.#frames.reset();
  }

  get #active(): ScreenLog {
    return this.#emulator.inAltScreen ? this.#alt ??= this.#createScreenLog() : this.#main;
  }

  #createScreenLog(frames?: FrameFilter): ScreenLog {
    const buffer = new LineBuffer(this.#options.capacity);
    const onLine = (line: string, isPiece: boolean): void => {
      const isRepeat = frames?.isActive === true && frames.add(line);
      this.hasRepeats ||= isRepeat;
      buffer.addLine(isRepeat ? REPEATED_LINE : line, isPiece);
    };
    return { buffer, joiner: new LineJoiner({ hasStyles: this.#options.hasStyles, onLine }) };
  }

  #readScreen<T extends Line>(log: ScreenLog, format: LineFormat<T>): ScreenLines<T> {
    const emulator = this.#emulator;
    const isMain = log === this.#main;
    const isComparing = isMain && this.#frames.isComparing;
    const encoded: string[] = [];
    const joiner = log.joiner.fork({
      hasStyles: this.#options.hasStyles && (format.hasStyles || isComparing),
      // A full-screen program moves the cursor with tabs, and pads its rows with spaces.
      asDisplayed: !isMain,
      onLine: (line) => encoded.push(line),
    });
    const rows = emulator.getUnloggedRows(isMain ? "main" : "alt");
    const topRow = rows.length - emulator.size.rows;
    const cursorRow = log === this.#active ? topRow + emulator.cursor.row : -1;
    let [topIndex, cursorIndex, head] = [0, -1, ""];
    rows.forEach((row, y) => {
      if (!isWrapped(row)) joiner.close();
      if (y === topRow) [topIndex, head] = [encoded.length, joiner.head];
      if (y === cursorRow) cursorIndex = encoded.length;
      joiner.add(row, rows[y + 1]);
    });
    return {
      lines: format.decode(encoded.join(LINE_END) + LINE_END, DEFAULT_PEN),
      cursorIndex: cursorIndex < 0 ? encoded.length : cursorIndex,
      topIndex,
      head: format.decode(head + LINE_END, DEFAULT_PEN)[0],
      repeats: isComparing ? this.#frames.findRepeats(encoded) : [],
    };
  }
}

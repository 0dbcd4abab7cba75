// The package's main file is CommonJS, which takes Deno five times as long to load.
import { Terminal as UntypedTerminal } from "@xterm/headless/lib-headless/xterm-headless.mjs";
import type { Terminal } from "@xterm/headless";
import type { PtySize, Theme } from "../types.ts";
import type {
  Charset,
  Core,
  InputHandler,
  Line,
  Parser,
  Pen,
  PrintHandler,
  PublicTerminal,
  Screen,
} from "./internals.ts";
import { KeyboardModes, type KittyFlagStack } from "./sequences/keyboard.ts";
import { DEFAULT_PEN } from "./sequences/pen.ts";

/** The methods run during parsing, so they must not write to the emulator. */
export interface StateListener {
  /** Receives the reply to a query. */
  onReply?(reply: string): void;
  /** The program has reset the terminal. */
  onReset?(): void;
  /** The program has sent BEL. */
  onBell?(): void;
  /** The colour scheme to report. The default is `dark`. */
  readonly theme?: Theme;
}

/** Receives the rows that leave a screen. It is called during emulation. */
export interface RowSink {
  /** `row` is about to scroll off or be cleared. `next` is the row that follows it. */
  onRowLeave(row: Line, next: Line | undefined, screen: "main" | "alt"): void;
  /** The program has erased the scrollback of a blank main screen (ED 3). */
  onScrollbackErase(): void;
  /** The program is about to switch from the alternate screen to the main one. */
  onAltScreenEnd(): void;
  /** Returns the rows that have scrolled off, of the line on the main screen's first row. */
  takeHeadRows(): Line[];
}

/** The state that DECSC saves. */
export interface SavedCursor extends Pen {
  x: number;
  y: number;
  origin: boolean;
  charsets: Charset[];
  glevel: number;
}

/** Returns the state that DECRC restores if DECSC has not saved one. */
export function createHomeCursor(): SavedCursor {
  return { x: 0, y: 0, ...DEFAULT_PEN, origin: false, charsets: [], glevel: 0 };
}

/** The rows of a screen, and the cursor's position on it. */
export interface ScreenContent {
  lines: Line[];
  x: number;
  y: number;
}

/** DECOM. */
export const ORIGIN_MODE = 6;

const singleMode = { params: new Int32Array(1), length: 1 };

/** The size reports of XTWINOPS, which xterm passes to a handler only if they are enabled. */
const WINDOW_OPTIONS = {
  getWinSizePixels: true,
  getCellSizePixels: true,
  getWinSizeChars: true,
  getScreenSizeChars: true,
};

/** An xterm instance with no scrollback, and the state of the sequences that it does not handle. */
export class EmulatorState {
  readonly xterm: Terminal;
  readonly core: Core;
  readonly handler: InputHandler;
  readonly parser: Parser;
  /** The active screen, whether that is the main or the alternate one. */
  readonly screen: Screen;
  /** xterm's own `print`, which `handler.print` replaces. */
  readonly xtermPrint: PrintHandler;
  readonly listener: StateListener;
  rowSink: RowSink | undefined;
  /** The carriage returns since the last text or line feed. The first counts as 0 after a title. */
  returnCount = 0;
  rows: number;
  cols: number;
  inAltScreen = false;
  /**
   * The other screen, which has no lines before the first switch. xterm's alternate buffer is not
   * used, because it has its own margins and tab stops, and loses its content at each switch.
   */
  inactiveScreen: ScreenContent = { lines: [], x: 0, y: 0 };
  readonly saved: Record<"main" | "alt", SavedCursor> = {
    main: createHomeCursor(),
    alt: createHomeCursor(),
  };
  keyboard = new KeyboardModes();
  /** The number of the mode that selects the mouse encoding, or 0. */
  mouseEncoding = 0;
  /** DECTCEM. */
  isCursorVisible = true;
  /** The parameter of DECSCUSR. */
  cursorStyle = 0;
  /** Whether DECSCA has turned on protection, since the last full reset. */
  hasProtectedCells = false;
  /** Mode 2027. */
  joinsClusters = false;
  /** Whether nothing has been printed since the last absolute cursor move. */
  isAfterAbsoluteMove = false;
  /** The start of the sequence that the parser is in, if it is in one. */
  incompleteSequence = "";
  /** Increases when a row leaves the main screen, or that screen is cleared. */
  scrolls = 0;
  /** The cells of an erased row from each column on, cached for copying. */
  blankTails: Uint32Array[] = [];
  /** A flag for each row that may have changed. It is ignored if `isAllDirty` is set. */
  dirtyRows: Uint8Array;
  isAllDirty = true;
  #modes: Terminal["modes"] | undefined;

  constructor({ rows, cols }: PtySize, listener: StateListener) {
    this.xterm = new (UntypedTerminal as unknown as typeof Terminal)({
      rows,
      cols,
      scrollback: 0,
      logLevel: "off",
      allowProposedApi: true,
      windowOptions: WINDOW_OPTIONS,
    });
    this.core = (this.xterm as unknown as PublicTerminal)._core;
    const handler = this.handler = this.core._inputHandler;
    this.parser = handler._parser;
    this.screen = handler._activeBuffer;
    this.xtermPrint = handler.print.bind(handler);
    this.listener = listener;
    this.rows = rows;
    this.cols = cols;
    this.dirtyRows = new Uint8Array(rows);
  }

  /** xterm's modes. Its getter allocates, so the result is cached until `invalidateModes`. */
  get modes(): Terminal["modes"] {
    return this.#modes ??= this.xterm.modes;
  }

  /** The kitty keyboard flags of the active screen. */
  get kittyFlags(): KittyFlagStack {
    return this.inAltScreen ? this.keyboard.alt : this.keyboard.main;
  }

  /** Must be called when a sequence makes xterm change a mode. */
  invalidateModes(): void {
    this.#modes = undefined;
  }

  /** Sets or resets a private mode that xterm implements. */
  setXtermMode(mode: number, isSet: boolean): void {
    singleMode.params[0] = mode;
    if (isSet) this.handler.setModePrivate(singleMode);
    else this.handler.resetModePrivate(singleMode);
    this.invalidateModes();
  }

  /** Returns the rows and the cursor of the main or the alternate screen. */
  getContent(name: "main" | "alt"): ScreenContent {
    if (this.inAltScreen !== (name === "alt")) return this.inactiveScreen;
    const { lines, x, y } = this.screen;
    const rows: Line[] = [];
    for (let row = 0; row < this.rows; row++) rows.push(lines.get(row));
    return { lines: rows, x, y };
  }

  /** Reports a row that is about to leave `screen`. */
  reportRow(row: Line, next: Line | undefined, screen: "main" | "alt" = "main"): void {
    if (screen === "main") this.scrolls++;
    this.rowSink?.onRowLeave(row, next, screen);
  }

  markDirty(y: number): void {
    this.dirtyRows[y] = 1;
  }

  markAllDirty(): void {
    this.isAllDirty = true;
  }
}

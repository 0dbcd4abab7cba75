export type { PtySize } from "../base/size.ts";

/** A cell of the screen, counted from 0. */
export interface Position {
  /** Row, from the top. */
  row: number;
  /** Column, from the left. */
  col: number;
}

/** An index into the 256-colour palette, or `#rrggbb`. */
export type Color = number | string;

/** How text is drawn. A default colour and an attribute that is off are absent. */
export interface Style {
  /** Foreground colour. */
  fg?: Color;
  /** Background colour. */
  bg?: Color;
  /** Bold. */
  bold?: true;
  /** Faint. */
  dim?: true;
  /** Italic. */
  italic?: true;
  /** Underlined. */
  underline?: true;
  /** The kind of underline, unless it is a single line. `underline` is then also set. */
  underlineStyle?: "double" | "curly" | "dotted" | "dashed";
  /** Blinking. */
  blink?: true;
  /** Foreground and background swapped. */
  inverse?: true;
  /** Concealed. */
  invisible?: true;
  /** Crossed out. */
  strikethrough?: true;
  /** Overlined. */
  overline?: true;
  /** The target of a hyperlink (OSC 8). The program chooses it, so check its scheme before use. */
  link?: string;
}

/** A run of text in one style. */
export interface Span extends Style {
  /** The characters. */
  text: string;
  /** The number of cells that they cover. */
  width: number;
}

/** What changed between two snapshots. Rows count from 1. */
export type ScreenUpdate =
  | { kind: "full"; lines: string[] }
  | { kind: "diff"; changes: { row: number; text: string }[] }
  | { kind: "unchanged" };

/** One row of the grid, as text. */
export interface ScreenRow {
  /** The row's text. Trailing spaces are kept only if the next row continues this one. */
  text: string;
  /** Whether this row continues the one above, after a soft wrap. */
  wrapped: boolean;
}

/** The modes that the program has set. Most of them select the encoding of input. */
export interface TerminalModes {
  /** Cursor keys are sent as `SS3` sequences (DECCKM). */
  applicationCursorKeys: boolean;
  /** Pasted text is bracketed (mode 2004). */
  bracketedPaste: boolean;
  /** The mouse events that the program has requested. */
  mouseTracking: "none" | "x10" | "vt200" | "drag" | "any";
  /** The encoding of mouse events (modes 1005, 1006, 1015 and 1016). */
  mouseEncoding: "default" | "utf8" | "sgr" | "urxvt" | "sgr-pixels";
  /** A synchronized-output frame is open (mode 2026). */
  synchronizedOutput: boolean;
  /** The cursor is shown (DECTCEM). */
  cursorVisible: boolean;
  /** The shape of the cursor (DECSCUSR). */
  cursorShape: "block" | "underline" | "bar";
  /** The program receives focus and blur events (mode 1004). */
  focusReporting: boolean;
  /** The flags of the kitty keyboard protocol for the active screen, or 0 if it is off. */
  kittyKeyboardFlags: number;
  /** The level of xterm's modifyOtherKeys, or 0 if it is off. */
  modifyOtherKeys: 0 | 1 | 2;
}

/** The initial colours of a terminal. */
export type Theme = "dark" | "light";

/** The current colours of a terminal, each as `#rrggbb`. */
export interface TerminalColors {
  /** The colour of text that has none set. */
  readonly foreground: string;
  /** The colour behind text that has none set. */
  readonly background: string;
  /** The colour of the cursor. */
  readonly cursor: string;
  /** The 256 indexed colours. */
  readonly palette: readonly string[];
}

/** A request of the program that does not change the screen. The terminal only reports it. */
export type TerminalEvent =
  /** The BEL character. */
  | { type: "bell" }
  /** A desktop notification: OSC 9, 99 or 777. */
  | { type: "notification"; title?: string; body: string }
  /** A clipboard write: OSC 52. `truncated` is set if it was longer than 768 KiB. */
  | { type: "clipboard"; text: string; truncated?: true };

/** A program's report of its own state. */
export type StatusReport =
  /** `OSC 7501`. A report with an `id` is about a sub-task. */
  | {
    source: "status";
    state: "idle" | "working" | "done" | "blocked" | "error" | "clear";
    kind?: "permission" | "question" | "auth";
    id?: string;
    app?: string;
    message?: string;
  }
  /** `OSC 9;4`: a progress bar is running (`working`), or is removed, failed or paused (`clear`). */
  | { source: "progress"; state: "working" | "clear" }
  /** A shell's prompt marker (`OSC 133;A`), a reset or `clearOsc`: earlier reports are invalid. */
  | { source: "reset" };

/** A rectangle of cells. An omitted field extends it to the edge of the screen. */
export interface Region {
  /** The first row, from 0. */
  row?: number;
  /** The first column, from 0. */
  col?: number;
  /** The height. */
  rows?: number;
  /** The width. */
  cols?: number;
}

/**
 * The styles that text must have. `false` requires the default colour or an attribute that is off.
 * A colour may also be the name of an ANSI colour, such as `red` or `brightRed`.
 */
export type StyleFilter = { [Name in keyof Style]?: Style[Name] | false };

/** The part of a `RegExp` with the flags `gm` that a search uses, for other regex engines. */
export interface Pattern {
  /** The index at which `exec` starts to search. */
  lastIndex: number;
  /** The next match, then its groups, with its `index`. */
  exec(text: string): ((string | undefined)[] & { index: number }) | null;
  /** The pattern as error messages show it. */
  toString(): string;
}

/** Options of `LiveTerminal.find`. */
export interface FindOptions {
  /** Search only these cells. */
  region?: Region;
  /** Keep only the matches whose characters all have this style. Spaces between them need not. */
  style?: StyleFilter;
}

/** Text that was found on the screen. */
export interface ScreenMatch {
  /** The matched text. */
  text: string;
  /** A pattern's capture groups, from the first. */
  groups: (string | undefined)[];
  /** The cell of its first character. */
  position: Position;
  /** The cell of its last character. */
  end: Position;
  /** The matched cells as runs of one style. */
  spans: Span[];
}

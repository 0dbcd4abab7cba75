// The private members of @xterm/headless that livepty uses. The version is pinned, and
// test/terminal/xterm/internals.test.ts reports what another version has changed.
import type { Style } from "../types.ts";

/** A cell is three words of `Line._data`: content, foreground and background. */
export const CELL = 3;
/** Content: the code point, which is 0 in a cell that was never written. */
export const CODE_POINT = 0x1fffff;
/** Content: the text is in `Line._combined`. */
export const COMBINED = 0x200000;
/** Content: the bit offset of the width, which is 0 in the right half of a wide character. */
export const WIDTH_SHIFT = 22;
/** The content of an erased cell. */
export const BLANK = 1 << WIDTH_SHIFT;

/** Foreground and background: the format of the low 24 bits. 0 is the default colour. */
export const COLOR_MODE = 0x3000000;
/** The colour mode of palette indexes. */
export const PALETTE = 0x2000000;
/** The colour mode of 24-bit colours. */
export const RGB = 0x3000000;
/** Foreground and background: the colour and its mode. */
export const COLOR = 0x3ffffff;
/** The attributes in the foreground word. */
export const FG_FLAGS = {
  inverse: 1 << 26,
  bold: 1 << 27,
  underline: 1 << 28,
  blink: 1 << 29,
  invisible: 1 << 30,
  strikethrough: 1 << 31,
} as const;
/** The attributes in the background word. */
export const BG_FLAGS = { italic: 1 << 26, dim: 1 << 27, overline: 1 << 30 } as const;

/** Background: the cell has an `Extension`. */
export const EXTENDED = 1 << 28;
/** Background: a selective erase keeps the cell (DECSCA). */
export const PROTECTED = 1 << 29;

/** The parser's state between sequences. */
export const GROUND = 0;

/** The current colours and attributes, as a cell's second and third word. */
export interface Pen {
  fg: number;
  bg: number;
  /** Valid only if `bg` has the `EXTENDED` bit. */
  extended: Extension;
}

/** Returns the link and the underline style of a pen, or `undefined` if it has neither. */
export const getExtension = (pen: Pen): Extension | undefined =>
  pen.bg & EXTENDED ? pen.extended : undefined;

/** One row of cells. */
export interface Line extends WrittenState {
  _data: Uint32Array;
  _combined: Record<number, string>;
  /** By column. An entry is valid only if its cell has the `EXTENDED` bit. */
  _extendedAttrs: Record<number, Extension>;
  length: number;
  /** Whether the cursor entered this row by a soft wrap. */
  isWrapped: boolean;
  clone(): Line;
}

/** xterm's normal buffer, with the active screen. With no scrollback, line `y` is row `y`. */
export interface Screen {
  lines: {
    length: number;
    maxLength: number;
    get(y: number): Line;
    set(y: number, line: Line): void;
    /** Moves the first line to the end. */
    recycle(): Line;
  };
  /** The cursor's column. It equals the column count while a wrap is pending. */
  x: number;
  y: number;
  scrollTop: number;
  scrollBottom: number;
  /** The tab stops, by column. */
  tabs: Record<number, boolean>;
  getBlankLine(): Line;
}

/** The parameters of a control sequence. An omitted one is 0. */
export type Params = { params: Int32Array; length: number };

/** Receives the code points from index `start` up to `end`. */
export type PrintHandler = (codes: Uint32Array, start: number, end: number) => void;

/** Maps ASCII characters to those of another character set. ASCII itself is `undefined`. */
export type Charset = Record<string, string> | undefined;

/** Whether `charset` is DEC Special Graphics. The only other one is the UK set. */
export const isLineDrawing = (charset: Charset): boolean => charset?.q !== undefined;

/** The state machine that turns code points into calls of the `InputHandler`. */
export interface Parser {
  currentState: number;
  /** The join state of the last cluster printed, or 0 after anything but text. */
  precedingJoinState: number;
  /** Both are keyed by the bytes of the prefix, the intermediates and the final. */
  _csiHandlers: Record<number, unknown[]>;
  _escHandlers: Record<number, unknown[]>;
  /** Keyed by the code of the control character. */
  _executeHandlers: Record<number, () => void>;
  parse(codes: Uint32Array, length: number): void;
}

/** Executes text and sequences. The parser looks up `print` at each call. */
export interface InputHandler {
  _parser: Parser;
  _activeBuffer: Screen;
  /** A soft reset replaces this object. */
  _curAttrData: Pen;
  _parseBuffer?: Uint32Array;
  print: PrintHandler;
  setModePrivate(params: Params): void;
  resetModePrivate(params: Params): void;
  softReset(): void;
}

/** The object behind the public `Terminal`. */
export interface Core {
  options: object;
  _inputHandler: InputHandler;
  _bufferService: { scroll(erased: Pen, isWrapped?: boolean): void };
  /** The four slots G0 to G3, the index of the active slot, and its character set. */
  _charsetService: { _charsets: Charset[]; glevel: number; charset?: Charset };
}

/** The private side of the public `Terminal`. */
export interface PublicTerminal {
  _core: Core;
  _publicOptions: object;
}

// The types below are not xterm's.

/** The styles that do not fit in a cell's words. xterm copies the reference along with the cell. */
export interface Extension {
  readonly link?: string;
  /** The sub-parameter of SGR 4, unless that is a single underline. */
  readonly underline?: number;
}

/** The properties that as_written.ts adds to a row. */
export interface WrittenState {
  /** The column after the last output on this row. */
  writtenEnd?: number;
  /** What the cells do not hold of that output, in order. */
  edits?: RowEdit[];
  /** An erase has given the cells after the text a background colour. */
  isPainted?: boolean;
}

/** Replaces `length` spaces of a row's text, from UTF-16 `index` on, by `text`. */
export interface RowEdit {
  index: number;
  length: number;
  text: string;
  style: Style;
  /** The memory cost of this edit and the earlier ones of its row. */
  totalCost: number;
}

import { type ITheme, Terminal } from "@xterm/xterm";
import type { PtySize } from "../../base/size.ts";
import { FONTS } from "../../formats/write/markup.ts";
import type { ScreenMessage } from "../../http/attach/protocol.ts";
import {
  getClusterWidth,
  getJoinState,
  getNextJoinState,
} from "../../terminal/screen/char_width.ts";
import type { KeyModes } from "../../terminal/input/encode_key.ts";
import { getDefaultColors } from "../../terminal/screen/palette.ts";
import type { Position, TerminalColors } from "../../terminal/types.ts";

/** The font size if the screen fits the window. */
export const FONT_SIZE_PX = 14;

const EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}][\ufe0f\u200d]*/gu;
const COLORS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

// deno-lint-ignore no-control-regex
const OPEN_LINK = /\x1b\]8;;(?![\x07\x1b])/g;

/** The element of a row or a line, and its text. */
export interface ScreenRowElement {
  element: Element;
  text: string;
}

/** A session's screen on the page: an xterm.js with the server's colours and character widths. */
export class LiveScreen {
  readonly terminal: Terminal;
  #wrapped: number[] = [];
  readonly #keyboardModes: KeyModes = {};

  constructor(parent: HTMLElement, size: PtySize) {
    const terminal = this.terminal = new Terminal({
      ...size,
      theme: toTheme(getDefaultColors()),
      // The page opens links itself.
      linkHandler: { activate() {} },
      scrollback: 0,
      fontSize: FONT_SIZE_PX,
      fontFamily: FONTS,
      // With less, the edge of a row clips underscores.
      lineHeight: 1.1,
      drawBoldTextInBrightColors: false,
      allowProposedApi: true,
    });
    terminal.open(parent);
    registerWidths(terminal);
    terminal.parser.registerCsiHandler({ prefix: "=", final: "u" }, ([flags]) => {
      this.#keyboardModes.kittyKeyboardFlags = flags as number;
      return true;
    });
    terminal.parser.registerCsiHandler({ prefix: ">", final: "m" }, ([, level]) => {
      this.#keyboardModes.modifyOtherKeys = level as KeyModes["modifyOtherKeys"];
      return true;
    });
    // On the main screen, xterm.js draws no cursor until it has had the focus.
    terminal.write("\x1b[?1049h");
    this.typing = false;
  }

  /** Whether it accepts keys. If not, it cannot have the focus, and so cannot trap Tab. */
  get typing(): boolean {
    return !this.terminal.options.disableStdin;
  }

  set typing(on: boolean) {
    this.terminal.options.disableStdin = this.terminal.textarea!.disabled = !on;
  }

  get hasFocus(): boolean {
    return document.activeElement === this.terminal.textarea;
  }

  get fontSize(): number {
    return this.terminal.options.fontSize!;
  }

  set fontSize(pixels: number) {
    this.terminal.options.fontSize = pixels;
  }

  get size(): PtySize {
    return { rows: this.terminal.rows, cols: this.terminal.cols };
  }

  get cursor(): Position {
    const { cursorY, cursorX } = this.terminal.buffer.active;
    return { row: cursorY, col: cursorX };
  }

  /** The size of a cell, in pixels. */
  get cell(): { width: number; height: number } {
    const { style } = this.terminal.element!.querySelector<HTMLElement>(".xterm-screen")!;
    const { rows, cols } = this.terminal;
    return { width: parseFloat(style.width) / cols, height: parseFloat(style.height) / rows };
  }

  /** The modes that select the encoding of a key. */
  get keyModes(): KeyModes {
    const applicationCursorKeys = this.terminal.modes.applicationCursorKeysMode;
    return { ...this.#keyboardModes, applicationCursorKeys };
  }

  /** The rows of each line. The text comes from the buffer, since rows out of view are not drawn. */
  getLines(): ScreenRowElement[][] {
    const { element, buffer } = this.terminal;
    const lines: ScreenRowElement[][] = [];
    for (const [index, row] of element!.querySelectorAll(".xterm-rows > div").entries()) {
      const isWrappedBelow = this.#wrapped.includes(index + 1);
      const text = buffer.active.getLine(index)?.translateToString(true) ?? "";
      const entry = { element: row, text: isWrappedBelow ? text : text.trimEnd() };
      if (index > 0 && this.#wrapped.includes(index)) lines.at(-1)!.push(entry);
      else lines.push([entry]);
    }
    return lines;
  }

  /** The cell at a point of the window. It may be outside the screen. */
  getCellAt(x: number, y: number): Position {
    const { left, top } = this.terminal.element!.getBoundingClientRect();
    const { width, height } = this.cell;
    return { row: Math.floor((y - top) / height), col: Math.floor((x - left) / width) };
  }

  /** Draws what the server has sent. */
  paint({ rows, cols, data, wrapped, colors }: ScreenMessage): Promise<void> {
    this.terminal.resize(cols, rows);
    if (colors) this.terminal.options.theme = toTheme(colors);
    this.#wrapped = wrapped;
    // xterm.js allocates an entry each time that a link without an id is painted.
    const text = data.replace(OPEN_LINK, "\x1b]8;id=0;");
    return new Promise((resolve) => this.terminal.write(text, resolve));
  }
}

function toTheme({ foreground, background, cursor, palette }: TerminalColors): ITheme {
  const named = COLORS.flatMap((name, index) => [
    [name.toLowerCase(), palette[index]],
    [`bright${name}`, palette[index + 8]],
  ]);
  const extendedAnsi = palette.slice(16);
  return { foreground, background, cursor, extendedAnsi, ...Object.fromEntries(named) };
}

/** Makes xterm.js follow `wcwidth`, and join grapheme clusters while mode 2027 is set. */
function registerWidths(terminal: Terminal): void {
  let joinsClusters = false;
  for (const final of ["h", "l"]) {
    terminal.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
      if (modes.includes(2027)) joinsClusters = final === "h";
      return false;
    });
  }
  terminal.unicode.register({
    version: "livepty",
    wcwidth: (code) => getClusterWidth(getJoinState(code)) as 0 | 1 | 2,
    charProperties: (code, before) => getNextJoinState(code, before, joinsClusters),
  });
  terminal.unicode.activeVersion = "livepty";
  // In one element, the browser would join the cells of an emoji sequence and shift the row.
  terminal.registerCharacterJoiner((text) =>
    Array.from(text.matchAll(EMOJI), ({ index, 0: cell }) => [index, index + cell.length])
  );
}

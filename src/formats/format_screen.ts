import { checkChoice, checkOptions } from "../base/checks.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import type { Position, PtySize, Span } from "../terminal/types.ts";
import { type Format, FORMATS, type TextFormat } from "./formats.ts";
import { svgToPng } from "./png/svg_to_png.ts";
import { createLineWriter } from "./write/line_writer.ts";
import { SvgWriter } from "./write/svg_writer.ts";

/** Options of {@linkcode formatScreen}. */
export interface FormatScreenOptions {
  /** Write only this many of the snapshot's last rows. Default: 0, which means all. */
  maxLines?: number;
}

/** A screen in the `json` format. */
export interface ScreenJson {
  /** The snapshot. */
  lines: string[];
  /**
   * The same rows as styled runs, followed by any rows that have a background colour but no text.
   */
  spans: Span[][];
  /** The terminal's size. */
  size: PtySize;
  /** The cursor's cell in the whole grid. */
  cursor: Position;
  /** The window title. */
  title: string;
  /** The latest progress report. */
  progress: string;
  /** Whether the alternate screen is shown. */
  altScreen: boolean;
  /** The terminal's revision. */
  revision: number;
}

/**
 * Formats a terminal's screen as a document that ends with a newline.
 *
 * @example
 * ```ts
 * import { formatScreen, LiveTerminal } from "@livepty/livepty/terminal";
 *
 * const terminal = new LiveTerminal();
 * terminal.feed("\x1b[32mpassed\x1b[0m");
 * console.log(formatScreen(terminal, "svg"));
 * ```
 *
 * @param terminal The terminal to read.
 * @param format One of `TEXT_FORMATS`.
 * @param options `maxLines`, to limit the rows.
 * @returns The document.
 * @throws {TypeError} If the format or an option is unknown.
 * @throws {RangeError} If `maxLines` is negative or fractional.
 */
export function formatScreen(
  terminal: LiveTerminal,
  format: TextFormat,
  options?: FormatScreenOptions,
): string;
/** Draws the screen as of the call. Rejects with a `RenderError` above 16 million pixels. */
export function formatScreen(
  terminal: LiveTerminal,
  format: "png",
  options?: FormatScreenOptions,
): Promise<Uint8Array<ArrayBuffer>>;
/** For a format that is chosen at run time: await the result. */
export function formatScreen(
  terminal: LiveTerminal,
  format: Format,
  options?: FormatScreenOptions,
): string | Promise<Uint8Array<ArrayBuffer>>;
export function formatScreen(
  terminal: LiveTerminal,
  format: Format,
  options: FormatScreenOptions = {},
): string | Promise<Uint8Array<ArrayBuffer>> {
  checkChoice("format", format ?? null, [...FORMATS]);
  checkOptions(options, ["maxLines"]);
  if (format === "png") return svgToPng(formatScreen(terminal, "svg", options));
  const { maxLines = 0 } = options;
  const lines = terminal.snapshot(maxLines);
  if (format === "text") return lines.map((line) => `${line}\n`).join("");

  const { size, cursorPosition: cursor } = terminal;
  const textRows = maxLines ? terminal.snapshot().length : lines.length;
  const top = textRows - lines.length;
  const grid = terminal.styledSnapshot();
  const paintedRows = Math.max(textRows, grid.findLastIndex((row) => row.length > 0) + 1);
  const spans = grid.slice(top, maxLines ? textRows : paintedRows);
  if (format === "json") {
    const screen: ScreenJson = {
      lines,
      spans,
      size,
      cursor,
      title: terminal.oscTitle,
      progress: terminal.oscProgress,
      altScreen: terminal.inAltScreen,
      revision: terminal.revision,
    };
    return `${JSON.stringify(screen)}\n`;
  }

  const writer = format !== "svg" ? createLineWriter(format, terminal.colors) : new SvgWriter({
    size: { rows: maxLines ? spans.length : size.rows, cols: size.cols },
    cursor: terminal.modes.cursorVisible
      ? { row: cursor.row - top, col: cursor.col, shape: terminal.modes.cursorShape }
      : undefined,
    colors: terminal.colors,
  });
  return spans.map((row) => writer.line(row)).join("") + writer.end();
}

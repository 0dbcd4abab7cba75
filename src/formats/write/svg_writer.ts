import { getDefaultColors } from "../../terminal/screen/palette.ts";
import { expandTabs } from "../../terminal/transcript/line_text.ts";
import type {
  Position,
  PtySize,
  Span,
  TerminalColors,
  TerminalModes,
} from "../../terminal/types.ts";
import { CELL, drawShape, SHAPE_RUN } from "./box_shapes.ts";
import {
  escapeText,
  FONTS,
  getBackground,
  getFontCss,
  getForeground,
  splitSpan,
} from "./markup.ts";
import { RenderError } from "../render_error.ts";

// Monospace glyphs are 0.6 em wide, so that at 15 px every cell starts on a whole pixel.
const FONT_SIZE_PX = 15;
const BASELINE_PX = 14;
const MARGIN_PX = 8;

// An SVG starts with its size, so all rows are buffered.
const MAX_LINES = 10_000;
const MAX_CELLS = 1_000_000;

/** The thickness of a bar or an underline cursor. */
const CURSOR_STROKE_PX = 2;

/** Options of an {@linkcode SvgWriter}. */
interface SvgOptions {
  /** The minimum size. The image grows to fit its rows. */
  size?: PtySize;
  cursor?: Position & { shape: TerminalModes["cursorShape"] };
  colors?: TerminalColors;
}

/** Draws rows as one SVG image, with every glyph aligned to the grid in any font. */
export class SvgWriter {
  #size: PtySize;
  readonly #cursor: SvgOptions["cursor"];
  readonly #colors: TerminalColors;
  #rows: Span[][] = [];
  #cellCount = 0;

  constructor({ size, cursor, colors = getDefaultColors() }: SvgOptions = {}) {
    this.#colors = colors;
    this.#size = size ?? { rows: 1, cols: 1 };
    this.#cursor = cursor;
  }

  line(spans: Span[]): string {
    const cols = spans.reduce((sum, span) => sum + span.width, 0);
    const rows = this.#rows.push(expandTabs(spans));
    this.#cellCount += cols;
    if (rows > MAX_LINES || this.#cellCount > MAX_CELLS) {
      throw new RenderError(
        `An SVG can have at most ${MAX_LINES} lines and ${MAX_CELLS} cells: ` +
          "use the html format, or draw only the last screen",
      );
    }
    this.#size = { rows: Math.max(this.#size.rows, rows), cols: Math.max(this.#size.cols, cols) };
    return "";
  }

  end(): string {
    const width = this.#size.cols * CELL.width + 2 * MARGIN_PX;
    const height = this.#size.rows * CELL.height + 2 * MARGIN_PX;
    const cursor = this.#cursor && this.#cursor.row >= 0 && this.#cursor.row < this.#size.rows
      ? drawCursor(this.#cursor, this.#colors.cursor)
      : "";
    return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" \
viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="${FONT_SIZE_PX}" \
fill="${this.#colors.foreground}" shape-rendering="crispEdges" \
style="font-variant-ligatures:none">
<rect width="100%" height="100%" fill="${this.#colors.background}"/>
<g transform="translate(${MARGIN_PX} ${MARGIN_PX})">
${this.#draw(drawBackground)}${cursor}${this.#draw(drawGlyphs)}</g>
</svg>
`;
  }

  #draw(layer: (span: Span, position: Position, colors: TerminalColors) => string): string {
    return this.#rows.map((spans, row) => {
      let col = 0;
      let drawn = "";
      for (const span of spans) {
        drawn += layer(span, { row, col }, this.#colors);
        col += span.width;
      }
      return drawn && `${drawn}\n`;
    }).join("");
  }
}

function drawBackground(span: Span, position: Position, colors: TerminalColors): string {
  const color = getBackground(span, colors);
  return color ? drawRect(position, span.width, color) : "";
}

function drawRect({ row, col }: Position, cells: number, color: string): string {
  return `<rect x="${col * CELL.width}" y="${row * CELL.height}" width="${cells * CELL.width}" \
height="${CELL.height}" fill="${color}"/>`;
}

function drawCursor(cursor: NonNullable<SvgOptions["cursor"]>, color: string): string {
  if (cursor.shape === "block") return drawRect(cursor, 1, `${color}80`);
  const [width, height] = cursor.shape === "bar"
    ? [CURSOR_STROKE_PX, CELL.height]
    : [CELL.width, CURSOR_STROKE_PX];
  return `<rect x="${cursor.col * CELL.width}" y="${(cursor.row + 1) * CELL.height - height}" \
width="${width}" height="${height}" fill="${color}"/>`;
}

function drawGlyphs(span: Span, { row, col }: Position, colors: TerminalColors): string {
  if (span.invisible) return "";
  const color = getForeground(span, colors);
  const css = getFontCss(span);
  const shared = `y="${row * CELL.height + BASELINE_PX}"${color ? ` fill="${color}"` : ""}` +
    (css && ` style="${css}"`);
  const isDecorated = span.underline || span.strikethrough || span.overline;
  let drawn = "";
  for (const piece of splitSpan(span)) {
    const x = col * CELL.width;
    const length = piece.width * CELL.width;
    col += piece.width;
    // A piece with a shape in it has a cell for each character, unless it has combining marks.
    const text = piece.text.length > piece.width ? piece.text : piece.text.replace(
      SHAPE_RUN,
      (run, _char, index) => {
        const corner = { x: x + index * CELL.width, y: row * CELL.height };
        drawn += drawShape(run, corner, color ?? colors.foreground);
        return " ".repeat(run.length);
      },
    );
    if (!isDecorated && text.trim() === "") continue;
    const placement = piece.monospaced
      ? `x="${x}" textLength="${length}"`
      : `x="${x + length / 2}" text-anchor="middle"`;
    // Chromium does not let a text inherit this.
    const spaces = text.includes(" ") ? ` xml:space="preserve"` : "";
    drawn += `<text ${placement} ${shared}${spaces}>${escapeText(text)}</text>`;
  }
  return drawn;
}

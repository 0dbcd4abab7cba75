// Escaping, colours and layout that the HTML and SVG writers share.
import { splitClusters } from "../../terminal/screen/clusters.ts";
import type { Color, Span, Style, TerminalColors } from "../../terminal/types.ts";

export const FONTS = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace";

const CSS_LINE_STYLES = { double: "double", curly: "wavy", dotted: "dotted", dashed: "dashed" };

const ENTITIES: Record<string, string> = { "\t": "\t", "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const UNSAFE_CHARACTER = /[&<>\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu;

/** Escapes element content. A code point that is invalid in XML or HTML becomes U+FFFD. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE_CHARACTER, (character) => ENTITIES[character] ?? "\ufffd");
}

/** Returns the CSS background colour, or `undefined` for the default. */
export function getBackground(
  { fg, bg, inverse }: Style,
  colors: TerminalColors,
): string | undefined {
  return inverse ? toCssColor(fg, colors) ?? colors.foreground : toCssColor(bg, colors);
}

/** Returns the CSS text colour, or `undefined` for the default. */
export function getForeground(
  style: Style,
  colors: TerminalColors,
): string | undefined {
  const { fg, bg, inverse, dim, invisible } = style;
  if (invisible) return "transparent";
  const color = inverse ? toCssColor(bg, colors) ?? colors.background : toCssColor(fg, colors);
  return dim ? `${color ?? colors.foreground}99` : color;
}

/** Returns the CSS declarations for weight, slant and text decoration. */
export function getFontCss(style: Style): string {
  const lines = (style.underline ? " underline" : "") +
    (style.strikethrough ? " line-through" : "") + (style.overline ? " overline" : "");
  const lineStyle = style.underlineStyle && CSS_LINE_STYLES[style.underlineStyle];
  return (style.bold ? "font-weight:bold;" : "") + (style.italic ? "font-style:italic;" : "") +
    (lines && `text-decoration:${lines.trimStart()};`) +
    (lineStyle ? `text-decoration-style:${lineStyle};` : "");
}

/** A part of a span. Unless it is `monospaced`, it is one cluster, of any width in a font. */
export interface SpanPiece {
  text: string;
  width: number;
  monospaced: boolean;
}

// Tabs, Latin letters and box drawing, which every monospace font has.
const MONOSPACED = /^[\t -\xac\xae-\u017f\u2500-\u259f]*$/;

/** Splits a span into the pieces that must each be aligned to the grid. */
export function splitSpan({ text, width }: Span): SpanPiece[] {
  if (MONOSPACED.test(text)) return [{ text, width, monospaced: true }];
  const parts: SpanPiece[] = [];
  for (const cluster of splitClusters(text, width)) {
    const monospaced = MONOSPACED.test(cluster.text);
    const last = parts.at(-1);
    if (monospaced && last?.monospaced) {
      last.text += cluster.text;
      last.width += cluster.width;
    } else parts.push({ text: cluster.text, width: cluster.width, monospaced });
  }
  return parts;
}

function toCssColor(color: Color | undefined, { palette }: TerminalColors): string | undefined {
  return typeof color === "number" ? palette[color] : color;
}

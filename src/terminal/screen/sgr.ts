// The sequences that set a style: SGR for colours and attributes, and OSC 8 for a hyperlink.
import type { Color, Style } from "../types.ts";

/** The underline styles, by the sub-parameter of SGR 4. 0 is no underline, and 1 a single one. */
export const UNDERLINE_STYLES: Style["underlineStyle"][] = [
  undefined,
  undefined,
  "double",
  "curly",
  "dotted",
  "dashed",
];

/** Returns the SGR parameters that set `style` after a reset, each preceded by a semicolon. */
export function formatSgrCodes(style: Style): string {
  let codes = "";
  if (style.bold) codes += ";1";
  if (style.dim) codes += ";2";
  if (style.italic) codes += ";3";
  if (style.underlineStyle) codes += `;4:${UNDERLINE_STYLES.indexOf(style.underlineStyle)}`;
  else if (style.underline) codes += ";4";
  if (style.blink) codes += ";5";
  if (style.inverse) codes += ";7";
  if (style.invisible) codes += ";8";
  if (style.strikethrough) codes += ";9";
  if (style.overline) codes += ";53";
  if (style.fg !== undefined) codes += formatColor(style.fg, 30);
  if (style.bg !== undefined) codes += formatColor(style.bg, 40);
  return codes;
}

/** Returns the OSC 8 sequence from link `previous` to link `next`, or `""` if they are equal. */
export function formatLinkChange(previous: string | undefined, next: string | undefined): string {
  // A control character in the target would end the sequence.
  return previous === next ? "" : `\x1b]8;;${next?.replace(/\p{Cc}/gu, "") ?? ""}\x1b\\`;
}

function formatColor(color: Color, base: 30 | 40): string {
  if (typeof color === "string") {
    const rgb = parseInt(color.slice(1), 16);
    return `;${base + 8};2;${rgb >> 16};${(rgb >> 8) & 255};${rgb & 255}`;
  }
  if (color < 8) return `;${base + color}`;
  return color < 16 ? `;${base + 52 + color}` : `;${base + 8};5;${color}`;
}

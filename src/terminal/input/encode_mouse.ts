// The mouse modes, and the encoding of mouse events, as in xterm's control sequences.
import { createArgumentError } from "../../base/checks.ts";
import type { Position, TerminalModes } from "../types.ts";

/** The private mode that selects each tracking level. At most one is set. */
export const MOUSE_TRACKING: Record<number, TerminalModes["mouseTracking"]> = {
  9: "x10",
  1000: "vt200",
  1002: "drag",
  1003: "any",
};

/** The private mode that selects each encoding. At most one is set. */
export const MOUSE_ENCODING: Record<number, TerminalModes["mouseEncoding"]> = {
  1005: "utf8",
  1006: "sgr",
  1015: "urxvt",
  1016: "sgr-pixels",
};

/** The nominal size of a cell, for size reports and pixel positions. */
export const CELL_SIZE_PX = { width: 8, height: 16 };

/** The most wheel notches in one call. */
export const MAX_NOTCHES = 1000;

/** The bit of each modifier in the button code. */
export const MOUSE_MODIFIERS = { shift: 4, alt: 8, ctrl: 16 };

/** `up` and `down` are the wheel. Outside the SGR encodings, `none` also stands for a release. */
const BUTTON_CODES = { left: 0, middle: 1, right: 2, none: 3, up: 64, down: 65 };
const MOTION_BIT = 32;

/** One report of the mouse. */
export interface MouseReport {
  type: "press" | "release" | "motion";
  button: keyof typeof BUTTON_CODES;
  position: Position;
  /** A mask of `MOUSE_MODIFIERS`. */
  modifiers: number;
}

const encoder = new TextEncoder();

/**
 * Encodes a mouse report.
 *
 * @throws {RangeError} If the position is past the limit of the default encoding.
 */
export function encodeMouse(
  { type, button, position: { row, col }, modifiers }: MouseReport,
  encoding: TerminalModes["mouseEncoding"],
): Uint8Array {
  const flags = modifiers | (type === "motion" ? MOTION_BIT : 0);
  if (encoding === "sgr" || encoding === "sgr-pixels") {
    const [x, y] = encoding === "sgr"
      ? [col + 1, row + 1]
      : [(col + 0.5) * CELL_SIZE_PX.width, (row + 0.5) * CELL_SIZE_PX.height];
    const final = type === "release" ? "m" : "M";
    return encoder.encode(`\x1b[<${BUTTON_CODES[button] | flags};${x};${y}${final}`);
  }
  const code = 32 + (BUTTON_CODES[type === "release" ? "none" : button] | flags);
  if (encoding === "urxvt") return encoder.encode(`\x1b[${code};${col + 1};${row + 1}M`);
  const values = [code, col + 33, row + 33];
  if (encoding === "utf8") return encoder.encode(`\x1b[M${String.fromCharCode(...values)}`);
  if (values.some((value) => value > 255)) {
    throw createArgumentError(
      `Cannot point at row ${row}, column ${col}: the program's mouse protocol ends at 222.`,
      RangeError,
    );
  }
  return Uint8Array.of(0x1b, 0x5b, 0x4d, ...values);
}

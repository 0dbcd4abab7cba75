// Defaults and limits that several layers share.
import type { PtySize } from "./size.ts";

/** The timeout of a wait whose caller sets none. */
export const DEFAULT_TIMEOUT_MS = 30_000;

/** A line of more UTF-16 code units than this is emitted in pieces, so that it cannot fill memory. */
export const MAX_LINE_LENGTH = 2 ** 20;

/** The budget of one slice of output: its byte count times the screen's cell count. */
export const SLICE_BUDGET = 32e6;

/**
 * Returns how many bytes of output to emulate without yielding. A few bytes can redraw every cell,
 * so a larger screen gets a smaller slice.
 */
export function getSliceBytes({ rows, cols }: PtySize): number {
  return Math.ceil(SLICE_BUDGET / (rows * cols));
}

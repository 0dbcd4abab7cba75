import { checkInteger, checkObject } from "./checks.ts";

/** The size of a terminal, in character cells. */
export interface PtySize {
  /** Height in rows. */
  rows: number;
  /** Width in columns. */
  cols: number;
}

/** The minimum number of rows and of columns of a pseudoterminal. */
export const MIN_SIZE = 1;

/** The minimum number of rows and of columns of a screen. A wide character needs two. */
export const MIN_VIEWPORT = 2;

/** The maximum number of rows and of columns. */
export const MAX_VIEWPORT = 1000;

/** The default size of a terminal. */
export const DEFAULT_SIZE: Readonly<PtySize> = Object.freeze({ rows: 24, cols: 80 });

/** Throws unless both dimensions are integers from `min` to 1,000. */
export function checkSize(size: PtySize, min = MIN_SIZE): void {
  checkObject("size", size);
  checkInteger("size.rows", size.rows, min, MAX_VIEWPORT);
  checkInteger("size.cols", size.cols, min, MAX_VIEWPORT);
}

/**
 * Returns the size of a screen for the requested `size`. A dimension may be 0, which a terminal of
 * unknown size reports.
 *
 * @throws {TypeError} If a dimension is not a number.
 * @throws {RangeError} If it is negative, fractional or above {@linkcode MAX_VIEWPORT}.
 */
export function getViewportSize(size: PtySize = DEFAULT_SIZE): PtySize {
  checkSize(size, 0);
  return { rows: Math.max(size.rows, MIN_VIEWPORT), cols: Math.max(size.cols, MIN_VIEWPORT) };
}

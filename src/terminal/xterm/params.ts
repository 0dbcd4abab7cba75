// The parameters of a control sequence, from the fast path or from xterm's parser.
import type { Params } from "./internals.ts";

/** xterm keeps this many parameters. */
const MAX_PARAMS = 32;

/** The parameters that `readParams` last read. One that follows a colon is stored as `~value`. */
export const csi: Params & { hasColon: boolean } = {
  params: new Int32Array(MAX_PARAMS),
  length: 0,
  hasColon: false,
};

/**
 * Parses the parameters from index `at` into `csi`, and returns the index of the byte after them.
 * It stops early at an unusually large number or count. `bytes` must contain a terminator.
 */
export function readParams(bytes: Uint8Array, at: number): number {
  const { params } = csi;
  let length = 0;
  let sign = 0;
  let signs = 0;
  for (;; at++) {
    let value = 0;
    let digit = bytes[at] - 0x30;
    for (; digit >>> 0 < 10 && value < 1e6; digit = bytes[++at] - 0x30) value = value * 10 + digit;
    params[length++] = value ^ sign;
    // The colon and the semicolon follow the digits, and yield signs of -1 and 0.
    if (digit >> 1 !== 5 || length === MAX_PARAMS) break;
    signs |= sign = digit - 11;
  }
  csi.length = length;
  csi.hasColon = signs !== 0;
  return at;
}

/** Converts the parameters of xterm's public API. Sub-parameters are dropped unless requested. */
export function convertParams(list: (number | number[])[], keepsSubParams: boolean): Params {
  const values = list.flatMap((value) => {
    if (typeof value === "number") return value;
    // An omitted sub-parameter is -1.
    return keepsSubParams ? value.map((subParam) => ~Math.max(subParam, 0)) : [];
  });
  return { params: Int32Array.from(values), length: values.length };
}

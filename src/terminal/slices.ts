import type { PtySize } from "../base/size.ts";
import { getSliceBytes, SLICE_BUDGET } from "../base/limits.ts";

/** Matches a sequence that may cost a screenful. Text, SGR and EL cost at most a row. */
// deno-lint-ignore no-control-regex
const MAY_FILL_SCREEN = /\x1b(?!\[[\d;:]*[mK])/;

/** Splits output into slices that each need little time and memory on a screen of `size`. */
export function* splitSlices(text: string, size: PtySize): Generator<string> {
  const longest = Math.ceil(SLICE_BUDGET / (size.rows + size.cols));
  for (let at = 0; at < text.length;) {
    let slice = text.slice(at, at + longest);
    const costly = slice.search(MAY_FILL_SCREEN);
    if (costly >= 0) slice = slice.slice(0, costly + getSliceBytes(size));
    // A surrogate pair stays whole. V8's optimized `codePointAt` can read past a string's end.
    const end = at + slice.length;
    if (end < text.length && text.codePointAt(end - 1)! > 0xffff) slice += text[end];
    at += slice.length;
    yield slice;
  }
}

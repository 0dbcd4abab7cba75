import { DEFAULT_SIZE } from "../../../base/size.ts";

const [BACKSPACE, TAB, LF, CR, ESC, SPACE, LEFT_BRACKET] = [8, 9, 10, 13, 27, 32, 91];
/** No character before this one is two cells wide. */
const FIRST_WIDE = 0x1100;
/** The mode of a line editor, whose terminal may have been narrower than the default. */
const BRACKETED_PASTE = 2004;

/**
 * Whether a log is certain to render the same at the default size as at any larger one, as most
 * progress bars do: no redraw is taller than the screen, or touches a line that may have wrapped.
 * It allocates nothing, so it is several times as fast as a guess. False negatives are possible.
 */
export function fitsDefaultSize(log: string): boolean {
  const { rows, cols } = DEFAULT_SIZE;
  /** `x` is an upper bound of the column. */
  let [x, y, bottom, lastWrapped] = [0, 0, 0, -Infinity];
  for (let index = 0; index < log.length; index++) {
    let code = log.charCodeAt(index);
    if (code >= SPACE) x += code < FIRST_WIDE ? 1 : 2;
    else if (code === TAB) x += 8;
    else if (code === LF) {
      if (x > cols && y < bottom) return false;
      if (x >= cols) lastWrapped = Math.max(y, lastWrapped);
      bottom = Math.max(bottom, ++y);
      x = 0;
    } else if (code === CR || code === BACKSPACE) {
      if (code === CR && log.charCodeAt(index + 1) === LF) continue;
      if (x >= cols) return false;
      if (code === CR) x = 0;
    } else if (code === ESC) {
      if (log.charCodeAt(++index) !== LEFT_BRACKET) {
        if (log[index] === "M" || log[index] === "8") return false;
        continue;
      }
      let count = 0;
      while ((code = log.charCodeAt(++index)) >= SPACE && code < 0x40) {
        count = code >= 0x30 && code <= 0x39 ? count * 10 + code - 0x30 : 0;
      }
      const final = log[index];
      if (final === "m" || final === "K" || final === "J" || final === "l") continue;
      if (final === "h" ? count === BRACKETED_PASTE : x >= cols) return false;
      count ||= 1;
      if (final === "A" || final === "F") y -= count;
      else if (final === "B" || final === "E") bottom = Math.max(bottom, y += count);
      else if (final === "C") x += count;
      else if (final === "G") x = count - 1;
      else if (final !== "D" && final !== "h" && index < log.length) return false;
      if (final === "E" || final === "F") x = 0;
      if (y <= lastWrapped || bottom - y >= rows || final !== "h" && x >= cols) return false;
    }
  }
  return x <= cols || y === bottom;
}

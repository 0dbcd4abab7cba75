// SGR and OSC 8, which change the pen. xterm's own handlers allocate for each reset and colour,
// misread `38:2:r:g:b`, and register every link for the life of the terminal.
import {
  BG_FLAGS,
  COLOR,
  EXTENDED,
  type Extension,
  FG_FLAGS,
  getExtension,
  PALETTE,
  type Params,
  type Pen,
  PROTECTED,
  RGB,
} from "../internals.ts";

/** The most UTF-16 units of an OSC 8 payload, which is the limit of other terminals for a URL. */
const MAX_LINK_LENGTH = 2083;
const DOUBLE_UNDERLINE = 2;
const LAST_UNDERLINE_STYLE = 5;

/** The pen after a reset. */
export const DEFAULT_PEN: Readonly<Pen> = { fg: 0, bg: 0, extended: {} };

const CODE_COUNT = 108;
/** For each code, the bits that it clears and then sets in the pen's two words. */
const [CLEAR_FG, SET_FG, CLEAR_BG, SET_BG] = [0, 0, 0, 0].map(() => new Int32Array(CODE_COUNT));

CLEAR_FG[0] = -1;
CLEAR_BG[0] = ~(PROTECTED | EXTENDED);
for (
  const [on, off, fg, bg] of [
    [1, 22, FG_FLAGS.bold, 0],
    [2, 22, 0, BG_FLAGS.dim],
    [3, 23, 0, BG_FLAGS.italic],
    [4, 24, FG_FLAGS.underline, 0],
    [21, 24, FG_FLAGS.underline, 0],
    [5, 25, FG_FLAGS.blink, 0],
    [6, 25, FG_FLAGS.blink, 0],
    [7, 27, FG_FLAGS.inverse, 0],
    [8, 28, FG_FLAGS.invisible, 0],
    [9, 29, FG_FLAGS.strikethrough, 0],
    [53, 55, 0, BG_FLAGS.overline],
  ]
) {
  CLEAR_FG[off] |= SET_FG[on] = fg;
  CLEAR_BG[off] |= SET_BG[on] = bg;
}
CLEAR_FG[39] = CLEAR_BG[49] = COLOR;
for (let index = 0; index < 16; index++) {
  const code = index < 8 ? 30 + index : 82 + index;
  CLEAR_FG[code] = CLEAR_BG[code + 10] = COLOR;
  SET_FG[code] = SET_BG[code + 10] = PALETTE | index;
}

/**
 * SGR. A sub-parameter, which follows a colon, is stored as `~value`. Underline
 * colours are parsed and dropped.
 */
export function applySgr(pen: Pen, { params: codes, length }: Params): void {
  for (let index = 0; index < length;) {
    let code = codes[index++];
    const sub = index;
    while (index < length && codes[index] < 0) index++;
    if (code === 38 || code === 48 || code === 58) {
      if (index > sub) {
        // A colour space may come between the 2 and the three components.
        const kind = ~codes[sub];
        setColor(pen, code, kind, codes, sub + (kind === 2 && index - sub > 4 ? 2 : 1), index);
      } else if (index < length) {
        index += 1 + setColor(pen, code, codes[index], codes, index + 1, length);
      }
    } else if (code >= 0 && code < CODE_COUNT) {
      if (code === 4 || code === 21 || pen.bg & EXTENDED) {
        code = updateUnderlineStyle(pen, code, index > sub ? ~codes[sub] : 1);
      }
      pen.fg = pen.fg & ~CLEAR_FG[code] | SET_FG[code];
      pen.bg = pen.bg & ~CLEAR_BG[code] | SET_BG[code];
    }
  }
}

/** Applies `code` to the underline style, and keeps the link. Returns the equivalent plain code. */
function updateUnderlineStyle(pen: Pen, code: number, subParam: number): number {
  if (code !== 0 && code !== 4 && code !== 21 && code !== 24) return code;
  const style = code === 21 ? DOUBLE_UNDERLINE : code === 4 ? subParam : 0;
  const isStyled = style >= DOUBLE_UNDERLINE && style <= LAST_UNDERLINE_STYLE;
  setExtension(pen, getExtension(pen)?.link, isStyled ? style : undefined);
  return code === 4 && style === 0 ? 24 : code;
}

/**
 * OSC 8. Starts a link, or ends one if the URI is empty or too long.
 *
 * @param payload `parameters;URI`.
 * @param maxLength A limit for `payload` that is lower than the usual one.
 */
export function applyLink(pen: Pen, payload: string, maxLength = MAX_LINK_LENGTH): void {
  payload = payload.replace(/[\p{Cc}\ufeff]/gu, "");
  const uriStart = payload.indexOf(";") + 1;
  const isValid = uriStart > 0 && payload.length - 1 <= Math.min(maxLength, MAX_LINK_LENGTH);
  setExtension(pen, isValid && payload.slice(uriStart) || undefined, getExtension(pen)?.underline);
}

/** Returns a copy of the fields of `pen`. */
export const copyPen = ({ fg, bg, extended }: Pen): Pen => ({ fg, bg, extended });

function setExtension(pen: Pen, link: Extension["link"], underline: Extension["underline"]): void {
  if (link || underline) {
    pen.extended = { link, underline };
    pen.bg |= EXTENDED;
  } else pen.bg &= ~EXTENDED;
}

/** Reads a colour from `values`, which end at `end`. Returns the number of values for its kind. */
function setColor(
  pen: Pen,
  code: number,
  kind: number,
  values: Int32Array,
  start: number,
  end: number,
): number {
  const count = kind === 2 ? 3 : kind === 5 ? 1 : 0;
  let color = 0;
  for (let at = start; at < start + count; at++) {
    const value = values[at] < 0 ? ~values[at] : values[at];
    if (at >= end || value > 255) return count;
    color = color << 8 | value;
  }
  color |= kind === 2 ? RGB : PALETTE;
  if (count > 0 && code === 38) pen.fg = pen.fg & ~COLOR | color;
  if (count > 0 && code === 48) pen.bg = pen.bg & ~COLOR | color;
  return count;
}

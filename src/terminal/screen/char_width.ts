// Character widths and grapheme clusters, computed one code point at a time. The result is a join
// state, in the format of xterm's Unicode providers: `kind << 3 | width << 1 | joins`. Its width is
// that of the whole cluster, and it is also the input for the next code point.
import { eastAsianWidth } from "get-east-asian-width";

const ORDINARY = 1 << 3;
/** Has an emoji form, which variation selector 16 selects. */
const EMOJI = 2 << 3;
const PICTOGRAPH = 3 << 3;
/** This kind and the later ones may join an adjacent character. */
const CONTEXTUAL = 4 << 3;
const MARK = 4 << 3;
const SKIN_TONE = 5 << 3;
const HALF_FLAG = 6 << 3;
/** A pictograph and a zero-width joiner: the next pictograph belongs to them. */
const AWAITS_PICTOGRAPH = 7 << 3;

const KIND = 7 << 3;
const WIDTH = 3 << 1;
const JOINS = 1;
const WIDE = 2 << 1;

const ZERO_WIDTH_JOINER = 0x200d;
const EMOJI_SELECTOR = 0xfe0f;

/** Marks, format characters, and the Hangul vowels and finals that join their syllable. */
const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff\ud7b0-\ud7ff]/u;
/** The soft hyphen, and the signs that precede a number, such as the Arabic U+0600. */
const VISIBLE_FORMAT = /[\xad\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\u{110bd}\u{110cd}]/u;

/** The join state by code point, filled on demand. Pages that are never written use no memory. */
const stateCache = new Uint8Array(0x110000);

/**
 * Returns the join state after `code`. `previous` is that of the preceding cell, or 0. As in
 * `wcwidth`, only a zero-width character joins the cell, unless `joinsClusters` (mode 2027) is set.
 */
export function getNextJoinState(code: number, previous: number, joinsClusters = false): number {
  const isolated = getJoinState(code);
  const kind = isolated & KIND;
  const previousKind = previous & KIND;
  if (!joinsClusters) return kind === MARK ? previousKind | previous & WIDTH | JOINS : isolated;
  if (kind === MARK) {
    const isEmoji = previousKind === EMOJI || previousKind === PICTOGRAPH;
    if (code === EMOJI_SELECTOR && isEmoji) return previousKind | WIDE | JOINS;
    const awaits = code === ZERO_WIDTH_JOINER && previousKind === PICTOGRAPH;
    return (awaits ? AWAITS_PICTOGRAPH : previousKind) | previous & WIDTH | JOINS;
  }
  if (kind === HALF_FLAG && previousKind === HALF_FLAG) return ORDINARY | WIDE | JOINS;
  const extendsPictograph = kind === SKIN_TONE && previousKind === PICTOGRAPH ||
    kind === PICTOGRAPH && previousKind === AWAITS_PICTOGRAPH;
  return extendsPictograph ? PICTOGRAPH | WIDE | JOINS : isolated;
}

/** Returns the join state of `code` with no preceding character. */
export function getJoinState(code: number): number {
  return stateCache[code] || (stateCache[code] = classify(code));
}

/** Whether the character starts a cell whatever precedes it. A mark may still join that cell. */
export const startsCell = (state: number): boolean => state < CONTEXTUAL;

/** Returns the width of the cluster, in cells. */
export const getClusterWidth = (state: number): number => state >> 1 & 3;

/** Whether the last code point joined the preceding cluster. */
export const isJoined = (state: number): boolean => (state & JOINS) !== 0;

/** Returns the number of cells that the last code point added. */
export const getAddedWidth = (state: number, previous: number): number =>
  getClusterWidth(state) - (isJoined(state) ? getClusterWidth(previous) : 0);

function classify(code: number): number {
  const char = String.fromCodePoint(code);
  if (NO_WIDTH.test(char) && !VISIBLE_FORMAT.test(char)) return MARK;
  if (/\p{Regional_Indicator}/u.test(char)) return HALF_FLAG | 1 << 1;
  if (/\p{Emoji_Modifier}/u.test(char)) return SKIN_TONE | WIDE;
  // glibc also widens the circled numbers among the CJK symbols.
  const width = /[\p{Emoji_Presentation}\u3248-\u324f]/u.test(char)
    ? WIDE
    : eastAsianWidth(code) << 1;
  if (/\p{Extended_Pictographic}/u.test(char)) return PICTOGRAPH | width;
  return (/\p{Emoji}/u.test(char) ? EMOJI : ORDINARY) | width;
}

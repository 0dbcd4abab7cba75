// Skippable output is text, styles, links, and moves and erases within a row. It causes no reply,
// event or mode change. It is buffered as bytes, so that what scrolls off is not even decoded.
//
// A plain line is skippable output that only appends to one line, and ends it. It scrolls off
// exactly as it was written, so the line log can store its bytes without emulating them.
import { getCompleteLength } from "../utf8.ts";
import {
  applyLink,
  applySgr,
  copyPen,
  csi,
  DEFAULT_PEN,
  type Pen,
  readParams,
} from "../xterm/emulator.ts";

const [BEL, BS, TAB, LF, CR, SO, SI, ESC] = [0x07, 0x08, 0x09, 0x0a, 0x0d, 0x0e, 0x0f, 0x1b];
const [LEFT_PAREN, LEFT_BRACKET, BACKSLASH, RIGHT_BRACKET] = [0x28, 0x5b, 0x5c, 0x5d];
/** Final bytes. */
const [CUF, CUB, CHA, EL, SGR] = [0x43, 0x44, 0x47, 0x4b, 0x6d];
/** A sequence that is still incomplete after this many bytes goes to the emulator. */
const MAX_INCOMPLETE_BYTES = 2048;
/** The distance between two snapshots of the pen. */
const SNAPSHOT_INTERVAL_BYTES = 1024;
/** A larger buffer is released when it is empty. */
const MAX_IDLE_CAPACITY_BYTES = 64 * 1024;
/** A longer line is emulated, since it may have to be logged in pieces. */
const MAX_PLAIN_LINE_BYTES = 32 * 1024;
/** Why there is no skippable sequence at an index. */
const [UNSKIPPABLE, INCOMPLETE] = [-1, -2];

const decoder = new TextDecoder();
/** The payload of the last OSC 8 in one call of `skipOutput`. Only that one has to be decoded. */
const lastLink = { start: 0, end: 0 };

/** Output that the emulator has not received yet. It starts with skippable output. */
export class OutputBuffer {
  /** From `start`, the bytes up to `skippableEnd` are skippable, and those up to `end` complete. */
  bytes: Uint8Array = new Uint8Array(0);
  start = 0;
  skippableEnd = 0;
  end = 0;
  /** The end of the bytes, an incomplete character included. The byte at this index is zero. */
  writeIndex = 0;
  #words: Int32Array = new Int32Array(0);
  /** The pen at `skippableEnd`. */
  #pen: Pen = copyPen(DEFAULT_PEN);
  /** The pen at some offsets, in order. */
  #snapshots: { pen: Pen; offset: number }[] = [];
  /** The offsets of the sequences that a plain line cannot contain, in order. */
  #redrawOffsets: number[] = [];
  #redrawIndex = 0;

  /** The number of skippable bytes. */
  get skippableLength(): number {
    return this.skippableEnd - this.start;
  }

  /** Appends a copy of `data`. */
  append(data: Uint8Array): void {
    if (this.writeIndex + data.length >= this.bytes.length) this.#compact(data.length);
    this.bytes.set(data, this.writeIndex);
    this.bytes[this.writeIndex += data.length] = 0;
    this.end = Math.max(getCompleteLength(this.bytes, this.writeIndex), this.end);
  }

  /**
   * Advances `skippableEnd` as far as possible.
   *
   * @param pen The pen at `start`.
   * @param findsPlainLines Whether `findPlainLines` will be called.
   * @returns Whether it stopped at output that the emulator must receive now.
   */
  scan(pen: Pen, findsPlainLines: boolean): boolean {
    if (this.skippableLength === 0) {
      this.#pen = copyPen(pen);
      this.#snapshots = [];
      this.#redrawOffsets.length = this.#redrawIndex = 0;
    }
    const { bytes, end } = this;
    const redraws = findsPlainLines ? this.#redrawOffsets : undefined;
    for (let at = this.skippableEnd; at < end;) {
      if (at - (this.#snapshots.at(-1)?.offset ?? -Infinity) >= SNAPSHOT_INTERVAL_BYTES) {
        this.#snapshots.push({ pen: copyPen(this.#pen), offset: at });
      }
      const limit = Math.min(at + SNAPSHOT_INTERVAL_BYTES, end);
      at = this.skippableEnd = skipOutput(bytes, this.#words, at, limit, this.#pen, redraws);
      applyLastLink(bytes, this.#pen);
      if (at >= limit) continue;
      return end - at > MAX_INCOMPLETE_BYTES ||
        skipSequence(bytes, at, end, this.#pen) === UNSKIPPABLE;
    }
    return false;
  }

  /**
   * Finds the plain lines at `start`.
   *
   * @param limit The index at which the search ends.
   * @param maxBytes The search also ends with the line that reaches this size.
   * @param allowsBareLineFeed Whether a line may end in LF without CR.
   */
  findPlainLines(
    limit: number,
    maxBytes: number,
    allowsBareLineFeed: boolean,
  ): { end: number; lineCount: number } {
    const { bytes, start } = this;
    const words = this.#words;
    while (this.#redrawOffsets[this.#redrawIndex] < start) this.#redrawIndex++;
    limit = Math.min(limit, this.#redrawOffsets[this.#redrawIndex] ?? limit);
    let end = start;
    let lineCount = 0;
    for (let at = start; at < limit;) {
      const byte = bytes[at];
      if (byte === LF) {
        if (!allowsBareLineFeed && (at === start || bytes[at - 1] !== CR)) break;
        if (at - end > MAX_PLAIN_LINE_BYTES) break;
        end = at + 1;
        lineCount++;
        if (end - start >= maxBytes) break;
      } else if (byte === CR) {
        if (bytes[at + 1] !== LF && bytes[at + 1] !== CR) break;
      } else if (byte < CR && byte >= BS && byte !== TAB) break;
      if ((++at & 3) === 0) { while (at < limit && !hasByteBelowSo(words[at >> 2])) at += 4; }
    }
    return { end, lineCount };
  }

  /** Removes and returns the bytes before `end`. They are valid until the next `append`. */
  consume(end: number): Uint8Array {
    const consumed = this.bytes.subarray(this.start, this.start = end);
    this.skippableEnd = Math.max(this.skippableEnd, end);
    return consumed;
  }

  /** Removes the skippable bytes before `end`, and returns the pen after them. */
  discard(end: number): Pen {
    const snapshots = this.#snapshots;
    let index = 0;
    while (snapshots[index + 1]?.offset <= end) index++;
    const { offset } = snapshots[index];
    const pen = copyPen(snapshots[index].pen);
    skipOutput(this.bytes, this.#words, offset, end, pen, undefined);
    applyLastLink(this.bytes, pen);
    snapshots.splice(0, index + 1, { pen: copyPen(pen), offset: this.start = end });
    return pen;
  }

  /** Releases the memory that a flood has allocated, if the buffer is empty. */
  shrink(): void {
    if (this.start < this.writeIndex || this.bytes.length <= MAX_IDLE_CAPACITY_BYTES) return;
    this.bytes = new Uint8Array(0);
    this.#compact(0);
  }

  /** Moves the bytes to index 0, of a new array if `length` more bytes would not fit. */
  #compact(length: number): void {
    const shift = this.skippableLength > 0 ? this.#snapshots[0].offset : this.start;
    const kept = this.bytes.subarray(shift, this.writeIndex);
    const requiredLength = kept.length + length + 1;
    if (requiredLength > this.bytes.length * 0.75) {
      this.bytes = new Uint8Array(2 ** Math.ceil(Math.log2(requiredLength * 2 + 2)));
      this.#words = new Int32Array(this.bytes.buffer);
    }
    this.bytes.set(kept);
    for (const snapshot of this.#snapshots) snapshot.offset -= shift;
    this.#redrawOffsets = this.#redrawOffsets.filter((at) => at >= shift).map((at) => at - shift);
    this.#redrawIndex = 0;
    this.start -= shift;
    this.skippableEnd -= shift;
    this.end -= shift;
    this.writeIndex -= shift;
  }
}

/**
 * Returns the index of the first unskippable byte from `at` on. Without one before `limit`, it
 * returns `limit`, or the end of the sequence that contains `limit`. `words` are the same bytes.
 * It applies the sequences to `pen`, and appends to `redraws` those that a plain line cannot have.
 */
function skipOutput(
  bytes: Uint8Array,
  words: Int32Array,
  at: number,
  limit: number,
  pen: Pen,
  redraws: number[] | undefined,
): number {
  while (at < limit) {
    const byte = bytes[at];
    if (byte <= ESC && (byte === ESC || byte === BEL || byte === SO || byte === SI)) {
      const next = skipSequence(bytes, at, limit, pen, redraws);
      if (next < 0 || next >= limit) return next < 0 ? at : next;
      at = next;
    } else if ((++at & 3) === 0) {
      while (at < limit && !hasSpecialByte(words[at >> 2])) at += 4;
    }
  }
  return limit;
}

/** Must follow each call of `skipOutput`. */
function applyLastLink(bytes: Uint8Array, pen: Pen): void {
  if (lastLink.end) applyLink(pen, decoder.decode(bytes.subarray(lastLink.start, lastLink.end)));
  lastLink.end = 0;
}

/** Whether any of four bytes may be ESC, BEL, SO or SI. Subtracting 1 borrows only from a 0. */
function hasSpecialByte(word: number): boolean {
  const escapes = word ^ 0x1b1b1b1b;
  // This also matches ACK, which the caller then passes over.
  const controls = (word | 0x09090909) ^ 0x0f0f0f0f;
  return (((escapes - 0x01010101 | 0) & ~escapes | (controls - 0x01010101 | 0) & ~controls) &
    0x80808080) !== 0;
}

/** Whether any of four bytes is less than SO, as the controls that move the cursor are. */
function hasByteBelowSo(word: number): boolean {
  return ((word - 0x0e0e0e0e | 0) & ~word & 0x80808080) !== 0;
}

/** Returns the index after the skippable sequence at `start`, or `UNSKIPPABLE` or `INCOMPLETE`. */
function skipSequence(
  bytes: Uint8Array,
  start: number,
  end: number,
  pen: Pen,
  redraws?: number[],
): number {
  if (bytes[start] !== ESC) return UNSKIPPABLE;
  let at = start + 1;
  const kind = bytes[at];
  if (kind === LEFT_BRACKET) {
    // GNU tools send this after each colour. It changes nothing unless it paints a background.
    if (bytes[at + 1] === EL && pen.bg === 0) return at + 2;
    const final = bytes[at = readParams(bytes, at + 1)];
    if (final === SGR) {
      applySgr(pen, csi);
      return at + 1;
    }
    if (final === EL || final === CHA || final === CUF || final === CUB) {
      if (final !== EL || csi.params[0] !== 0 || csi.hasColon || pen.bg) redraws?.push(start);
      return at + 1;
    }
  } else if (kind === LEFT_PAREN) {
    // `ESC ( B` is part of `tput sgr0`.
    if (bytes[++at] === 0x42) return at + 1;
  } else if (kind === RIGHT_BRACKET && bytes[++at] === 0x38 && bytes[++at] === 0x3b) {
    // `OSC 8 ;` is a hyperlink. 0xc2 may start the one-character ST.
    const payloadStart = at + 1;
    while (bytes[at] >= 0x20 && bytes[at] !== 0xc2) at++;
    const payloadEnd = at;
    if (bytes[at] === BEL || bytes[at] === ESC && bytes[++at] === BACKSLASH) {
      lastLink.start = payloadStart;
      lastLink.end = payloadEnd;
      return at + 1;
    }
  }
  return at >= end ? INCOMPLETE : UNSKIPPABLE;
}

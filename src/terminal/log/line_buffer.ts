import { DEFAULT_PEN, type Pen } from "../xterm/emulator.ts";
import { type Line, LINE_END, type LineFormat } from "./line_format.ts";

/** The bounds of a segment's size. A segment is decoded and evicted as a whole. */
const MIN_SEGMENT_BYTES = 256;
const MAX_SEGMENT_BYTES = 32 * 1024;
/** A segment takes at most one part in this many of the capacity. */
const MIN_SEGMENT_COUNT = 8;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Consecutive stored lines. */
interface Segment {
  firstLine: number;
  /** The number of bytes in all earlier segments, evicted ones included. */
  offset: number;
  bytes: Uint8Array;
  /** The style at the start of `bytes`. */
  pen: Pen;
}

/** The lines that have left one screen, numbered from 0. They are decoded only when read. */
export class LineBuffer {
  /** The number of the oldest line that is retained. */
  start = 0;
  /** The number of the next line, which is the first on the screen. */
  end = 0;
  /** The numbers of the lines that are pieces of a longer one, and continue in the next. */
  readonly pieces: Set<number> = new Set();
  /** The size that a segment should have. */
  readonly segmentBytes: number;
  /** After `merge`, the number that line 0 has in the other buffer. */
  mergedAt: number | undefined;
  readonly #capacity: number;
  #segments: Segment[] = [];
  #endOffset = 0;
  /** The last lines, until they fill a segment. */
  #pendingLines: string[] = [];
  #pendingLength = 0;

  /** @param capacity The number of bytes that `evict` retains. */
  constructor(capacity: number) {
    this.#capacity = capacity;
    const share = Math.floor(capacity / MIN_SEGMENT_COUNT);
    this.segmentBytes = Math.min(Math.max(share, MIN_SEGMENT_BYTES), MAX_SEGMENT_BYTES);
  }

  /** Whether `evict` would remove lines. */
  get isOverCapacity(): boolean {
    return this.getByteCount(this.start) > this.#capacity;
  }

  /** Appends an encoded line, without its terminator. */
  addLine(line: string, isPiece: boolean): void {
    if (isPiece) this.pieces.add(this.end);
    this.end++;
    this.#pendingLines.push(line);
    this.#pendingLength += line.length + LINE_END.length;
    if (this.#pendingLength >= this.segmentBytes) this.#sealPendingLines();
  }

  /** Appends `lineCount` terminated lines, and keeps a reference to `bytes`. */
  addSegment(bytes: Uint8Array, lineCount: number, pen: Pen): void {
    this.#sealPendingLines();
    this.#pushSegment(this.end, bytes, pen);
    this.end += lineCount;
  }

  /** The retained lines from number `from` up to `to`. */
  getLines<T extends Line>(from: number, to: number, format: LineFormat<T>): T[] {
    [from, to] = [Math.max(from, this.start), Math.min(to, this.end)];
    const pendingStart = this.end - this.#pendingLines.length;
    const parts: T[][] = [];
    for (let index = this.#findSegment(from); from < Math.min(to, pendingStart); index++) {
      const { firstLine, bytes, pen } = this.#segments[index];
      const lines = format.decode(decoder.decode(bytes), pen);
      parts.push(lines.slice(from - firstLine, to - firstLine));
      from = firstLine + lines.length;
    }
    if (from < to) {
      const lines = this.#pendingLines.slice(from - pendingStart, to - pendingStart);
      parts.push(format.decode(lines.join(LINE_END) + LINE_END, DEFAULT_PEN));
    }
    return parts.length === 1 ? parts[0] : parts.reduce(appendAll, []);
  }

  /** The size of the lines from number `from` on, rounded up to whole segments. */
  getByteCount(from: number): number {
    if (from >= this.end) return 0;
    const isPending = from >= this.end - this.#pendingLines.length;
    const offset = this.#segments[this.#findSegment(from)]?.offset;
    const sealedBytes = isPending || offset === undefined ? 0 : this.#endOffset - offset;
    // The result is positive even if all of those lines have been evicted.
    return Math.max(sealedBytes + this.#pendingLength, 1);
  }

  /** The number of the line that ends the segment `byteCount` bytes after line `from`. */
  findBatchEnd(from: number, byteCount: number): number {
    let index = this.#findSegment(from);
    const limit = this.#segments[index]?.offset + byteCount;
    while (this.#segments[index]?.offset < limit) index++;
    const end = this.#segments[index]?.firstLine ?? this.end;
    return end > from ? end : this.end;
  }

  /** Removes the oldest segments, until the rest fits in `capacity` bytes. */
  evict(capacity: number = this.#capacity): void {
    while (this.getByteCount(this.start) > capacity) {
      if (this.#segments.length === 0) this.#sealPendingLines();
      this.#segments.shift();
      this.start = this.#segments[0]?.firstLine ?? this.end - this.#pendingLines.length;
    }
    // The piece before `start` is kept, since it shows that the first line is incomplete.
    for (const line of this.pieces) if (line < this.start - 1) this.pieces.delete(line);
  }

  /** Moves the lines of `other` to the end of this buffer. */
  merge(other: LineBuffer): void {
    // The retained lines must be consecutive.
    if (other.start > 0) this.evict(0);
    this.#sealPendingLines();
    other.#sealPendingLines();
    const base = other.mergedAt = this.end;
    if (other.start > 0) this.start = base + other.start;
    for (const { firstLine, bytes, pen } of other.#segments.splice(0)) {
      this.#pushSegment(base + firstLine, bytes, pen);
    }
    for (const line of other.pieces) this.pieces.add(base + line);
    this.end += other.end;
  }

  #sealPendingLines(): void {
    const lines = this.#pendingLines;
    if (lines.length === 0) return;
    const bytes = encoder.encode(lines.join(LINE_END) + LINE_END);
    this.#pushSegment(this.end - lines.length, bytes, DEFAULT_PEN);
    this.#pendingLines = [];
    this.#pendingLength = 0;
  }

  #pushSegment(firstLine: number, bytes: Uint8Array, pen: Pen): void {
    this.#segments.push({ firstLine, offset: this.#endOffset, bytes, pen });
    this.#endOffset += bytes.length;
  }

  /** The index of the last segment that starts at or before `line`, or 0. */
  #findSegment(line: number): number {
    let [low, high] = [0, this.#segments.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#segments[middle].firstLine <= line) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** Appends `items` to `target`. A spread would overflow the stack on a long array. */
export function appendAll<T>(target: T[], items: readonly T[]): T[] {
  for (const item of items) target.push(item);
  return target;
}

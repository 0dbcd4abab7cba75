// Avoids emulating output that is never read. Skippable output is buffered until the next read of
// the screen. What has scrolled off or been overwritten by then only updates the pen.
import { createValueError } from "../../base/checks.ts";
import { copyPen, type Emulator, type Pen } from "../xterm/emulator.ts";
import { OutputBuffer } from "./output_buffer.ts";
import { findOverwrittenFrames } from "./overwritten_frames.ts";

const [LF, CR] = [0x0a, 0x0d];
/** Output is processed in slices of this size. */
const SLICE_BYTES = 32 * 1024;
/** After an unskippable sequence, this much is emulated before the scan resumes. */
const RESCAN_DISTANCE_BYTES = 1024;
/** The buffer size at which scrolled output is skipped. A large screen buffers 8 bytes per cell. */
const MIN_BUFFER_BYTES = 64 * 1024;
/** What cannot be skipped is emulated in one call, however the caller has paced it. */
const MAX_BUFFER_BYTES = 256 * 1024;
/** Less than this is faster to emulate than to examine. */
const MIN_SKIP_BYTES = 64;
/** Fewer bytes of plain lines are not worth a segment of their own. */
const MIN_PLAIN_BYTES = 128;

const encoder = new TextEncoder();
const encodedSlice = new Uint8Array(SLICE_BYTES);

/** Throws a `TypeError` unless `data` is a string or bytes. */
export function checkOutput(data: Uint8Array | string): void {
  if (typeof data === "string" || data instanceof Uint8Array) return;
  throw createValueError("Output", "a string or a Uint8Array", data);
}

/** Receives the lines that a {@linkcode Skipper} does not emulate. */
export interface PlainLineSink {
  /** Whether it needs the lines that scroll off the active screen. */
  readonly isLogging: boolean;
  /** With false, it needs them as rows from the emulator. */
  readonly acceptsPlainLines: boolean;
  /** The preferred size of `bytes` in `addPlainLines`. */
  readonly segmentBytes: number;
  /**
   * Receives lines that follow the rows above the cursor, which is on an empty last row. All of these
   * rows scroll off before the screen is next read. `pen` is the style at the start of `bytes`.
   */
  addPlainLines(bytes: Uint8Array, lineCount: number, pen: Pen): void;
  /** Called between slices of output, when no emulation is in progress. */
  evict(): void;
}

/** A filter between the output and the emulator. After `flush`, its effect cannot be observed. */
export class Skipper {
  lineSink: PlainLineSink | undefined;
  readonly #emulator: Emulator;
  readonly #buffer = new OutputBuffer();
  /** The first half of a surrogate pair, if the last string ended in one. */
  #highSurrogate = "";
  readonly #isEnabled: boolean;
  #isEmulating = false;

  /** @param isEnabled With false, all output is emulated at once. */
  constructor(emulator: Emulator, isEnabled = true) {
    this.#isEnabled = isEnabled;
    this.#emulator = emulator;
  }

  /** The start of a sequence that the emulator has not received yet. */
  get incompleteSequence(): string {
    const { bytes, skippableEnd, end } = this.#buffer;
    return new TextDecoder().decode(bytes.subarray(skippableEnd, end));
  }

  /** Processes output, which may be split anywhere. */
  write(data: Uint8Array | string): void {
    checkOutput(data);
    if (typeof data === "string") {
      const text = this.#highSurrogate + data;
      this.#highSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      return this.#writeText(text.slice(0, text.length - this.#highSurrogate.length));
    }
    if (data.length > 0) this.#flushSurrogate();
    for (let at = 0; at < data.length; at += SLICE_BYTES) {
      this.#writeBytes(data.length > SLICE_BYTES ? data.subarray(at, at + SLICE_BYTES) : data);
    }
  }

  /** Brings the screen up to date. Called by a listener during emulation, it does nothing. */
  flush(): void {
    if (this.#isEmulating || this.#buffer.skippableLength === 0) return;
    this.#emulateSkippable();
    this.#buffer.shrink();
    this.lineSink?.evict();
  }

  /** Flushes at the end of the output. An incomplete character becomes U+FFFD. */
  end(): void {
    this.#flushSurrogate();
    this.flush();
    this.#emulator.write(this.#buffer.consume(this.#buffer.writeIndex));
  }

  #flushSurrogate(): void {
    this.#writeText(this.#highSurrogate);
    this.#highSurrogate = "";
  }

  /** A lone surrogate becomes U+FFFD. */
  #writeText(text: string): void {
    while (text) {
      const { read, written } = encoder.encodeInto(text, encodedSlice);
      this.#writeBytes(encodedSlice.subarray(0, written));
      text = text.slice(read);
    }
  }

  #writeBytes(data: Uint8Array): void {
    const [buffer, emulator] = [this.#buffer, this.#emulator];
    buffer.append(data);
    this.#isEmulating = true;
    while (
      buffer.skippableEnd < buffer.end &&
      (!this.#isEnabled || !emulator.isBetweenSequences ||
        buffer.scan(emulator.pen, this.lineSink !== undefined))
    ) {
      // Between the moves of a redraw, there is too little output to be worth examining.
      if (buffer.skippableLength > RESCAN_DISTANCE_BYTES) this.#emulateSkippable();
      const { bytes, skippableEnd, end } = buffer;
      const rescanStart = skippableEnd + RESCAN_DISTANCE_BYTES;
      const rowStart = rescanStart < end ? bytes.subarray(rescanStart, end).indexOf(CR) : -1;
      emulator.write(buffer.consume(rowStart < 0 ? end : rescanStart + rowStart));
    }
    this.#isEmulating = false;
    if (buffer.skippableLength > MIN_BUFFER_BYTES) this.#limitBuffer();
    this.lineSink?.evict();
  }

  #limitBuffer(): void {
    const { rows, cols } = this.#emulator.size;
    const limit = Math.min(Math.max(MIN_BUFFER_BYTES, 8 * rows * cols), MAX_BUFFER_BYTES);
    if (this.#buffer.skippableLength <= limit) return;
    // The remainder may scroll off too, so it stays buffered unless it is most of the buffer.
    this.#skipScrolled();
    if (this.#buffer.skippableLength > limit / 2) this.#emulateSkippable();
  }

  #emulateSkippable(): void {
    const [buffer, emulator] = [this.#buffer, this.#emulator];
    if (this.#skipScrolled()) this.#skipOverwritten(buffer.skippableEnd);
    emulator.write(buffer.consume(buffer.skippableEnd));
  }

  /** Skips the output that scrolls off. Returns false if the modes allow no skipping at all. */
  #skipScrolled(): boolean {
    const [buffer, emulator] = [this.#buffer, this.#emulator];
    if (buffer.skippableLength < MIN_SKIP_BYTES || !emulator.isPlain) return false;
    const { top, bottom } = emulator.margins;
    const rowCount = bottom - top + 1;
    const bytes = buffer.bytes.subarray(buffer.start, buffer.skippableEnd);
    // The line feeds from here on scroll every earlier row off.
    const tailStart = findLast(bytes, LF, bytes.length, rowCount);
    if (this.lineSink?.isLogging) {
      this.#logLines(buffer.start + findLast(bytes, LF, tailStart) + 1, this.lineSink);
      return true;
    }
    const end = findLast(bytes, CR, tailStart);
    // The line feeds before it would have moved the cursor to the last row.
    if (findLast(bytes, LF, end, bottom - emulator.cursor.row) >= 0) {
      emulator.pen = buffer.discard(buffer.start + end);
      emulator.write(`\x1b[${rowCount}B`);
    }
    return true;
  }

  /** Passes the plain lines before index `limit` to `sink`, and emulates the lines between them. */
  #logLines(limit: number, sink: PlainLineSink): void {
    const [buffer, emulator] = [this.#buffer, this.#emulator];
    const allowsBareLineFeed = emulator.lineFeedReturns && !emulator.inAltScreen;
    while (limit - buffer.start >= MIN_PLAIN_BYTES) {
      const { start, bytes } = buffer;
      const { end, lineCount } = sink.acceptsPlainLines && emulator.isAtEmptyLastRow
        ? buffer.findPlainLines(limit, sink.segmentBytes, allowsBareLineFeed)
        : { end: start, lineCount: 0 };
      if (end - start >= MIN_PLAIN_BYTES) {
        sink.addPlainLines(bytes.slice(start, end), lineCount, copyPen(emulator.pen));
        emulator.pen = buffer.discard(end);
        // The last line feed gives the new row the background of the pen.
        emulator.write("\n");
      } else {
        const lineEnd = Math.min(bytes.indexOf(LF, Math.min(end, limit - 1)) + 1, limit);
        // A progress bar may precede the line feed.
        if (lineEnd - start > RESCAN_DISTANCE_BYTES) this.#skipOverwritten(lineEnd);
        emulator.write(buffer.consume(lineEnd));
      }
    }
  }

  /** Skips the overwritten frames before index `end`, and emulates what is between them. */
  #skipOverwritten(end: number): void {
    const [buffer, emulator] = [this.#buffer, this.#emulator];
    const { bytes, start } = buffer;
    for (const [from, to] of findOverwrittenFrames(bytes, start, end, emulator.size.cols)) {
      emulator.write(buffer.consume(from));
      emulator.pen = buffer.discard(to);
    }
  }
}

/** The index of the `count`th last `byte` before `index`, or -1. */
function findLast(bytes: Uint8Array, byte: number, index: number, count = 1): number {
  while (count-- > 0) index = index > 0 ? bytes.lastIndexOf(byte, index - 1) : -1;
  return index;
}

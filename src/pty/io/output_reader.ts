import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { libc } from "../../../ffi/libc.ts";
import { os } from "../../../ffi/os.ts";
import { clock } from "../../base/clock.ts";
import { getSliceBytes } from "../../base/limits.ts";
import { DEFAULT_SIZE, type PtySize } from "../../base/size.ts";
import type { OutputObserver, ProcessOptions } from "../types.ts";
import { LineSplitter } from "./line_splitter.ts";

/** Small enough that the child does not fill the kernel's buffer while a chunk is processed. */
const CHUNK_BYTES = 16 * 1024;
/** The most that one `read` of a master returns. */
const MAX_READ_BYTES = 4096;
/** Enough chunks for the kernel's buffer of about 68 KB. */
const KERNEL_CHUNK_COUNT = 6;
/**
 * Chunks to read after the child's exit. This exceeds the kernel's buffer, so none of the child's
 * output is lost, and it bounds the output of a background process that keeps writing.
 */
const TAIL_CHUNK_COUNT = 64;

/** Time in `onOutput` after which the rest of a chunk is deferred to a later iteration. */
const SLICE_BUDGET_MS = 8;
const MIN_SLICE_BYTES = 16;
/** Total time allowed in `onOutput` after the grace period. */
const SHUTDOWN_BUDGET_MS = 1000;

const readBuffer = new Uint8Array(CHUNK_BYTES);

/** The callbacks of an {@link OutputReader}. */
export interface OutputOwner {
  /** Receives each chunk before the observer does. It must copy what it retains. */
  onOutput?(chunk: Uint8Array): void;
  /** Called when `isPaused` may have changed. */
  onPauseChange(): void;
  /** Called when the observer or `onOutput` throws or rejects. */
  onError(error: unknown): void;
}

/** Reads a terminal and delivers each chunk to its owner and its observer, with backpressure. */
export class OutputReader {
  bytesRead = 0;
  readonly #fd: number;
  readonly #owner: OutputOwner;
  #observer: OutputObserver | undefined;
  #lineSplitter: LineSplitter | undefined;
  /** Reading is paused until all of these have resolved. */
  readonly #pauses = new Set<Promise<unknown>>();
  /** The observer's calls that have not settled. */
  #pendingCallCount = 0;
  #wake: (() => void) | undefined;
  #hasBackpressure = true;
  #isClosed = false;
  #shutdownTimeMs = 0;
  /** Output that has been read but not delivered. */
  readonly #backlog: Uint8Array[] = [];
  /** The bytes per `onOutput` call. It shrinks after a slow call. */
  #sliceBytes = CHUNK_BYTES;
  #size: PtySize;
  #expectedEofEchoCount = 0;

  constructor(fd: number, { observer, size = DEFAULT_SIZE }: ProcessOptions, owner: OutputOwner) {
    this.#fd = fd;
    this.#size = size;
    this.#owner = owner;
    this.#observer = observer;
    if (observer?.onStdoutLine) {
      this.#lineSplitter = new LineSplitter((line) => this.#track(observer.onStdoutLine!(line)));
    }
  }

  get isPaused(): boolean {
    return this.#pauses.size > 0;
  }

  /** Whether the shutdown budget is spent. On a large screen a small backlog can take minutes. */
  get shouldSkipEmulation(): boolean {
    return this.#shutdownTimeMs > SHUTDOWN_BUDGET_MS;
  }

  /** Reads and delivers one chunk. Returns whether there was one. */
  read(): boolean {
    const chunk = this.isPaused ? undefined : this.#backlog.shift() ?? this.#readChunk();
    if (chunk) this.#catchErrors(() => this.#deliver(chunk));
    return chunk !== undefined;
  }

  /** Reads and delivers the output that the kernel has buffered. */
  readAvailable(): void {
    for (let count = 0; count < KERNEL_CHUNK_COUNT && this.read(); count++);
  }

  /** Reads the remaining output synchronously, and resolves when it has been delivered. */
  async finish(): Promise<void> {
    for (let chunk; this.#backlog.length < TAIL_CHUNK_COUNT && (chunk = this.#readChunk());) {
      this.#backlog.push(chunk);
    }
    this.#isClosed = true;
    while (this.isPaused || this.read()) if (this.isPaused) await this.#waitForChange();
    this.#catchErrors(() => this.#lineSplitter?.end());
  }

  /** After `finish`: resolves when the observer's promises have settled or backpressure is off. */
  async waitForObserver(): Promise<void> {
    while (this.#pendingCallCount > 0 && this.#hasBackpressure) await this.#waitForChange();
  }

  /** Reports a new size to the observer. */
  reportResize(size: PtySize): void {
    this.#size = size;
    this.#catchErrors(() => this.#track(this.#observer?.onResize?.(size)));
  }

  /** Removes the next `os.eofEcho` from the output. */
  discardEofEcho(): void {
    this.#expectedEofEchoCount++;
  }

  /** Pauses reading and delivery until `promise` resolves. */
  pauseUntil(promise: Promise<unknown>): void {
    this.#pauses.add(promise);
    promise.then(() => this.#pauses.delete(promise) && this.#resume());
    this.#owner.onPauseChange();
  }

  /** Stops waiting for the observer's promises. The observer still receives every chunk. */
  disableBackpressure(): void {
    this.#hasBackpressure = false;
    this.#pauses.clear();
    this.#resume();
  }

  #readChunk(): Uint8Array | undefined {
    let length = 0;
    while (!this.#isClosed && length <= CHUNK_BYTES - MAX_READ_BYTES) {
      const target = length ? readBuffer.subarray(length) : readBuffer;
      const byteCount = libc.read(this.#fd, target, MAX_READ_BYTES);
      if (byteCount <= 0) break;
      length += byteCount;
    }
    this.bytesRead += length;
    for (; this.#expectedEofEchoCount > 0; this.#expectedEofEchoCount--) {
      const index = Buffer.from(readBuffer.buffer, 0, length).indexOf(os.eofEcho);
      if (index < 0) break;
      readBuffer.copyWithin(index, index + os.eofEcho.length, length);
      length -= os.eofEcho.length;
    }
    return length === 0 ? undefined : readBuffer.slice(0, length);
  }

  #deliver(chunk: Uint8Array): void {
    const length = this.#feedOwner(chunk);
    const isPartial = length < chunk.length;
    if (isPartial) this.#backlog.unshift(chunk.subarray(length));
    const delivered = isPartial ? chunk.slice(0, length) : chunk;
    this.#lineSplitter?.feed(delivered);
    const settled = this.#track(this.#observer?.onStdoutBytes?.(delivered));
    if (isPartial) this.pauseUntil(sleep(1));
    if (settled && this.#hasBackpressure) this.pauseUntil(settled);
  }

  /** Returns the number of bytes that `onOutput` consumed within the budget. */
  #feedOwner(chunk: Uint8Array): number {
    if (!this.#owner.onOutput) return chunk.length;
    const maxBytes = Math.min(CHUNK_BYTES, getSliceBytes(this.#size), this.#sliceBytes);
    const sliceBytes = Math.max(MIN_SLICE_BYTES, Math.floor(maxBytes));
    const startTime = clock.now();
    let [end, isOverBudget] = [0, false];
    while (end < chunk.length && !isOverBudget) {
      this.#owner.onOutput(chunk.subarray(end, end += sliceBytes));
      isOverBudget = clock.now() > startTime + SLICE_BUDGET_MS;
    }
    if (!this.#hasBackpressure) this.#shutdownTimeMs += clock.now() - startTime;
    this.#sliceBytes = isOverBudget ? sliceBytes / 4 : sliceBytes * 1.25;
    return end;
  }

  /** If an observer method's `result` is a promise, handles its rejection and returns its end. */
  #track(result: unknown): Promise<void> | undefined {
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return undefined;
    this.#pendingCallCount++;
    return Promise.resolve(result).catch((error) => this.#fail(error)).then(() => {
      this.#pendingCallCount--;
      this.#wake?.();
    });
  }

  #waitForChange(): Promise<void> {
    return new Promise((resolve) => this.#wake = resolve);
  }

  #resume(): void {
    this.#wake?.();
    this.#owner.onPauseChange();
    // The backlog has already left the kernel, so no event will report it.
    while (!this.#isClosed && this.#backlog.length > 0 && this.read());
  }

  #catchErrors(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.#observer = this.#lineSplitter = undefined;
    this.#owner.onError(error);
  }
}

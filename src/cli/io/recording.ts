import { closeSync, fstatSync, ftruncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { PtySize } from "../../base/size.ts";
import { AsciicastRecorder } from "../../formats/write/asciicast_recorder.ts";
import { writeNonblocking } from "../../pty/io/host_terminal.ts";
import { createRecordingError, type FileReference, reopenFile } from "./recording_file.ts";

/** The longest delay between attempts to write to a full pipe. */
const MAX_RETRY_DELAY_MS = 100;

/** The identities of the regular files that are being written. A second writer would corrupt one. */
const openFiles = new Set<string>();

/**
 * An asciicast file, written as output arrives, so that a kill loses none of it. A pipe's reader
 * that stalls applies backpressure to the recorded program only.
 */
export class Recording implements AsyncDisposable {
  /** The observer to start the program with. */
  readonly recorder: AsciicastRecorder;
  readonly #name: string;
  readonly #fd: number;
  readonly #cleanup: DisposableStack;
  readonly #isRegularFile: boolean;
  /** The lines that are buffered until `begin`, while the file holds an older recording. */
  #pendingLines: string[] | undefined;
  /** The size of the complete lines in the file. */
  #writtenBytes = 0;
  #error: Error | undefined;
  readonly #onError?: (error: Error) => void;

  /** `onError` receives the first failed write of output, after which nothing more is written. */
  constructor(file: FileReference, size: PtySize | undefined, onError?: (error: Error) => void) {
    const { name, identity } = file;
    using cleanup = new DisposableStack();
    this.#name = name;
    this.#fd = cleanup.adopt(reopenFile(file), closeSync);
    const stats = fstatSync(this.#fd);
    this.#isRegularFile = stats.isFile();
    if (this.#isRegularFile) {
      if (openFiles.has(identity)) {
        throw createRecordingError(name, new Error("another session is being recorded there."));
      }
      openFiles.add(identity);
      cleanup.defer(() => openFiles.delete(identity));
      if (stats.size > 0) this.#pendingLines = [];
    }
    this.recorder = new AsciicastRecorder((line) => this.#addLine(line), { size });
    this.throwIfFailed();
    this.#onError = onError;
    this.#cleanup = cleanup.move();
  }

  /** Replaces the file's content. Call it once the program has started. */
  begin(): void {
    const lines = this.#pendingLines;
    if (!lines) return;
    this.#pendingLines = undefined;
    this.#truncate();
    for (const line of lines) this.#addLine(line);
  }

  /** Throws the error of the first failed write, if any. */
  throwIfFailed(): void {
    if (this.#error) throw this.#error;
  }

  /** Finishes and closes the file. */
  async [Symbol.asyncDispose](): Promise<void> {
    using _cleanup = this.#cleanup;
    await this.recorder.end();
  }

  #addLine(line: string): void | Promise<void> {
    if (this.#pendingLines) return void this.#pendingLines.push(line);
    const bytes = new TextEncoder().encode(line);
    const remaining = this.#writeAvailable(bytes);
    if (remaining.length > 0) return this.#retryWrite(remaining);
    this.#writtenBytes += bytes.length;
  }

  async #retryWrite(bytes: Uint8Array): Promise<void> {
    for (let delayMs = 1; bytes.length > 0;) {
      await sleep(delayMs);
      const remaining = this.#writeAvailable(bytes);
      delayMs = remaining.length < bytes.length ? 1 : Math.min(delayMs * 2, MAX_RETRY_DELAY_MS);
      bytes = remaining;
    }
  }

  /** Writes without blocking, and returns the bytes that are still to be written. */
  #writeAvailable(bytes: Uint8Array): Uint8Array {
    try {
      for (let count = 1; bytes.length > 0 && count > 0 && !this.#error;) {
        count = writeNonblocking(this.#fd, bytes);
        bytes = bytes.subarray(count);
      }
    } catch (error) {
      // A partial last line would make the file invalid.
      if (this.#isRegularFile) this.#truncate();
      this.#fail(error);
    }
    return this.#error ? new Uint8Array() : bytes;
  }

  #truncate(): void {
    try {
      ftruncateSync(this.#fd, this.#writtenBytes);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    if (this.#error) return;
    this.#error = createRecordingError(this.#name, error);
    this.#onError?.(this.#error);
  }
}

import { checkOptions } from "../../base/checks.ts";
import { getViewportSize } from "../../base/size.ts";
import type { PtySize } from "../../terminal/types.ts";

/** Options of {@linkcode AsciicastRecorder}. */
export interface AsciicastRecorderOptions {
  /** The terminal's size at the start. Default: 24×80. */
  size?: PtySize;
  /** A title for players to show. */
  title?: string;
}

/**
 * An output observer that records in asciicast v2, which every version of asciinema plays.
 *
 * @example
 * ```ts
 * import { AsciicastRecorder, run } from "@livepty/livepty";
 *
 * let cast = "";
 * const observer = new AsciicastRecorder((line) => cast += line);
 * await run(["echo", "hello"], { observer });
 * observer.end();
 * ```
 */
export class AsciicastRecorder {
  #write: (line: string) => unknown;
  #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #startTime = performance.now();
  #pendingWrite: Promise<unknown> | undefined;

  /**
   * Writes the header synchronously.
   *
   * @param write Receives each line, with its newline. If it returns a promise, the next line and
   * the child wait for that promise.
   * @param options The initial size and the title.
   * @throws {TypeError | RangeError} If an option is invalid.
   */
  constructor(write: (line: string) => unknown, options: AsciicastRecorderOptions = {}) {
    checkOptions(options, ["size", "title"]);
    const { size, title } = options;
    const { cols: width, rows: height } = getViewportSize(size);
    this.#write = write;
    this.#writeLine({ version: 2, width, height, timestamp: Math.floor(Date.now() / 1000), title });
  }

  /** Records output. A character that is split across chunks is recorded whole. */
  onStdoutBytes(chunk: Uint8Array): void | Promise<void> {
    this.#writeEvent("o", this.#decoder.decode(chunk, { stream: true }));
    return this.#pendingWrite?.then(() => {});
  }

  /** Records a resize. */
  onResize({ rows, cols }: PtySize): void {
    this.#writeEvent("r", `${cols}x${rows}`);
  }

  /** Flushes an incomplete UTF-8 sequence, and resolves once every line is written. */
  async end(): Promise<void> {
    this.#writeEvent("o", this.#decoder.decode());
    await this.#pendingWrite;
  }

  #writeEvent(code: "o" | "r", data: string): void {
    if (data) {
      this.#writeLine([Math.round((performance.now() - this.#startTime) * 1000) / 1e6, code, data]);
    }
  }

  #writeLine(value: unknown): void {
    const write = (): unknown => this.#write(`${JSON.stringify(value)}\n`);
    const result = this.#pendingWrite ? this.#pendingWrite.then(write) : write();
    if (!(result instanceof Promise)) return;
    this.#pendingWrite = result;
    // A failed write is reported by the next chunk or by `end`.
    result.catch(() => {});
  }
}

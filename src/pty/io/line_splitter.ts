import { MAX_LINE_LENGTH } from "../../base/limits.ts";

/** Splits a byte stream into lines that end at LF, CR, CRLF or CR CR LF. */
export class LineSplitter {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #onLine: (line: string) => void;
  #line = "";
  /** Consecutive CRs, up to 2. The second ends a line unless LF follows it. */
  #crCount = 0;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  /** Emits the lines that `chunk` completes. */
  feed(chunk: Uint8Array): void {
    const text = this.#decoder.decode(chunk, { stream: true });
    for (const token of text.match(/[^\r\n]+|[\r\n]/g) ?? []) this.#consume(token);
  }

  /** Emits the last line, which needs no terminator. */
  end(): void {
    const remainder = this.#decoder.decode();
    if (remainder) this.#consume(remainder);
    if (this.#line || this.#crCount === 2) this.#endLine();
  }

  #consume(token: string): void {
    if (token === "\r") {
      if (this.#crCount !== 1) this.#endLine();
      this.#crCount = Math.min(this.#crCount + 1, 2);
      return;
    }
    if (this.#crCount === (token === "\n" ? 0 : 2)) this.#endLine();
    this.#crCount = 0;
    if (token === "\n") return;
    this.#line += token;
    while (this.#line.length > MAX_LINE_LENGTH) {
      const end = this.#line.codePointAt(MAX_LINE_LENGTH - 1)! > 0xffff
        ? MAX_LINE_LENGTH - 1
        : MAX_LINE_LENGTH;
      this.#onLine(this.#line.slice(0, end));
      this.#line = this.#line.slice(end);
    }
  }

  #endLine(): void {
    const line = this.#line;
    this.#line = "";
    this.#onLine(line);
  }
}

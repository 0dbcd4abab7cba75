import { Buffer } from "node:buffer";

const MAX_STRING_LENGTH = 4096;

/** An escape sequence that the end of a chunk has split. */
const INCOMPLETE_SEQUENCE = new RegExp(
  String.raw`\x1b(?:[ -/]|\[[ -?]{0,256}|[\]P_][^\x07\x1b]{0,${MAX_STRING_LENGTH}}\x1b?)?$`,
);

/** Re-chunks terminal output, so that a regular expression sees each escape sequence whole. */
export class SequenceBuffer {
  #incomplete = "";

  /** Adds a chunk. Returns the output so far, as Latin-1, without an incomplete last sequence. */
  push(chunk: Uint8Array): string {
    const text = this.#incomplete + Buffer.from(chunk).toString("latin1");
    this.#incomplete = INCOMPLETE_SEQUENCE.exec(text.slice(-MAX_STRING_LENGTH - 4))?.[0] ?? "";
    return text.slice(0, text.length - this.#incomplete.length);
  }

  /** The incomplete sequence at the end of the output, as Latin-1. */
  get incomplete(): string {
    return this.#incomplete;
  }
}

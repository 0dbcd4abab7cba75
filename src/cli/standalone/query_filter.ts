// deno-lint-ignore-file no-control-regex
import { Buffer } from "node:buffer";
import { SequenceBuffer } from "../io/sequence_buffer.ts";

/** The sequences to which a terminal replies. */
const QUERY = new RegExp(
  [
    // Attributes, status, cursor, version, modes, keyboard protocols, and the window's geometry.
    /\x1b\[(?:[>=]?0?c|\??[\d;]+n|>0?q|\??\d+\$p|\?u|\?\d+m|\?[\d;]+S|(?:1[1345689]|2[01])(?:;\d)?t)/,
    // Colours and the clipboard. A title may end in "?" too.
    /\x1b\](?![012];)\d+(?:;[^\x07\x1b;]*){0,512}?;\?(?:;[^\x07\x1b]*)?(?:\x07|\x1b\\)/,
    // Settings and capabilities.
    /\x1bP[$+]q[^\x1b]*\x1b\\/,
    // Support for images.
    /\x1b_G[^\x1b;]*a=q[^\x1b]*\x1b\\/,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);

/** Removes terminal queries from a stream, even those that span chunks. */
export class QueryFilter {
  readonly #buffer = new SequenceBuffer();

  /** Returns the chunk without queries, and without an incomplete last sequence. */
  feed(chunk: Uint8Array): Uint8Array {
    if (!this.#buffer.incomplete && !chunk.includes(0x1b)) return chunk;
    return Buffer.from(this.#buffer.push(chunk).replace(QUERY, ""), "latin1");
  }

  /** Returns the incomplete sequence that is still buffered. */
  end(): Uint8Array {
    return Buffer.from(this.#buffer.incomplete, "latin1");
  }
}

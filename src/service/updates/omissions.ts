import { yieldToEventLoop } from "../../base/timers.ts";
import { findLineBoundary, findOmittedRange } from "../../base/truncate.ts";
import { LIMITS } from "../limits.ts";
import type { OutputReply } from "../replies.ts";
import { ServiceError } from "../service_error.ts";

/** The lines of a reply, and the gap among them. */
type Excerpt = Omit<OutputReply, "dropped">;

/** Joining this many lines blocks the event loop for a few milliseconds. */
const JOIN_BATCH_LINES = 50_000;

/**
 * Truncates output, and retains the omitted text. The session's history cannot replace this: it may
 * have dropped the text by then, and one of its lines may be longer than any reply.
 */
export class Omissions {
  /** The omitted texts, oldest first, by the offset of their first character. */
  readonly #texts = new Map<number, string>();
  #nextOffset = 1;

  /** Returns `lines` or, if they exceed `maxChars` (0 is no limit), their start and their end. */
  async truncate(lines: string[], maxChars: number = LIMITS.replyChars): Promise<Excerpt> {
    const length = lines.reduce((sum, line) => sum + line.length + 1, -1);
    if (maxChars === 0 || length <= maxChars) return { lines };
    const text = await joinInBatches(lines);
    const { start, end } = findOmittedRange(text, maxChars)!;
    const head = splitLines(text.slice(0, start));
    const omitted = text.slice(start, end);
    return {
      lines: [...head, ...text.slice(end).split("\n")],
      omitted: describeOmission(omitted, head.length, this.#retain(omitted)),
    };
  }

  /**
   * Returns up to `maxChars` characters of omitted text, starting at the offset `from`.
   *
   * @throws {ServiceError} `invalid`, if no retained text contains that offset.
   */
  read(from: number, maxChars: number = LIMITS.replyChars): Excerpt {
    const [offset, retained] = this.#texts.entries()
      .find(([offset, text]) => from >= offset && from < offset + text.length) ?? [];
    if (!retained) {
      throw new ServiceError("invalid", `from: No text is retained at ${from}. Read the history`);
    }
    const text = retained.slice(from - offset!);
    if (maxChars === 0 || text.length <= maxChars) return { lines: splitLines(text) };
    const end = findLineBoundary(text, Math.max(maxChars, 2), 1);
    const lines = splitLines(text.slice(0, end));
    if (end === text.length) return { lines };
    return { lines, omitted: describeOmission(text.slice(end), lines.length, from + end) };
  }

  #retain(text: string): number {
    const from = this.#nextOffset;
    this.#texts.set(from, text);
    this.#nextOffset += text.length;
    for (const offset of this.#texts.keys()) {
      if (from - offset > LIMITS.omittedChars) this.#texts.delete(offset);
      else break;
    }
    return from;
  }
}

async function joinInBatches(lines: string[]): Promise<string> {
  const batches = [];
  for (let start = 0; start < lines.length; start += JOIN_BATCH_LINES) {
    if (lines.length > JOIN_BATCH_LINES) await yieldToEventLoop();
    batches.push(lines.slice(start, start + JOIN_BATCH_LINES).join("\n"));
  }
  return batches.join("\n");
}

function splitLines(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

function describeOmission(text: string, after: number, from: number): Excerpt["omitted"] {
  let lines = 1;
  for (let index = 0; (index = text.indexOf("\n", index) + 1) > 0 && index < text.length;) lines++;
  return { after, lines, characters: text.length, from };
}

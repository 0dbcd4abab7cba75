import type { PtySize } from "../../base/size.ts";
import { RenderError } from "../render_error.ts";
import { parseRecordedSize, type RecordedEvent } from "./events.ts";

const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** The maximum length of a header. In v1, the header contains the whole recording. */
export const MAX_HEADER_LENGTH = 64 * 1024 * 1024;

/**
 * Parses asciicast. v1 is one JSON object. v2 and v3 have a header and one event per line; their
 * events differ only in the meaning of the timestamp, which is ignored.
 */
export class AsciicastReader {
  #line: number;
  #partialLine = "";
  /** The events that `read` has yet to return. The first come from the header. */
  #events: RecordedEvent[] = [];

  /**
   * Returns a reader for the text after `header`, or `undefined` if it is not an asciicast header.
   */
  static fromHeader(header: string, line: number): AsciicastReader | undefined {
    const value = parseJson(header);
    if (value === undefined) {
      const resemblesHeader = /"version"\s*:\s*\d\s*,/.test(header) &&
          /"width"\s*:|"term"\s*:\s*\{/.test(header) || /"stdout"\s*:\s*\[\s*\[\s*\d/.test(header);
      if (!resemblesHeader) return;
      throw header.length > MAX_HEADER_LENGTH
        ? new RenderError("an asciicast v1 must be at most 64 MiB long: convert it to v2", line)
        : createParseError("the header of an asciicast, as valid JSON", header.trim(), line);
    }
    const { version, width, term } = Object(value);
    if (!/^\d$/.test(version) || width === undefined && typeof term !== "object") return;
    return new AsciicastReader(header, Object(value), line);
  }

  private constructor(text: string, header: Record<string, unknown>, line: number) {
    const { version, width, height, term, stdout } = header;
    if (version !== 1 && version !== 2 && version !== 3) {
      throw createParseError("the number 1, 2 or 3 as the asciicast's version", text, line);
    }
    const { cols, rows } = version === 3 ? Object(term) : { cols: width, rows: height };
    if (![cols, rows].every((cells) => Number.isInteger(cells) && cells >= 0)) {
      const fields = version === 3 ? "term.cols and term.rows" : "width and height";
      throw createParseError(`non-negative integers as ${fields}`, text, line);
    }
    this.#add(parseRecordedSize({ rows, cols }, line));
    if (version === 1) this.#add(joinFrames(stdout, line));
    // `read` starts with the rest of the header's last line.
    this.#line = line + countLineFeeds(text) - 1;
  }

  read(text: string): RecordedEvent[] {
    const lines = text.split("\n");
    lines[0] = this.#partialLine + lines[0];
    if (lines[0].length > MAX_LINE_LENGTH) {
      throw new RenderError(`an asciicast line must be at most 16 MiB long`, this.#line + 1);
    }
    this.#partialLine = lines.pop()!;
    for (const line of lines) {
      this.#line++;
      // JSON escapes a CR inside a string, so a raw one can only be a line ending.
      for (const event of line.split("\r")) this.#add(this.#parse(event.trim()));
    }
    return this.#events.splice(0);
  }

  end(): RecordedEvent[] {
    return this.read("\n");
  }

  #add(event: RecordedEvent | undefined): void {
    const events = this.#events;
    const last = events.length - 1;
    if (typeof event === "string" && typeof events[last] === "string") events[last] += event;
    else if (event) events.push(event);
  }

  #parse(line: string): string | PtySize | undefined {
    if (line === "" || line[0] === "#") return;
    const value = parseJson(line);
    const [time, code, data] = Array.isArray(value) ? value : [];
    const needsText = code === "o" || code === "r";
    if (
      typeof time !== "number" || typeof code !== "string" || needsText && typeof data !== "string"
    ) {
      throw createParseError(`an asciicast event such as [0.5, "o", "text"]`, line, this.#line);
    }
    if (code === "o") return data;
    if (code !== "r") return;
    const [, cols, rows] = /^(\d+)x(\d+)$/i.exec(data) ?? [];
    if (!cols) throw createParseError(`a size such as "80x24"`, data, this.#line);
    return parseRecordedSize({ rows: Number(rows), cols: Number(cols) }, this.#line);
  }
}

/** Concatenates the output in v1's `stdout` field. */
function joinFrames(frames: unknown, line: number): string {
  const invalidFrame = Array.isArray(frames)
    ? frames.find((frame) => !Array.isArray(frame) || typeof frame[1] !== "string")
    : frames ?? null;
  if (invalidFrame === undefined) return (frames as string[][]).map(([, text]) => text).join("");
  throw createParseError(
    `frames such as [0.5, "text"] in stdout`,
    JSON.stringify(invalidFrame),
    line,
  );
}

function createParseError(expected: string, found: string, line: number): RenderError {
  const ends = found.length > 70 ? `${found.slice(0, 40)}…${found.slice(-30)}` : found;
  const excerpt = ends.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd");
  return new RenderError(`expected ${expected}, but found: ${excerpt}`, line);
}

/** Returns the number of line feeds in `text`. */
export function countLineFeeds(text: string): number {
  let count = 0;
  for (let index = -1; (index = text.indexOf("\n", index + 1)) >= 0;) count++;
  return count;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Blank lines and comments, then the opening of an object. */
const OPENING = /^(?:\s|(?:#|\/\/).*\r?\n)*(?=\{\s*")/;

/** Finds the extent of the JSON object at the start of a file, whatever its length and layout. */
export class LeadingObjectScanner {
  /** The offset of the opening brace, or -1 if the file does not start with an object. */
  readonly start: number;
  /** The offset up to which the object has been scanned. */
  end: number;
  /** The closing brace, or a character that is invalid in JSON, has been found. */
  ended: boolean;
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(head: string) {
    this.start = this.end = OPENING.exec(head)?.[0].length ?? -1;
    this.ended = this.start < 0;
    this.scan(head.slice(this.start));
  }

  /** Scans the next chunk of the file. */
  scan(text: string): void {
    for (let index = 0; index < text.length && !this.ended; index++, this.end++) {
      const char = text[index];
      if (char < " " && (this.#inString || !"\t\r\n".includes(char))) this.ended = true;
      else if (this.#escaped) this.#escaped = false;
      else if (char === '"') this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = char === "\\";
      else if (char === "{") this.#depth++;
      else if (char === "}") this.ended = --this.#depth === 0;
    }
  }
}

// A shell's hooks print invisible markers: `OSC 6973 ; SESSION ; SHELL ; COUNT ; FIELDS BEL`.
// SESSION and SHELL are random keys that no program knows. COUNT is the number of the shell's next
// prompt, so even a replay of the session's own output ends no command. The shell increments it
// before it prints a prompt marker, because Ctrl+C may interrupt a hook.
import { Buffer } from "node:buffer";
import { unescape } from "node:querystring";

/** The size of the longest marker: a path of 4,096 bytes, each escaped, and the other fields. */
const MAX_MARKER_BYTES = 16 * 1024;
const BEL = 0x07;
const ESC = 0x1b;

/** `D;STATUS;JOB;CWD`: a prompt follows. */
export interface PromptEvent {
  type: "prompt";
  exitCode: number;
  /** `$!`, which changes with each background job. */
  lastJobId: string;
  cwd: string;
}

/** What a marker reports. */
export type MarkerEvent =
  /** `C` and `E`: a command's output starts, or ends. */
  | { type: "start" | "end" }
  /** `S`: the shell has rejected the line, and prints the error again. */
  | { type: "syntaxError" }
  /** `I`: the shell asks whether Ctrl+C ended the previous line, and reads `y` or `n`, then BEL. */
  | { type: "interruptQuery" }
  /** `P;MARK`: zsh has printed its end-of-line mark and padding after the command's output. */
  | { type: "padding"; mark: string }
  /** `R;NAME`: the shell reads a script from the terminal, up to an end of file, and will run it. */
  | { type: "read"; name: string }
  | PromptEvent;

/** An event, with the key and the prompt count of the shell that reported it. */
export type Marker = MarkerEvent & { key: string; count: number };

/** Receives what a {@linkcode MarkerScanner} finds, in order. */
export interface MarkerListener {
  onText(bytes: Uint8Array): void;
  onMarker(marker: Marker): void;
}

/** Returns a random key for a session or a shell. */
export function createKey(): string {
  return crypto.randomUUID().slice(0, 8);
}

/** Returns the start of a shell's markers, escaped for `printf` and for a prompt string. */
export function formatMarkerPrefix(sessionKey: string, shellKey: string): string {
  return `\\033]6973;${sessionKey};${shellKey};`;
}

/** Separates a session's markers from its other output, which may be split at any byte. */
export class MarkerScanner {
  readonly #prefix: Buffer;
  readonly #listener: MarkerListener;
  /** The end of the previous chunk, which may be the start of a marker. */
  #partial = Buffer.alloc(0);

  constructor(sessionKey: string, listener: MarkerListener) {
    this.#prefix = Buffer.from(`\x1b]6973;${sessionKey};`);
    this.#listener = listener;
  }

  /** Returns the index after the first marker that ends in `chunk`, or the length of `chunk`. */
  findMarkerEnd(chunk: Buffer): number {
    const start = this.#partial.length > 0 ? 0 : chunk.indexOf(this.#prefix);
    return start >= 0 && chunk.indexOf(BEL, start) + 1 || chunk.length;
  }

  /** Emits all of `chunk`, except for a suffix that may be the start of a marker. */
  feed(chunk: Buffer): void {
    let rest = this.#partial.length > 0 ? Buffer.concat([this.#partial, chunk]) : chunk;
    for (;;) {
      const start = rest.indexOf(this.#prefix);
      const end = start < 0 ? -1 : rest.indexOf(BEL, start);
      if (end < 0) return this.#bufferPartialMarker(rest, start);
      this.#emitText(rest.subarray(0, start));
      const marker = parseMarker(rest.toString("utf8", start + this.#prefix.length, end));
      if (marker) this.#listener.onMarker(marker);
      rest = rest.subarray(end + 1);
    }
  }

  /** @param prefixIndex The index in `rest` of an unterminated marker, or -1. */
  #bufferPartialMarker(rest: Buffer, prefixIndex: number): void {
    const mayBeMarker = prefixIndex >= 0 && rest.length - prefixIndex <= MAX_MARKER_BYTES;
    let start = mayBeMarker ? prefixIndex : rest.length;
    const tail = rest.subarray(-this.#prefix.length);
    const escapeIndex = tail.lastIndexOf(ESC);
    if (escapeIndex >= 0 && this.#prefix.indexOf(tail.subarray(escapeIndex)) === 0) {
      start = Math.min(start, rest.length - tail.length + escapeIndex);
    }
    this.#emitText(rest.subarray(0, start));
    this.#partial = Buffer.from(rest.subarray(start));
  }

  #emitText(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#listener.onText(bytes);
  }
}

function parseMarker(body: string): Marker | undefined {
  const [key, count, letter, ...fields] = body.split(";");
  const source = { key, count: Number(count) };
  if (letter === "C") return { ...source, type: "start" };
  if (letter === "E") return { ...source, type: "end" };
  if (letter === "S") return { ...source, type: "syntaxError" };
  if (letter === "I") return { ...source, type: "interruptQuery" };
  if (letter === "P") return { ...source, type: "padding", mark: unescape(fields.join(";")) };
  if (letter === "R") return { ...source, type: "read", name: fields.join(";") };
  if (letter !== "D") return undefined;
  const [exitCode, lastJobId, ...path] = fields;
  // The terminal has inserted a CR before each LF.
  const cwd = unescape(path.join(";").replaceAll("\r\n", "\n"));
  return { ...source, type: "prompt", exitCode: Number(exitCode), lastJobId, cwd };
}

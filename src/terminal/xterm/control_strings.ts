// Extracts OSC, DCS and the other control strings from the output. xterm would buffer 10 MB of
// each, and would display nothing after an unterminated one.
//
// A string may span lines, as a title or wrapped base64 does, and only its terminator distinguishes
// it from a truncated one. So the text after its first line break is displayed provisionally, and
// is rolled back if a terminator precedes the next sequence.
// deno-lint-ignore-file no-control-regex
import { MAX_CLIPBOARD_BYTES } from "../reports/events.ts";

/** The most UTF-16 units that are stored of a string. An image can have megabytes. */
const MAX_STRING_LENGTH = 8192;
/** The same for a clipboard write: more than the base64 of the bytes that are reported. */
const MAX_CLIPBOARD_LENGTH = MAX_CLIPBOARD_BYTES * 1.5;
/** A string ends at its first line break if more UTF-16 units than this follow that break. */
const MAX_PROVISIONAL_LENGTH = 2048;

/** The character after `ESC` at the start of a string. `ESC k` names a window of screen or tmux. */
export const STRING_STARTS = "]P_^Xk";
const START = new RegExp(`\x1b[\\${STRING_STARTS}]`, "g");
const END = /[\x07\x9c\x18\x1a]|\x1b\\?/g;
const TERMINATORS = ["\x07", "\x9c", "\x1b\\"];
/** Clipboards and images, whose data may be wrapped into any number of lines. */
const ENCODED = /^(?:\](?:52|1337);|_G|P[\d;]*q)/;
/** A line of base64 or of sixels. */
const ENCODED_LINE = /[\r\n]+(?:[!-~]{60}|#\d)[^\r\n]*/y;

/** Receives the parts of the output from `ControlStrings`. */
export interface ControlStringSink {
  /** Output that has no control string. */
  write(text: string): void;
  /** A string starts, which cancels any unfinished sequence. */
  interrupt(): void;
  /** A terminated string, from the byte after its `ESC` on, without control characters. */
  onString(text: string, terminator: string): void;
  /** Starts provisional output. */
  begin(): void;
  /** Commits or rolls back the output since `begin`. */
  end(keep: boolean): void;
}

/** Splits output, which may arrive in any chunks, into control strings and other text. */
export class ControlStrings {
  readonly #sink: ControlStringSink;
  /** An `ESC` that ended the last text. The next character determines what it starts. */
  #escape = "";
  /** The start of the open string, or `""` if none is. */
  #content = "";
  /** The open string from its first line break on, and the length of its displayed part. */
  #provisional = "";
  #displayedLength = 0;

  constructor(sink: ControlStringSink) {
    this.#sink = sink;
  }

  /** Whether the output ends outside any string. */
  get isIdle(): boolean {
    return this.#content === "" && this.#escape === "";
  }

  /** The start of the unterminated string, unless its lines are on the screen. */
  get unfinished(): string {
    return (this.#content && !this.#provisional ? `\x1b${this.#content}` : "") + this.#escape;
  }

  write(text: string): void {
    text = this.#escape + text;
    this.#escape = text.endsWith("\x1b") ? "\x1b" : "";
    if (this.#escape) text = text.slice(0, -1);
    for (let at = 0; at < text.length;) {
      at = this.#content ? this.#readString(text, at) : this.#readOutput(text, at);
    }
    if (this.#displayedLength === this.#provisional.length) return;
    if (this.#displayedLength === 0) this.#sink.begin();
    this.#sink.write(this.#provisional.slice(this.#displayedLength));
    this.#displayedLength = this.#provisional.length;
  }

  /** Ends an open string at its first line break, and commits the lines after it. */
  commitLines(): void {
    if (this.#provisional) this.#endAtLineBreak();
  }

  #readOutput(text: string, at: number): number {
    START.lastIndex = at;
    const start = START.test(text) ? START.lastIndex - 2 : text.length;
    if (start > at) this.#sink.write(text.slice(at, start));
    if (start === text.length) return start;
    this.#sink.interrupt();
    this.#content = text[start + 1];
    return start + 2;
  }

  #readString(text: string, at: number): number {
    END.lastIndex = at;
    const { 0: ending = "", index: end = text.length } = END.exec(text) ?? {} as RegExpExecArray;
    this.#add(text.slice(at, end));
    if (
      this.#provisional.length > MAX_PROVISIONAL_LENGTH || ending && !TERMINATORS.includes(ending)
    ) {
      this.#endAtLineBreak();
      return end;
    }
    if (ending) {
      this.#rollBack();
      this.#sink.onString(this.#content.replace(/\p{Cc}/gu, ""), ending);
      this.#content = "";
    }
    return end + ending.length;
  }

  #add(part: string): void {
    const isClipboard = this.#content.length > MAX_STRING_LENGTH ||
      (this.#content.slice(0, 4) + part.slice(0, 4)).startsWith("]52;");
    this.#content += part.slice(
      0,
      (isClipboard ? MAX_CLIPBOARD_LENGTH : MAX_STRING_LENGTH) - this.#content.length,
    );
    const lineBreak = this.#provisional ? 0 : part.search(/[\r\n]/);
    if (lineBreak < 0) return;
    const lines = this.#provisional + part.slice(lineBreak);
    let encoded = ENCODED_LINE.lastIndex = 0;
    if (isClipboard || ENCODED.test(this.#content)) {
      while (ENCODED_LINE.test(lines)) encoded = ENCODED_LINE.lastIndex;
    }
    if (encoded > 0) this.#rollBack();
    this.#provisional = lines.slice(encoded);
  }

  #rollBack(): void {
    if (this.#displayedLength > 0) this.#sink.end(false);
    this.#provisional = "";
    this.#displayedLength = 0;
  }

  #endAtLineBreak(): void {
    if (this.#displayedLength > 0) this.#sink.end(true);
    this.#sink.write(this.#provisional.slice(this.#displayedLength));
    this.#content = this.#provisional = "";
    this.#displayedLength = 0;
  }
}

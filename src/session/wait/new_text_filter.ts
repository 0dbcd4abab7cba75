import type { LineBuffer } from "../../terminal/log/line_buffer.ts";
import { REPEATED_LINE } from "../../terminal/log/line_format.ts";
import type { LineLog } from "../../terminal/log/line_log.ts";
import { type BufferPosition, getPositions } from "../../terminal/log/read_cursor.ts";
import { getDisplayedText } from "../../terminal/transcript/line_text.ts";
import type { InputRecord } from "../output/output.ts";

/** An old line that reappears within this many lines below its screen was moved by a redraw. */
export const MAX_MOVE_LINES = 1000;
/** The minimum length of a part of an echo that is recognized in the middle of a line. */
const MIN_ECHO_PART_LENGTH = 16;
/** The maximum number of positions in a line at which a whole echo is tried. */
const MAX_ECHO_CANDIDATES = 16;

/** The old text and the echo that have not reappeared yet. It is immutable. */
interface FilterState {
  /** The old lines, which a redraw may have moved. */
  lines: string[];
  /** Each of them without its whitespace. */
  keys: string[];
  /** The line that the cursor was on. */
  prompt: string;
  /** The lines of the input. */
  echo: string[];
  /** Whether the echo is certain to appear, or has started. */
  isEchoed: boolean;
}

/** Masks the text that was on the screen at a cursor, and the echo of the input at that cursor. */
export class NewTextFilter {
  /** Save and restore it around lines that may still change, so that they can be masked again. */
  state: FilterState;
  readonly #log: LineLog;
  readonly #origin: Pick<InputRecord, "cursor">;
  readonly #isSubmitted: boolean;
  #position: BufferPosition | undefined;

  constructor(log: LineLog, origin: Pick<InputRecord, "cursor"> & Partial<InputRecord>) {
    const { cursor: { main, alt }, echo = "", isEchoed = false } = origin;
    const active = alt ?? main;
    const lines = (alt ? [main, alt] : [main]).flatMap((position) =>
      position.seenLines.filter((line, index) =>
        line && !(position === active && index === active.openIndex)
      )
    );
    this.#log = log;
    this.#origin = origin;
    this.#isSubmitted = echo.includes("\r");
    this.state = {
      lines,
      keys: lines.map(removeWhitespace),
      prompt: getDisplayedText(active.seenLines[active.openIndex] ?? ""),
      echo: echo.split("\r").map((line) => line.trim()).filter(Boolean),
      isEchoed,
    };
  }

  /**
   * Returns `line` with a space for each character that is not new. Pass the lines in order.
   *
   * @param number The number of the line in `buffer`.
   * @param mayContinue Whether an echo may continue after the end of the line.
   */
  mask(line: string, buffer: LineBuffer, number: number, mayContinue: boolean): string {
    const { line: firstLine, seenLines, openIndex } = this.#getPosition(buffer);
    const index = number - firstLine;
    if (index < 0) return " ".repeat(line.length);
    const { lines, keys, prompt } = this.state;
    const isNear = index < seenLines.length + MAX_MOVE_LINES;
    const oldLine = seenLines[index] ?? "";
    const keyIndex = isNear && keys.length > 0
      ? keys.indexOf(removeWhitespace(line === REPEATED_LINE ? oldLine : line))
      : -1;
    if (keyIndex >= 0) {
      const remaining = { lines: lines.toSpliced(keyIndex, 1), keys: keys.toSpliced(keyIndex, 1) };
      this.state = { ...this.state, ...remaining };
      return " ".repeat(line.length);
    }
    let result = this.#maskEcho(line, index === openIndex, mayContinue);
    if (isNear && prompt && line.startsWith(prompt)) {
      result = maskRange(result, 0, prompt.length);
      this.state = { ...this.state, prompt: "" };
    }
    if (!oldLine) return result;
    const oldText = getDisplayedText(oldLine);
    return result.replace(/[^]/g, (unit, at) => unit === oldText[at] ? " " : unit);
  }

  #getPosition(buffer: LineBuffer): BufferPosition {
    if (this.#position?.buffer === buffer) return this.#position;
    const positions = getPositions(this.#log, this.#origin.cursor);
    return this.#position = positions.find((position) => position.buffer === buffer)!;
  }

  #maskEcho(line: string, isPromptLine: boolean, mayContinue: boolean): string {
    const [echo, ...laterLines] = this.state.echo;
    if (echo === undefined) return line;
    const start = findEchoCandidates(line, echo, mayContinue)
      .find((index) => this.#mayEchoAfter(line.slice(0, index), isPromptLine));
    if (start === undefined) return line;
    let length = 0;
    while (length < echo.length && line[start + length] === echo[length]) length++;
    const rest = echo.slice(length).trimStart();
    this.state = { ...this.state, echo: rest ? [rest, ...laterLines] : laterLines, isEchoed: true };
    return maskRange(line, start, length);
  }

  /**
   * A program in raw mode may print the typed characters as its response. They are an echo only
   * where typing would put them: after the prompt, or in an input box that is redrawn.
   */
  #mayEchoAfter(prefix: string, isPromptLine: boolean): boolean {
    const { isEchoed, prompt, lines } = this.state;
    if (isEchoed) return true;
    if (!prefix.trim()) return this.#isSubmitted && isPromptLine;
    // A wizard replaces the symbol before a question once that is answered.
    const label = prefix.replace(/^\W+(?=\w)/, "").trimEnd();
    return [prompt, ...lines].some((line) => line.includes(label));
  }
}

/**
 * Yields the indexes at which `echo` may start in `line`. An echo may arrive in parts, and zsh,
 * fish and input boxes break it into rows. So a line that `mayContinue` can end in any prefix of it.
 */
function* findEchoCandidates(line: string, echo: string, mayContinue: boolean): Generator<number> {
  for (let index = line.length, count = 0; index > 0 && count < MAX_ECHO_CANDIDATES; count++) {
    index = line.lastIndexOf(echo, index - 1);
    if (index >= 0) yield index;
  }
  const partIndex = line.indexOf(echo.slice(0, MIN_ECHO_PART_LENGTH));
  if (partIndex >= 0) yield partIndex;
  const text = mayContinue ? line.trimEnd() : "";
  for (let index = Math.max(0, text.length - MIN_ECHO_PART_LENGTH); index < text.length; index++) {
    if (text[index] === echo[0] && echo.startsWith(text.slice(index))) yield index;
  }
}

function maskRange(text: string, start: number, length: number): string {
  return text.slice(0, start) + " ".repeat(length) + text.slice(start + length);
}

/** The result is the same for a line as written and as displayed. */
function removeWhitespace(line: string): string {
  return line.replace(/[ \t]+/g, "");
}

// deno-lint-ignore-file no-control-regex
import { Buffer } from "node:buffer";
import { ByteRing } from "../../pty/io/byte_ring.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { transcript } from "../../terminal/transcript/whole_transcript.ts";
import type { CollectedText } from "./command_output.ts";

/** The limit of the job output that is retained until a result, before and after decoding. */
const MAX_JOB_OUTPUT_BYTES = 1024 * 1024;
/** The limit of the output that is retained of a prompt, and of the echo of a command. */
const MAX_EDITOR_OUTPUT_BYTES = 64 * 1024;
/** What a line editor draws with: a carriage return, a backspace, or a CSI other than SGR. */
const CURSOR_MOVE = /[\r\x08]|\x1b\[(?![\d;:]*m)[0-?]*[ -/]*[@-~]/;
const ESCAPE_SEQUENCE = /\x1b(?:\][^\x07\x1b]*\x07?|\[[0-?]*[ -/]*[@-~]|[ -/]*[0-~])/g;
/** fish 4 writes `CSI m` in two parts, and a job's lines may arrive between them. */
const SPLIT_SGR_RESET = /\x1b\[([^\x1b]*\n)m(?=\x1b|$)/g;
/** The output with which a shell starts to redraw its prompt. */
const PROMPT_REDRAW = /\r(?!\r*\n)|\x1b\[J/;

/**
 * Collects what is printed between commands, without the shell's own output. While the shell is
 * idle, that is all output. While it draws a prompt or an echo, a job's lines are mixed into that,
 * and are identified by comparison with a baseline: what the shell drew before it had any job.
 *
 * It keeps bytes, because the line log has only what remains of a job's line that the editor has
 * overwritten, and mixes such a line with a right-hand prompt.
 */
export class Background {
  readonly #terminal: LiveTerminal;
  /** The output while the shell was idle, and the job lines that were found in `#editorOutput`. */
  #jobOutput = new ByteRing(MAX_JOB_OUTPUT_BYTES);
  /** The text that `take` returns. */
  #flushed: CollectedText = { text: "", truncated: false };
  /** The output since the shell began to draw a prompt or an echo. `undefined` while it is idle. */
  #editorOutput: ByteRing | undefined = new ByteRing(MAX_EDITOR_OUTPUT_BYTES);
  /** The offset of the prompt marker in `#editorOutput`. */
  #promptOffset = 0;
  /** The last line of the prompt. */
  #prompt = "";
  #rightPrompt = "";
  /** The input since that prompt. */
  #input = "";
  #hasJobs = false;
  /** The upper lines of the prompt, all lines before the input, and those after its echo. */
  #baseline = { prompt: [] as string[], beforeInput: [] as string[], afterEcho: [] as string[] };
  /** The lines of the current prompt that differ from the baseline. */
  #changedPromptLines: string[] = [];

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /** Accepts output that belongs to no command. */
  feed(bytes: Uint8Array): void {
    (this.#editorOutput ?? this.#jobOutput).push(bytes);
  }

  /** Call this when the shell is about to draw its prompt. */
  recordPromptMarker(hasNewJob: boolean): void {
    if (this.#input) this.#endEcho();
    this.#editorOutput ??= new ByteRing(MAX_EDITOR_OUTPUT_BYTES);
    this.#promptOffset = this.#editorOutput.end;
    this.#hasJobs ||= hasNewJob;
  }

  /** Call this when the shell has drawn its prompt, with the text before and after the cursor. */
  recordPrompt(prompt: string, textAfter = ""): void {
    if (!this.#editorOutput || this.#input) return;
    this.#prompt = prompt || this.#prompt;
    this.#rightPrompt = textAfter.trim() || this.#rightPrompt;
    const lines = this.#getEditorLines();
    const promptLines = this.#getEditorLines(this.#promptOffset);
    const texts = lines.map(getTextAfterLastMove);
    this.#editorOutput = undefined;
    if (!this.#hasJobs) {
      this.#baseline.beforeInput = texts;
      this.#baseline.prompt = promptLines.map(getTextAfterLastMove);
      return;
    }
    // A line of the prompt may change with the directory or the time, but it keeps its position.
    const changedCount =
      this.#baseline.prompt.filter((line) => line && !texts.includes(line)).length;
    const isLastPromptLine = (line: string) => removeSequences(line).includes(this.#prompt.trim());
    const end = prompt ? lines.length : lines.findLastIndex(isLastPromptLine);
    this.#changedPromptLines = end >= changedCount
      ? texts.splice(end - changedCount, changedCount)
      : [];
    this.#addJobLines(texts);
  }

  /** Call this when input is sent to the prompt, which will echo it. */
  recordInput(text: string): void {
    this.#editorOutput ??= new ByteRing(MAX_EDITOR_OUTPUT_BYTES);
    this.#input = (this.#input + text).slice(-MAX_EDITOR_OUTPUT_BYTES);
  }

  /** Call this at a command's start marker. */
  recordCommandStart(): void {
    if (!this.#input) return;
    const input = removeSequences(this.#input).replaceAll("\x04", "");
    const inputLines = input.trim().split(/[\r\n]/);
    // Each editor has its own way to draw input that does not fit on the screen.
    const { rows, cols } = this.#terminal.size;
    const fitsOnScreen = inputLines.length + input.length / cols < rows;
    const texts = (fitsOnScreen ? this.#getEditorLines() : [])
      .map((line) => this.#removeEcho(getTextAfterLastMove(line), inputLines.at(-1)!))
      .filter((line) => !input.includes(this.#removePrompt(line).replace(/^> /, "").trim()));
    if (this.#hasJobs) this.#addJobLines(texts);
    else this.#baseline.afterEcho = texts;
    this.#endEcho();
  }

  /** Makes the job output so far available to `take`. */
  flush(): void {
    const bytes = this.#jobOutput;
    if (bytes.end === 0) return;
    this.#jobOutput = new ByteRing(MAX_JOB_OUTPUT_BYTES);
    const output = this.#removeRedrawnPrompts(Buffer.from(bytes.slice()).toString());
    // When a job ends, fish may redraw only its right-hand prompt.
    const isRightPrompt = (line: string) => /^ +\S/.test(line) && line.trim() === this.#rightPrompt;
    const text = transcript(output, this.#terminal.size).filter((line) => !isRightPrompt(line))
      .join("\n");
    this.append({ text: text.replace(/^\s*\n/, ""), truncated: bytes.start > 0 });
  }

  /** Appends text to what `take` will return. */
  append({ text, truncated }: CollectedText): void {
    if (!text.trim()) return;
    const joined = this.#flushed.text ? `${this.#flushed.text}\n${text}` : text;
    truncated ||= this.#flushed.truncated || joined.length > MAX_JOB_OUTPUT_BYTES;
    this.#flushed = { text: joined.slice(-MAX_JOB_OUTPUT_BYTES), truncated };
  }

  /** Returns the text that was flushed since the last call. The start of a command flushes. */
  take(): CollectedText {
    const flushed = this.#flushed;
    this.#flushed = { text: "", truncated: false };
    return flushed;
  }

  #addJobLines(lines: string[]): void {
    const shellLines = new Set([...Object.values(this.#baseline), this.#changedPromptLines].flat());
    for (const line of lines) {
      const text = this.#removePrompt(line);
      if (text.trim() && !shellLines.has(text)) this.#jobOutput.push(Buffer.from(`${text}\n`));
    }
  }

  #endEcho(): void {
    [this.#editorOutput, this.#input] = [new ByteRing(MAX_EDITOR_OUTPUT_BYTES), ""];
    this.flush();
  }

  /** The terminated lines of `#editorOutput`, from `offset` on. */
  #getEditorLines(offset = 0): string[] {
    const text = Buffer.from(this.#editorOutput!.slice(offset)).toString();
    return text.replace(SPLIT_SGR_RESET, "$1").split(/\r?\n/).slice(0, -1);
  }

  /** An idle shell redraws its prompt after a resize or a job notice, or to update it. */
  #removeRedrawnPrompts(output: string): string {
    const [prompt, upperLineCount] = [this.#prompt.trim(), this.#baseline.prompt.length];
    if (!prompt) return output;
    const lines: string[] = [];
    for (const line of output.split(/(?<=\n)/)) {
      const top = Math.max(0, lines.push(line) - 1 - upperLineCount);
      if (!lines.slice(top).some((line) => PROMPT_REDRAW.test(line))) continue;
      const parts = line.split(PROMPT_REDRAW).map(removeSequences);
      const isTerminated = line.endsWith("\n");
      const isPrompt = isTerminated
        ? parts.some((text) => text.startsWith(prompt))
        : parts.some((text) => text.includes(prompt.split(" ").at(-1)!));
      if (!isPrompt) continue;
      const jobText = isTerminated
        ? this.#removePrompt(getTextAfterLastMove(line.replace(/\r*\n/, "")))
        : "";
      lines.splice(top, Infinity, jobText && `${jobText}\n`);
    }
    return lines.join("");
  }

  /** A job's line may follow the echo on its row. It may also contain the same words itself. */
  #removeEcho(line: string, echo: string): string {
    const text = this.#removePrompt(line).replace(/^>? */, "");
    return echo && text.startsWith(echo.trim()) ? text.slice(echo.trim().length) : line;
  }

  #removePrompt(line: string): string {
    return line.startsWith(this.#prompt) ? line.slice(this.#prompt.length) : line;
  }
}

/** A job writes a line in one call, so that line follows the editor's last cursor move on its row. */
function getTextAfterLastMove(line: string): string {
  return removeSequences(line.split(CURSOR_MOVE).at(-1)!);
}

function removeSequences(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "");
}

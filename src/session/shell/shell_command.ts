import { Buffer } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import type { Output } from "../output/output.ts";
import { MAX_RECORDED_CHARS } from "./command_records.ts";
import type { RecordedOutput } from "./command_types.ts";
import { type CollectedText, CommandOutput } from "./command_output.ts";

/** A line editor turns bracketed paste off when it accepts a line. */
const EDITOR_OFF = Buffer.from("\x1b[?2004l");
const LF = 0x0a;

/** One command line, from when it is sent to the next prompt. */
export class ShellCommand {
  /** Set at the prompt that follows it. */
  exitCode: number | undefined;
  /** The index of its record, or `undefined` if it has none yet. */
  index: number | undefined;
  /** Whether `exec` has sent it. */
  isFromExec = false;
  /** Whether a result has reported its end. */
  isReported = false;
  /** Whether its line contains only whitespace and comments. */
  isEmpty = false;
  /** Whether it has started a background job. */
  hasNewJob = false;
  /** Whether it has run anything, or the shell has printed a response to its line. */
  hasStarted = false;
  /** Whether the shell has reported its start. */
  hasStartMarker = false;
  /** Whether Ctrl+C was sent since its last start marker, or since it was sent. */
  isInterrupted = false;
  /** Whether the shell has shown a new prompt, and has neither started it nor failed it. */
  isDiscarded = false;
  readonly #output: Output;
  readonly #echoedHook: RegExp | undefined;
  /** Before the start, it collects what the shell prints once its editor has accepted the line. */
  #text: CommandOutput;
  /** The whole output, once `take` has consumed part of `#text` before the end. */
  #wholeText: CommandOutput | undefined;
  #isEditorOn: boolean;
  /** Whether an end marker has preceded the start. The user's hooks print after that marker. */
  #hasEndMarker = false;
  #startsAfterEcho = false;

  /** @param echoedHook Matches text to remove from the output. */
  constructor(output: Output, echoedHook: RegExp | undefined) {
    this.#echoedHook = echoedHook;
    this.#output = output;
    this.#text = new CommandOutput(output.log);
    this.#isEditorOn = output.terminal.modes.bracketedPaste;
  }

  /** Whether what the shell prints now is the command's output. */
  get isPrinting(): boolean {
    return this.hasStarted && this.#text.isInRange;
  }

  /** The length of the part of `chunk` after which its output may start without a marker. */
  findPossibleStart(chunk: Buffer): number {
    if (this.hasStarted) return chunk.length;
    if (this.#startsAfterEcho) return chunk.indexOf(LF) + 1 || chunk.length;
    // The sequence may have started in the previous chunk.
    const finalIndex = chunk.subarray(0, EDITOR_OFF.length).indexOf(EDITOR_OFF.at(-1)!);
    if (finalIndex >= 0) return finalIndex + 1;
    const index = chunk.indexOf(EDITOR_OFF);
    return index < 0 ? chunk.length : index + EDITOR_OFF.length;
  }

  /** Call this once `chunk`, which `findPossibleStart` has delimited, is on the screen. */
  recordOutput(chunk: Buffer): void {
    if (this.hasStarted) return this.#text.recordOutput(chunk);
    if (this.#startsAfterEcho) return void (chunk.at(-1) === LF && this.start());
    if (this.#hasEndMarker) return;
    const wasEditorOn = this.#isEditorOn || chunk.includes(EDITOR_OFF);
    this.#isEditorOn = this.#output.terminal.modes.bracketedPaste;
    if (!wasEditorOn && !this.#isEditorOn) return;
    this.#text = new CommandOutput(this.#output.log);
    if (!this.#isEditorOn) this.#text.startRange();
  }

  /** Call this before the log evicts lines. */
  collectBufferedLines(): void {
    this.#text.collectBufferedLines();
    this.#wholeText?.collectBufferedLines();
  }

  /** Its output starts. bash reports that for each command of a multi-line input. */
  start(): void {
    if (!this.hasStarted) {
      this.#output.eraseBelowCursor();
      this.#text = new CommandOutput(this.#output.log);
    }
    this.hasStarted = true;
    this.#text.startRange();
    this.#wholeText?.startRange();
  }

  /** Its output ends, or pauses for a hook. */
  end(): void {
    this.#hasEndMarker = true;
    this.#text.endRange();
    this.#wholeText?.endRange();
  }

  /** Its output has ended, and zsh has appended `mark` and spaces, which fill one row together. */
  endBeforePadding(mark: string): void {
    const text = RegExp.escape(stripVTControlCharacters(mark).trimEnd());
    const padding = new RegExp(text ? `${text} *$` : ` {${this.#output.terminal.size.cols}}$`);
    this.end();
    this.#text.removeSuffix(padding);
    this.#wholeText?.removeSuffix(padding);
  }

  /** No marker will report where its output starts, so it starts after the echo of its line. */
  startAfterEcho(): void {
    this.#startsAfterEcho = true;
  }

  /**
   * If the shell has printed a response instead of starting the command, such as a syntax error or
   * zsh's offer to correct a word, the output starts with that.
   */
  startWithShellResponse(): void {
    if (!this.hasStarted && !this.isEmpty) this.hasStarted = this.#text.trimStart();
  }

  /** The shell is back at its prompt. */
  finish(exitCode: number): void {
    this.end();
    this.startWithShellResponse();
    this.exitCode = exitCode;
  }

  /** The output that is new since the last call. */
  take(): CollectedText {
    if (!this.hasStarted) return { text: "", truncated: false };
    if (this.exitCode === undefined) this.#wholeText ??= this.#text.fork(MAX_RECORDED_CHARS);
    return this.#takeFrom(this.#text);
  }

  /** The output so far, including what `take` has returned. It is valid until the `take` after `finish`. */
  getWholeOutput(): RecordedOutput {
    if (!this.hasStarted) return { output: "", truncated: false };
    const copy = (this.#wholeText ?? this.#text).fork(MAX_RECORDED_CHARS);
    const { text, truncated } = this.#takeFrom(copy);
    return { output: text, truncated };
  }

  #takeFrom(source: CommandOutput): CollectedText {
    const { text, truncated } = source.take();
    return { text: this.#echoedHook ? text.replace(this.#echoedHook, "") : text, truncated };
  }
}

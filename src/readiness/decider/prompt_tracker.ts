import { hasQuirk } from "../../base/quirks.ts";
import { getShellName } from "../../base/shell_name.ts";
import { classifyPrompt, type Prompt } from "../../terminal/prompt/classify_prompt.ts";
import type { CursorLine } from "../../terminal/prompt/cursor_line.ts";
import { getFinalReaders, getReaders, hostsTerminal, isHidden, type Job } from "../job.ts";
import { endsLine, type Sample, type SentInput } from "../sample.ts";

/** What the screen shows about the program's prompt, from the strongest evidence to the weakest. */
export type PromptState =
  /** The line editor that accepted the last line has enabled bracketed paste again. */
  | "reopened"
  /** The text of the prompt at which the last line was entered is at the cursor again. */
  | "returned"
  /** A different prompt has been drawn since the last line. */
  | "new"
  /** A prompt, a form or a full screen is visible, but programs keep those while they work. */
  | "visible"
  /** There is no prompt, and none is expected: the reader is new, or has read without one. */
  | "absent"
  /** A prompt is expected, and the text at the cursor may be one. */
  | "ambiguous"
  /** A prompt is expected, and there is none. */
  | "missing";

/** The result of {@link PromptTracker.analyze}. */
export interface PromptAnalysis extends Prompt {
  state: PromptState;
  /** The text before the cursor when the last line of input began. */
  previousText: string;
  /** Whether the screen shows more progress messages than it did then. */
  hasNewProgress: boolean;
}

/** Tracks a program's prompt from one line of input to the next. */
export class PromptTracker {
  /** The screen when the last line of input began. */
  #previous = { prompt: classifyPrompt({ text: "" }), bracketedPaste: false, inAltScreen: false };
  #input: Pick<SentInput, "key" | "canonical"> = { key: "start", canonical: true };
  /** Whether the program has shown a prompt, and has not since waited without one. */
  #expectsPrompt = false;
  #waitedWithoutPrompt = false;
  /** Whether a line was sent before its prompt, which then returns only to leave again. */
  #hasTypeahead = false;

  /** Records input that is about to be sent. */
  recordInput(input: SentInput): void {
    // Applied only now, so that a repeated `settle` still reports a guess as a guess.
    if (this.#waitedWithoutPrompt) this.#expectsPrompt = this.#waitedWithoutPrompt = false;
    if (input.line) {
      const prompt = classifyPrompt(input.line);
      const isVisible = hasPromptText(prompt) || (prompt.isForm && !input.canonical);
      this.#hasTypeahead = this.#expectsPrompt && !isVisible;
      this.#expectsPrompt ||= isVisible;
      this.#previous = { ...input.line, prompt };
    }
    this.#hasTypeahead ||= input.isMultiline;
    this.#input = input;
  }

  /** Records the analysis of a sample at which the program was found waiting. */
  recordWaiting({ state }: PromptAnalysis): void {
    this.#waitedWithoutPrompt = state === "absent" || state === "missing";
  }

  /** Analyzes the cursor's `line` of a sample whose job has been filtered. */
  analyze(sample: Sample, line: CursorLine): PromptAnalysis {
    const { text: previousText, progressLineCount } = this.#previous.prompt;
    // The line above the cursor is not a question if it is the line that was just entered.
    const isEchoAbove = line.text === "" && line.cursorVisible &&
      (!sample.output.hasReply ||
        (previousText !== "" && !!line.linesAbove.at(-1)?.startsWith(previousText)));
    const prompt = classifyPrompt(isEchoAbove ? { ...line, linesAbove: [] } : line);
    return {
      ...prompt,
      state: this.#getState(sample, line, prompt),
      previousText,
      hasNewProgress: prompt.progressLineCount > progressLineCount,
    };
  }

  #getState(sample: Sample, line: CursorLine, prompt: Prompt): PromptState {
    const { job, canonical, output } = sample;
    const previous = this.#previous;
    const isNested = job.some(hostsTerminal);
    // A shell's prompt on the alternate screen is in a multiplexer, even if that is hidden.
    const wasInPane = previous.inAltScreen && previous.prompt.kind === "shell";
    const isFullScreen = line.inAltScreen && !isNested && !wasInPane;
    const hasNewReader = getFinalReaders(job).some(({ isNew }) => isNew);
    const isEditorClosed = output.hasClosedEditor || !previous.bracketedPaste;
    const hasNewEditor = isEditorClosed && line.bracketedPaste;
    const isAnswered = endsLine(this.#input.key) && !this.#hasTypeahead &&
      output.lastTime !== undefined;
    if (this.#hasLeftRawMode(sample)) return "missing";

    if (isAnswered && (!isFullScreen || prompt.kind === "password")) {
      if (!hasNewReader && !isFullScreen && line.cursorVisible && hasPromptText(prompt)) {
        if (hasNewEditor) return "reopened";
        // A chat's input box keeps the mode enabled while it works. tmux always enables it.
        const mayReturn = isNested || wasInPane || !line.bracketedPaste;
        if (mayReturn && prompt.text === previous.prompt.text) return "returned";
      }
      const isDifferent = prompt.isForm
        ? prompt.label !== previous.prompt.label && prompt.kind !== "continuation"
        : !previous.prompt.text || !prompt.text.startsWith(previous.prompt.text);
      // An instruction on the line above may be a hint, as in `Press q to quit`.
      const isAtCursor = prompt.text !== "" || prompt.isForm;
      if (prompt.isPrompt && isAtCursor && (isDifferent || hasNewReader)) return "new";
    }
    const isBlank = !line.text &&
      ![line.textAfter, ...line.linesAbove, ...line.linesBelow].some(Boolean);
    if (isBlank && hasNewReader) return this.#isPromptExpected(sample) ? "missing" : "absent";
    if (prompt.isPrompt || (prompt.isForm && !canonical) || hasNewEditor) return "visible";
    if (hasPromptText(prompt) && (line.inAltScreen || !endsLine(this.#input.key))) return "visible";
    // An empty line on the alternate screen means nothing, unless a line editor has just closed.
    const wasInEditor = previous.inAltScreen && previous.bracketedPaste && output.hasClosedEditor;
    if (isFullScreen && !wasInEditor) return "visible";
    if (!this.#isPromptExpected(sample)) return "absent";
    return prompt.kind === "ambiguous" ? "ambiguous" : "missing";
  }

  #isPromptExpected({ job, canonical, echo }: Sample): boolean {
    if (readsWithoutPrompt(job)) return false;
    const readers = getFinalReaders(job);
    // Without kernel evidence, only a prompt or a changed mode distinguishes a read from work.
    if (readers.some(isHidden) && canonical) return echo;
    const newReader = readers.findLast(({ isNew }) => isNew);
    if (!newReader) return this.#expectsPrompt;
    return newReader.state === "foreign" || hasQuirk(newReader.name, "remote");
  }

  /**
   * Whether an event loop has left raw mode since the input, as Node's does in `readline.close()`.
   * It keeps polling the terminal, and so appears to read it.
   */
  #hasLeftRawMode({ job, canonical }: Sample): boolean {
    const readers = getReaders(job);
    return !this.#input.canonical && canonical && this.#expectsPrompt &&
      readers.every(({ readMode, isNew, name }) =>
        readMode === "multiplexed" && !isNew && !getShellName(name)
      );
  }
}

/** Whether the job certainly reads its input, whether or not it shows a prompt. */
export function readsWithoutPrompt(job: Job): boolean {
  const readers = getFinalReaders(job);
  return readers.some((reader) => {
    if (!isHidden(reader)) return reader.readMode === "blocking" || !!getShellName(reader.name);
    // In a pipeline, a hidden process may be reading the pipe.
    if (readers.length > 1 || reader.hasChildren) return false;
    return !!getShellName(reader.name) || hasQuirk(reader.name, "onlyReads");
  });
}

function hasPromptText({ text, kind }: Prompt): boolean {
  return text !== "" && kind !== "progress";
}

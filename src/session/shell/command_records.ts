import { checkInteger, createValueError } from "../../base/checks.ts";
import { clock } from "../../base/clock.ts";
import { findLineBoundary } from "../../base/truncate.ts";
import type { CommandRecord, RecordedOutput } from "./command_types.ts";

const MAX_RECORD_COUNT = 1000;
/** The number of characters that are retained of all outputs, and also of all command lines. */
export const MAX_RECORDED_CHARS: number = 2 ** 23;

/** A record, and the command's output. */
interface RecordEntry extends Omit<CommandRecord, "duration">, RecordedOutput {
  startTime: number;
  endTime?: number;
  /** Returns the output so far. Present while the command is unfinished. */
  readOutput?(): RecordedOutput;
}

/** The commands of a session and their outputs, in bounded memory. Only the last can be unfinished. */
export class CommandRecords {
  readonly #entries: RecordEntry[] = [];
  #nextIndex = 0;
  #commandChars = 0;
  #outputChars = 0;

  /** Records the start of a command, and returns its index. */
  start(
    { command, cwd, line }: Pick<CommandRecord, "command" | "cwd" | "line">,
    readOutput: () => RecordedOutput,
  ): number {
    const entries = this.#entries;
    this.#commandChars += command.length;
    while (
      entries.length >= MAX_RECORD_COUNT ||
      (entries.length > 0 && this.#commandChars > MAX_RECORDED_CHARS)
    ) {
      const oldest = entries.shift()!;
      this.#commandChars -= oldest.command.length;
      this.#outputChars -= oldest.output.length;
    }
    entries.push({
      index: this.#nextIndex,
      command,
      cwd,
      line,
      exitCode: null,
      startedAt: Date.now(),
      startTime: clock.now(),
      output: "",
      truncated: false,
      readOutput,
    });
    return this.#nextIndex++;
  }

  /** Appends a line that completes the unfinished command, as after an unclosed quote. */
  appendLine(line: string): void {
    this.#entries.at(-1)!.command += `\n${line}`;
    this.#commandChars += line.length + 1;
  }

  /** Records the end of the unfinished command, if there is one. */
  finish(exitCode: number | null): void {
    const last = this.#entries.at(-1);
    if (!last?.readOutput) return;
    Object.assign(last, last.readOutput(), { exitCode, endTime: clock.now() });
    last.readOutput = undefined;
    this.#outputChars += last.output.length;
    for (const entry of this.#entries) {
      const { output } = entry;
      const excess = this.#outputChars - MAX_RECORDED_CHARS;
      if (excess <= 0) break;
      if (!output) continue;
      const start = findLineBoundary(output, Math.min(excess, output.length), output.length);
      // A slice would keep the whole string in memory.
      entry.output = structuredClone(output.slice(start));
      entry.truncated = true;
      this.#outputChars -= start;
    }
  }

  /** Returns a copy of each record, oldest first. */
  list(): CommandRecord[] {
    return this.#entries.map((entry) => {
      const { index, command, cwd, exitCode, startedAt, line } = entry;
      const duration = Math.round((entry.endTime ?? clock.now()) - entry.startTime);
      return { index, command, cwd, exitCode, startedAt, duration, line };
    });
  }

  /** @throws {RangeError} If no record has `index`. */
  getOutput(index: number): RecordedOutput {
    if (this.#entries.length === 0) {
      throw createValueError("index", "that of a command, and none has run", index, RangeError);
    }
    const firstIndex = this.#entries[0].index;
    checkInteger("index", index, firstIndex, this.#nextIndex - 1);
    const { output, truncated, readOutput } = this.#entries[index - firstIndex];
    return readOutput?.() ?? { output, truncated };
  }
}

// The input of the decider. It is plain data, so a session can be recorded and replayed.
import type { CursorLine } from "../terminal/prompt/cursor_line.ts";
import type { Job } from "./job.ts";
import type { Settled } from "./types.ts";

/** The state of a job and its terminal at one moment. All times are in ms, on one clock. */
export interface Sample {
  time: number;
  /** When the inspection began. The host may have been preempted since, so deadlines use this. */
  startTime: number;
  job: Job;
  /** The modes of the session's terminal. */
  canonical: boolean;
  echo: boolean;
  /** Whether all input has been read, and all output is on the screen. */
  isDrained: boolean;
  /** Whether the screen shows part of a synchronized frame. */
  isFrameOpen: boolean;
  /** `undefined` if no process can be reading, since the screen is then irrelevant. */
  screen?: { revision: number; line: CursorLine };
  output: OutputSummary;
  report?: ProgramReport;
}

/** The output since the last input. */
export interface OutputSummary {
  /** The time of the last chunk. `undefined` if there has been none, not even an echo. */
  lastTime?: number;
  /** Whether it has more line feeds than the echo of the input. */
  hasReply: boolean;
  /** Whether it has disabled bracketed paste, as a line editor does when it accepts a line. */
  hasClosedEditor: boolean;
  /** Whether its last line has a CSI sequence, as the prompt of a line editor does. */
  hasCsiInLine?: boolean;
}

/** The state that the foreground program has reported by OSC 7501 or OSC 9;4. */
export interface ProgramReport {
  /** `progress` means that only a progress bar indicates work. */
  state: "working" | "progress" | "blocked" | "idle";
  asks?: Settled["asks"];
  time: number;
  /** Whether the program has ever reported work. */
  hasWorked: boolean;
}

/** Input that is about to be sent. */
export interface SentInput {
  time: number;
  /**
   * Its last key. `interrupt` is Ctrl+C or Ctrl+D, and `prefix` is a key with which multiplexers
   * switch windows. `start` stands for the start of the program.
   */
  key: "enter" | "interrupt" | "escape" | "prefix" | "other" | "start";
  /** Whether a line ends before its last key. */
  isMultiline: boolean;
  /** Whether the terminal was in canonical mode. */
  canonical: boolean;
  /** The cursor's line before the input. `undefined` if the input continues a line. */
  line?: CursorLine;
  /** The job at the last inspection before the input. */
  job: Job;
}

/** Whether the key ends the line that is being typed. */
export function endsLine(key: SentInput["key"]): boolean {
  return key === "enter" || key === "interrupt" || key === "start";
}

import type { ExecResult } from "../../session/shell/types.ts";
import type { NewLines, NextOptions, OutputReader, Session } from "../../session/types.ts";
import type { Span } from "../../terminal/types.ts";
import type { Diff } from "../replies.ts";
import type { ScreenLog, ScreenSnapshot } from "../sessions/screen_log.ts";

type ReportedState = Pick<ExecResult, "state" | "asks">;

/** One caller's read position in a session: what its replies have reported so far. */
export class CallerCursor {
  /** Reads the lines that no reply has returned. */
  reader: OutputReader;
  /** The screen at the last reply. `undefined` before the first. */
  screen: ScreenSnapshot | undefined;
  /** The styles of that screen. */
  spans: Span[][] = [];
  highlighted: Diff["highlighted"] = [];
  /** In a shell, the number of finished commands that have been reported. */
  commandCount = 0;
  /** In a shell, the last reported working directory. */
  cwd: string | undefined;
  statusMessage: string | undefined;
  notificationCount = 0;
  /** The value of `TypingLock.inputCount` at the last reply. */
  personInputCount = 0;
  readonly #session: Session;
  readonly #screens: ScreenLog;
  #stateKey: string | undefined;
  #viewed: { reader: OutputReader; screen: ScreenSnapshot } | undefined;

  constructor(session: Session, screens: ScreenLog, from: "start" | "now") {
    this.#session = session;
    this.#screens = screens;
    this.reader = session.reader({ from });
  }

  /** The start of a `fresh` wait: the last reply, or a later call of `markViewed`. */
  get lastViewed(): { reader: OutputReader; screen: ScreenSnapshot | undefined } {
    return this.#viewed ?? this;
  }

  /** Returns the unread lines, and advances to the end of the output. */
  async read(options: NextOptions): Promise<NewLines> {
    const lines = await this.reader.next(options);
    this.#captureScreen();
    return lines;
  }

  /** Advances to the end of the output without reading, after a command's result has covered it. */
  skipToEnd(): void {
    this.reader = this.#session.reader({ from: "now" });
    this.#captureScreen();
  }

  /** Records that the caller has seen the screen or the history. Unread lines stay unread. */
  markViewed(): void {
    const reader = this.#session.reader({ from: "now" });
    this.#viewed = { reader, screen: this.#screens.capture() };
  }

  /** Records the state in a reply, after `commandCount` finished shell commands. */
  markState(state: ReportedState, commandCount = 0): void {
    this.#stateKey = getStateKey(state);
    this.commandCount = commandCount;
  }

  /** Whether the last reply had this state, and reported `commandCount` finished commands. */
  hasSeenState(state: ReportedState, commandCount = 0): boolean {
    return this.#stateKey === getStateKey(state) && this.commandCount >= commandCount;
  }

  #captureScreen(): void {
    this.screen = this.#screens.capture();
    this.spans = this.#session.terminal.styledSnapshot();
    this.#viewed = undefined;
  }
}

/** After a command is `done`, its shell is `waiting`. */
function getStateKey({ state, asks }: ReportedState): string {
  return `${state === "done" ? "waiting" : state} ${asks}`;
}

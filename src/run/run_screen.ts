import type { PtySize } from "../base/size.ts";
import type { Pty } from "../pty/pty.ts";
import type { Readiness } from "../readiness/readiness.ts";
import type { Settled, SettleOptions } from "../readiness/types.ts";
import { SessionCore } from "../session/core.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";
import { getCursorLine } from "../terminal/prompt/cursor_line.ts";
import { LineObserver, type LineObserverOptions } from "./line_observer.ts";

/** The number of lines that describe a question which is not on the cursor's line. */
const QUESTION_LINE_COUNT = 10;
/** A run reads each line before it is evicted, so its log needs to hold only a few segments. */
const HISTORY_BYTES = 256 * 1024;

/** Options of a {@link RunScreen}. */
export interface RunScreenOptions {
  size?: PtySize;
  /** Receives the reply to each of the child's queries. */
  onReply(bytes: Uint8Array): void;
  /** Present if the run has an `onLine` observer. */
  lines?: LineObserverOptions;
}

/** A session on the terminal of a run, for the options that need a screen. */
export class RunScreen {
  readonly pty: Pty;
  readonly terminal: LiveTerminal;
  readonly readiness: Readiness;
  readonly lines: LineObserver | undefined;
  /** The number of calls of `type`. */
  inputCount = 0;
  readonly #core: SessionCore;

  constructor(pty: Pty, { size, onReply, lines }: RunScreenOptions) {
    const core = this.#core = new SessionCore(pty, { size, onReply, historyBytes: HISTORY_BYTES });
    this.pty = pty;
    this.terminal = core.terminal;
    this.readiness = core.readiness;
    this.lines = lines && new LineObserver(core.output.log, lines);
  }

  /** Processes the child's output. */
  feed(chunk: Uint8Array): void {
    this.#core.receiveOutput(chunk);
    this.lines?.update();
  }

  /** Resizes the screen. The run has already resized the pseudoterminal. */
  resize(size: PtySize): void {
    this.#core.terminal.resizeScreen(size);
  }

  /** Resolves when the kernel has accepted `keys`. */
  async type(keys: Uint8Array): Promise<void> {
    this.inputCount++;
    this.#core.recordInput(keys);
    await this.pty.write(keys, "split");
  }

  /** Resolves once the program waits for input or has ended. */
  settle(options?: SettleOptions): Promise<Settled> {
    return this.readiness.settle({ timeout: Infinity, ...options });
  }

  /** What the program asks: the cursor's line or, if that has no letter, the last lines. */
  get question(): string {
    const { text, textAfter } = getCursorLine(this.terminal);
    const line = (text + textAfter).trim();
    return /\p{L}/u.test(line)
      ? line
      : this.terminal.snapshot(QUESTION_LINE_COUNT).join("\n").trim();
  }
}

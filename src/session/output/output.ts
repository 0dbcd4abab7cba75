import { Buffer } from "node:buffer";
import { Listeners } from "../../terminal/listeners.ts";
import { getEmulation, type LiveTerminal } from "../../terminal/live_terminal.ts";
import { LineLog } from "../../terminal/log/line_log.ts";
import { getEndCursor, getStartCursor, type ReadCursor } from "../../terminal/log/read_cursor.ts";

/** The maximum length of the input whose echo is recognized. */
const MAX_ECHO_LENGTH = 64 * 1024;
const FRAME_END = Buffer.from("\x1b[?2026l");

/** An input, and the output before it. */
export interface InputRecord {
  cursor: ReadCursor;
  /** The text that the program may echo. It includes the earlier calls that typed the same line. */
  echo: string;
  /** Whether the kernel or a line editor is certain to echo it. */
  isEchoed: boolean;
}

/** A program's output: the screen, its line log, and the position of the last input. */
export class Output {
  readonly terminal: LiveTerminal;
  readonly log: LineLog;
  /** Called with a complete synchronized frame on the screen, even if its chunk opens the next. */
  readonly onFrame: Listeners<[]> = new Listeners();
  /** The number of bytes so far. */
  byteCount = 0;
  lastInput: InputRecord;

  /** @param historyBytes The bytes of lines that the log retains. */
  constructor(terminal: LiveTerminal, historyBytes: number) {
    const { emulator, skipper } = getEmulation(terminal);
    this.terminal = terminal;
    this.log = new LineLog(emulator, skipper, { capacity: historyBytes });
    this.lastInput = { cursor: getStartCursor(this.log), echo: "", isEchoed: false };
  }

  /** Feeds `chunk` to the screen, and thereby to the log. */
  feed(chunk: Uint8Array): void {
    const { terminal } = this;
    this.byteCount += chunk.length;
    // The split also restarts the timeout of a frame that the same chunk opens.
    const index = this.onFrame.size > 0 || terminal.frameTimeLeft > 0
      ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).lastIndexOf(FRAME_END)
      : -1;
    if (index < 0) return terminal.feed(chunk);
    terminal.feed(chunk.subarray(0, index + FRAME_END.length));
    this.onFrame.emit();
    terminal.feed(chunk.subarray(index + FRAME_END.length));
  }

  /** Erases what an earlier program has left below the cursor, which new lines would overlay. */
  eraseBelowCursor(): void {
    const { main, alt } = getEndCursor(this.log);
    if (!alt && main.seenLines.length > main.openIndex + 1) this.terminal.feed("\x1b[J");
  }

  /** Call this in the tick in which input is sent. `echo` is the part of its text that may be echoed. */
  markInput(echo: string, isEchoed: boolean): void {
    const previous = this.lastInput.echo;
    const lineStart = previous.slice(previous.lastIndexOf("\r") + 1).slice(-MAX_ECHO_LENGTH);
    echo = lineStart + echo.slice(-MAX_ECHO_LENGTH).replace(/\r?\n/g, "\r");
    this.lastInput = { cursor: getEndCursor(this.log), echo, isEchoed };
  }
}

import { setTimeout as delay } from "node:timers/promises";
import { DEFAULT_TIMEOUT_MS } from "../../base/limits.ts";
import type { Session, WaitOptions } from "../../session/types.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { getCursorLine } from "../../terminal/prompt/cursor_line.ts";
import { ServiceError } from "../service_error.ts";

/** How long a person counts as typing after any key. */
const KEY_INTERVAL_MS = 1500;
/** How long an unfinished line stays locked after a disconnect, so that the page can reconnect. */
const RECONNECT_TIMEOUT_MS = 10_000;
const POLL_INTERVAL_MS = 50;
const MAX_TYPED_CHARS = 16;
/** Enter, Ctrl+C, Ctrl+D and Escape, which submit or abandon a line. */
const LINE_END_KEYS = ["\r", "\n", "\x03", "\x04", "\x1b"];
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** A line that a person has started and not submitted. */
interface UnfinishedLine {
  /** The connection that sent the last key. */
  connection: object;
  /** The cursor's line before the first key, and its part before the cursor. */
  initialText: string;
  prompt: string;
  /** The end of the text that was typed since the last control key. */
  typedText: string;
  /** The time at which the lock expires. `Infinity` while the person is connected. */
  expiresAt: number;
}

/** Delays a caller's input while a person types in the same session, so that they never mix. */
export class TypingLock {
  /** The number of inputs that people have sent. */
  inputCount = 0;
  readonly #session: Session | undefined;
  #lastKeyAt = -Infinity;
  #line: UnfinishedLine | undefined;

  constructor(session: Session | undefined) {
    this.#session = session;
  }

  /** Records `keys` from a person. Call it before they are written. */
  recordKeys(connection: object, keys: string): void {
    if (keys === "" || FOCUS_REPORTS.includes(keys)) return;
    this.inputCount++;
    this.#lastKeyAt = performance.now();
    const { text, prompt } = readLine(this.#session!.terminal);
    const line = this.#line && text.startsWith(this.#line.prompt)
      ? this.#line
      : { initialText: text, prompt, typedText: "" };
    const typedText = /\p{Cc}/u.test(keys) ? "" : (line.typedText + keys).slice(-MAX_TYPED_CHARS);
    this.#line = LINE_END_KEYS.includes(keys.at(-1)!)
      ? undefined
      : { ...line, typedText, connection, expiresAt: Infinity };
  }

  /** Ends the lock at once, because a person has stopped typing. */
  release(): void {
    this.#lastKeyAt = -Infinity;
    this.#line = undefined;
  }

  /** Starts the expiry of a line that was typed on `connection`. */
  recordDisconnect(connection: object): void {
    if (this.#line?.connection !== connection) return;
    this.#line.expiresAt = performance.now() + RECONNECT_TIMEOUT_MS;
  }

  /**
   * Waits until no person is typing.
   *
   * @throws {ServiceError} `busy`, if a person is still typing at the timeout.
   */
  async waitUntilIdle({ timeout = DEFAULT_TIMEOUT_MS, signal }: WaitOptions): Promise<void> {
    const deadline = performance.now() + timeout;
    while (
      await this.#hasUnfinishedLine() || performance.now() < this.#lastKeyAt + KEY_INTERVAL_MS
    ) {
      if (performance.now() >= deadline) {
        const message = `The input was not sent, because a person was still typing in this ` +
          `session after ${timeout} ms. Try again, or ask them to finish their line.`;
        throw new ServiceError("busy", message, { screen: this.#session!.terminal.snapshot() });
      }
      await delay(POLL_INTERVAL_MS, undefined, { signal });
    }
  }

  async #hasUnfinishedLine(): Promise<boolean> {
    const line = this.#line;
    if (!line || performance.now() > line.expiresAt) return false;
    const { terminal } = this.#session!;
    const { state, asks } = await this.#session!.status();
    const { text } = readLine(terminal);
    if (state === "exited" || !text.startsWith(line.prompt)) return false;
    // A password has no echo.
    if (asks === "password") return true;
    if (line.prompt !== "") return text !== line.initialText;
    // Every line starts with an empty prompt, so here only the echo of the keys identifies it.
    const echo = line.typedText.trim();
    return echo !== "" && text.endsWith(echo) && !terminal.inAltScreen;
  }
}

/** Returns the cursor's whole line, and its part before the cursor. */
function readLine(terminal: LiveTerminal): { text: string; prompt: string } {
  const { text, textAfter } = getCursorLine(terminal);
  return { text: (text + textAfter).trimEnd(), prompt: text.trimEnd() };
}

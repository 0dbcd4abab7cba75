import { clock } from "../base/clock.ts";
import type { LiveTerminal } from "../terminal/live_terminal.ts";

/** Only the end of a long input can still be on the screen. */
const MAX_ECHO_LENGTH = 1_000_000;

/** The state of the screen before an input. */
interface Baseline {
  /** The text, without whitespace, so that wrapping and scrolling do not matter. */
  text: string;
  /** The title and the styled runs, serialized. */
  appearance: string;
  /** The text that an echo of the input would append. */
  echo: string;
}

/**
 * Distinguishes the program's response to the last input from the echo of that input, whether the
 * kernel or a line editor prints it. Until there is a response, the screen is stale.
 */
export class ResponseTracker {
  /** The time of the last input, or `undefined` before the first. */
  inputTime: number | undefined;
  readonly #terminal: LiveTerminal;
  /** `undefined` once the program has responded. */
  #baseline: Baseline | undefined;

  constructor(terminal: LiveTerminal) {
    this.#terminal = terminal;
  }

  /** Call this just before `input` is sent. */
  recordInput(input: string): void {
    this.inputTime = clock.now();
    // The echo of earlier input may still be on its way, so an unanswered baseline is kept.
    if (this.hasResponse()) {
      this.#baseline = { text: this.#getText(), appearance: this.#getAppearance(), echo: "" };
    }
    this.#baseline!.echo = (this.#baseline!.echo + getEcho(input)).slice(-MAX_ECHO_LENGTH);
  }

  /** Call this when the program waits for input again: it may respond without any output. */
  recordSettled(): void {
    this.#baseline = undefined;
  }

  /** Whether the screen has changed since the last input in a way that an echo cannot explain. */
  hasResponse(): boolean {
    const baseline = this.#baseline;
    if (!baseline) return true;
    const text = this.#getText();
    const isStale = text === baseline.text
      ? this.#getAppearance() === baseline.appearance
      : (baseline.text + baseline.echo).includes(text);
    if (!isStale) this.#baseline = undefined;
    return !isStale;
  }

  #getText(): string {
    return this.#terminal.snapshot().join("").replace(/\s+/g, "");
  }

  #getAppearance(): string {
    return JSON.stringify([this.#terminal.oscTitle, this.#terminal.styledSnapshot().flat()]);
  }
}

/** Returns the visible part of the kernel's echo, which shows a control character as `^X`. */
function getEcho(input: string): string {
  return input.replace(/\s+/g, "").replace(
    // deno-lint-ignore no-control-regex
    /[\0-\x1f]/g,
    (control) => `^${String.fromCharCode(control.charCodeAt(0) + 0x40)}`,
  );
}

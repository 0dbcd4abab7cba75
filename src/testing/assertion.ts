import { LiveptyError } from "../base/livepty_error.ts";

/** A condition that must become true of an app. */
export interface Assertion {
  /** Completes the sentence "Expected …". */
  expected: string;
  /**
   * When the result of `check` counts.
   *
   * - `always`: at any time. For facts that cannot become false again, such as an exit.
   * - `frame`: at any frame of the program's response to the last input.
   * - `idle`: also only while the program is not running, so that no frame is half drawn.
   * - `settled`: once the program waits for input or has exited.
   */
  when: "always" | "frame" | "idle" | "settled";
  /** An `absence` is also true after a crash, so it then fails unless an `exit` was asserted. */
  topic?: "absence" | "exit";
  check(): boolean;
  /** Describes the actual state, for the error message. */
  describeActual?(): string;
  /** Returns a diff that replaces the screen in the error message. */
  formatDiff?(): string;
}

/** An assertion failed. The message has the expected state, the screen and the program's state. */
export class ExpectError extends LiveptyError<"failed"> {
  /** Always `"ExpectError"`. */
  override readonly name = "ExpectError";
  /** The screen at the time of the failure, with passwords redacted. */
  readonly screen: string[];
  /** The path of the HTML report, or `undefined` if it could not be written. */
  report?: string;

  /**
   * Creates the error.
   *
   * @param message The complete explanation.
   * @param screen The rows of the screen.
   */
  constructor(message: string, screen: string[]) {
    super("failed", message);
    this.screen = screen;
  }
}

/** Formats a value as it would be written in a test. */
export function formatValue(value: unknown): string {
  if (value instanceof RegExp) return String(value);
  return JSON.stringify(value, (_, field) => field instanceof RegExp ? String(field) : field);
}

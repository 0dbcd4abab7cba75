import type { ClickOptions, Session, SpawnOptions, WaitOptions } from "../session/types.ts";
import type { FindOptions, Position, Region, ScreenMatch, StyleFilter } from "../terminal/types.ts";

/** Options of `launch`. */
export interface LaunchOptions extends SpawnOptions {
  /** The timeout of each wait and assertion, in ms. Default: `$LIVEPTY_TIMEOUT`, or else 3,500. */
  timeout?: number;
  /** The directory for HTML reports. Default: `$LIVEPTY_REPORTS`, or else a temporary one. */
  reports?: string;
}

/**
 * A program under test. Each key is sent once the program has read the previous one, `type` and
 * `submit` send one key at a time, and a failed call writes an HTML report of all the steps.
 */
export interface App extends Session {
  /** The program's `HOME`. Unless `env` sets it, it is a new directory that `close` removes. */
  readonly home: string;
  /**
   * Creates a locator, which searches the screen again at each use.
   *
   * @param what The text or pattern to find.
   * @param options A `region` or a `style` that restricts the matches.
   */
  getByText(what: string | RegExp, options?: FindOptions): Locator;
  /** Writes the HTML report of the steps so far, as a failure does, and returns its path. */
  saveReport(): string;
}

/**
 * Text to find on an app's screen. The asynchronous methods wait for it, and reject with an
 * `ExpectError` if it does not appear or has several matches.
 */
export interface Locator {
  /**
   * Clicks the first character of the text.
   *
   * @param options The options of `Session.click`, and a `timeout` and `signal` for the wait.
   */
  click(options?: ClickOptions & WaitOptions): Promise<void>;
  /**
   * Double-clicks the first character of the text.
   *
   * @param options The `button` and `modifiers`, and a `timeout` and `signal` for the wait.
   */
  dblclick(options?: Omit<ClickOptions, "clickCount"> & WaitOptions): Promise<void>;
  /**
   * Moves the pointer to the first character of the text.
   *
   * @param options The `modifiers`, and a `timeout` and `signal` for the wait.
   */
  hover(options?: Pick<ClickOptions, "modifiers"> & WaitOptions): Promise<void>;
  /**
   * Returns the matched text, which is useful if the locator has a pattern.
   *
   * @param options A `timeout` and `signal` for the wait.
   */
  textContent(options?: WaitOptions): Promise<string>;
  /**
   * Returns a locator for one of the matches.
   *
   * @param index The 0-based index. A negative one counts from the end.
   */
  nth(index: number): Locator;
  /** Returns a locator for the first match. */
  first(): Locator;
  /** Returns a locator for the last match. */
  last(): Locator;
  /** Returns the current matches without waiting. Each is also the locator for its index. */
  all(): (ScreenMatch & Locator)[];
}

/** Assertions about text. Each retries until it is true, or rejects with an `ExpectError`. */
export interface LocatorAssertions {
  /** The negations, which are evaluated only once the program has settled. */
  readonly not: Omit<LocatorAssertions, "not">;
  /** The text is on the screen. */
  toBeVisible(options?: WaitOptions): Promise<void>;
  /** The text has one match, in `style`. With `not`, it has one match, in another style. */
  toHaveStyle(style: StyleFilter, options?: WaitOptions): Promise<void>;
  /** The text has one match, which is an OSC 8 link whose target equals or matches `url`. */
  toHaveLink(url: string | RegExp, options?: WaitOptions): Promise<void>;
  /** The text has `count` matches. */
  toHaveCount(count: number, options?: WaitOptions): Promise<void>;
}

/** Assertions about an app. Each retries until it is true, or rejects with an `ExpectError`. */
export interface AppAssertions {
  /** The negations, which are evaluated only once the program has settled. */
  readonly not: Omit<AppAssertions, "not" | "toMatchScreen">;
  /**
   * The settled screen equals the golden `file`. A missing file is written, except in CI. With
   * `LIVEPTY_UPDATE=1`, or the `-u` flag of vitest or jest, the file is rewritten.
   */
  toMatchScreen(file: string | URL, options?: ScreenOptions & WaitOptions): Promise<void>;
  /** The output since the launch contains `what`, including lines that have scrolled off. */
  toHaveOutput(what: string | RegExp, options?: WaitOptions): Promise<void>;
  /** Since the launch, the program has emitted an event that matches `filter`. */
  toHaveEvent(filter: EventFilter, options?: WaitOptions): Promise<void>;
  /** The program exits. `how`, if given, is the expected exit code or signal name. */
  toExit(how?: number | string, options?: WaitOptions): Promise<void>;
  /** The cursor has the fields that `cursor` gives. */
  toHaveCursor(cursor: CursorFilter, options?: WaitOptions): Promise<void>;
  /** The window title equals or matches `title`. */
  toHaveTitle(title: string | RegExp, options?: WaitOptions): Promise<void>;
}

/** The assertions that `matchers` adds. Extend the runner's matcher interface with it. */
export interface Matchers extends Omit<LocatorAssertions, "not">, Omit<AppAssertions, "not"> {}

/** A custom matcher, in the form that `expect.extend` takes in vitest, jest and Bun. */
export type Matcher = (
  this: { isNot?: boolean },
  subject: unknown,
  ...args: unknown[]
) => Promise<{ pass: boolean; message(): string }>;

/** The expected terminal event. A string must equal its field, and a `RegExp` must match it. */
export type EventFilter =
  | { type: "bell" }
  | { type: "notification"; title?: string | RegExp; body?: string | RegExp }
  | { type: "clipboard"; text?: string | RegExp };

/** The expected cursor. Omitted fields are not compared. */
export interface CursorFilter extends Partial<Position> {
  /** Whether the cursor is shown. */
  visible?: boolean;
}

/** Selects what a golden file records. */
export interface ScreenOptions {
  /** Text that changes from run to run. Each match within a line becomes `<masked>`. */
  mask?: readonly (string | RegExp)[];
  /** Record only these cells. */
  region?: Region;
  /** Also record colours and attributes. Default: false. */
  styles?: boolean;
}

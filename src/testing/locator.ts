import { checkInteger, checkOptions } from "../base/checks.ts";
import type { ClickOptions, WaitOptions } from "../session/types.ts";
import { checkFind } from "../terminal/screen/find.ts";
import type { FindOptions, ScreenMatch } from "../terminal/types.ts";
import { type Assertion, formatValue } from "./assertion.ts";
import type { App, Locator } from "./types.ts";

/** The number of matches that an error message lists. */
const MAX_LISTED_MATCHES = 20;

/** Runs the assertions of a locator. */
export interface LocatorHost {
  /** Resolves once `assertion` is true, or rejects with an `ExpectError`. */
  assert(assertion: Assertion, options: WaitOptions): Promise<void>;
  /** Rejects with an `ExpectError`, for a step that cannot succeed. */
  fail(summary: string): Promise<never>;
}

/** Finds text on an app's screen. The `Locator` interface documents each member. */
export class TextLocator implements Locator {
  readonly host: LocatorHost;
  /** The locator's name in messages. */
  readonly name: string;
  readonly findMatches: () => ScreenMatch[];
  readonly #app: App;

  constructor(app: App, host: LocatorHost, name: string, findMatches: () => ScreenMatch[]) {
    this.#app = app;
    this.host = host;
    this.name = name;
    this.findMatches = findMatches;
  }

  /** Creates the locator that `app.getByText(what, options)` returns. */
  static fromText(
    app: App,
    host: LocatorHost,
    what: string | RegExp,
    options: FindOptions,
  ): TextLocator {
    checkFind(what, options);
    const { style, region } = options;
    const name = formatValue(what) + (style ? ` in the style ${formatValue(style)}` : "") +
      (region ? ` in the region ${formatValue(region)}` : "");
    return new TextLocator(app, host, name, () => app.terminal.find(what, options));
  }

  async click(options: ClickOptions & WaitOptions = {}): Promise<void> {
    checkOptions(options, ["button", "clickCount", "modifiers", "timeout", "signal"]);
    const { timeout, signal, ...clickOptions } = options;
    const { position } = await this.#waitForOnlyMatch("click", { timeout, signal });
    await this.#app.click(position, clickOptions);
  }

  async dblclick(options: Omit<ClickOptions, "clickCount"> & WaitOptions = {}): Promise<void> {
    checkOptions(options, ["button", "modifiers", "timeout", "signal"]);
    await this.click({ ...options, clickCount: 2 });
  }

  async hover(options: Pick<ClickOptions, "modifiers"> & WaitOptions = {}): Promise<void> {
    checkOptions(options, ["modifiers", "timeout", "signal"]);
    const { modifiers, ...waitOptions } = options;
    const { position } = await this.#waitForOnlyMatch("hover over", waitOptions);
    await this.#app.hover(position, { modifiers });
  }

  async textContent(options: WaitOptions = {}): Promise<string> {
    return (await this.#waitForOnlyMatch("read", options)).text;
  }

  nth(index: number): Locator {
    checkInteger("index", index, -Number.MAX_SAFE_INTEGER);
    const findMatches = () => [this.findMatches().at(index)].filter((match) => match !== undefined);
    return new TextLocator(this.#app, this.host, `match ${index} of ${this.name}`, findMatches);
  }

  first(): Locator {
    return this.nth(0);
  }

  last(): Locator {
    return this.nth(-1);
  }

  all(): (ScreenMatch & Locator)[] {
    return this.findMatches().map((match, index) => Object.assign(this.nth(index), match));
  }

  /** Lists the matches with their positions and styles, for an error message. */
  describeMatches(): string {
    const matches = this.findMatches();
    if (matches.length === 0) return "It is not on the screen.";
    const lines = matches.slice(0, MAX_LISTED_MATCHES).map(({ text, position, spans }, index) => {
      const styles = new Set(spans.map(({ text: _, width: __, ...style }) => formatValue(style)));
      return `\n  ${index}: ${formatValue(text)} at row ${position.row}, col ${position.col}, ` +
        `in the style ${[...styles].join(" and ")}`;
    });
    if (matches.length > MAX_LISTED_MATCHES) lines.push("\n  …");
    const count = matches.length === 1 ? "once" : `${matches.length} times`;
    return `It is on the screen ${count}:${lines.join("")}`;
  }

  /** Waits for the text, and fails if it has several matches. `verb` names the action. */
  async #waitForOnlyMatch(verb: string, options: WaitOptions): Promise<ScreenMatch> {
    const expected = `${this.name} to be visible, to ${verb} it`;
    let matches: ScreenMatch[] = [];
    const check = () => (matches = this.findMatches()).length > 0;
    await this.host.assert({ expected, when: "idle", check }, options);
    if (matches.length === 1) return matches[0];
    return await this.host.fail(
      `Cannot ${verb} ${this.name}: select one match with nth, region or style. ` +
        this.describeMatches(),
    );
  }
}

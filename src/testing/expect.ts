import {
  checkChoice,
  checkInteger,
  checkOptions,
  createArgumentError,
  createValueError,
} from "../base/checks.ts";
import type { WaitOptions } from "../session/types.ts";
import { checkFind, spansHaveStyle, toPattern } from "../terminal/screen/find.ts";
import type { ScreenMatch } from "../terminal/types.ts";
import { type AppController, getController } from "./app.ts";
import { type Assertion, formatValue } from "./assertion.ts";
import { type LocatorHost, TextLocator } from "./locator.ts";
import { matchScreen } from "./match_screen.ts";
import type { App, AppAssertions, Locator, LocatorAssertions } from "./types.ts";

const EVENT_FIELDS = { bell: [], notification: ["title", "body"], clipboard: ["text"] };
/** The number of events that an error message lists, and the length of each. */
const MAX_LISTED_EVENTS = 10;
const MAX_LISTED_EVENT_LENGTH = 200;

/** An assertion in its positive form. */
interface Expectation extends Omit<Assertion, "expected" | "check"> {
  /** Completes the sentence "Expected NAME to …". */
  verb: string;
  /** A result of `undefined` fails both the assertion and its negation. */
  evaluate(): boolean | undefined;
}

/**
 * Returns the assertions about text on a screen. Each retries when the screen changes, so await it.
 *
 * @example
 * ```ts
 * import { expect, launch } from "@livepty/livepty/testing";
 *
 * await using app = await launch(["printf", "\\033[1mready\\033[m"]);
 * await expect(app.getByText("ready")).toHaveStyle({ bold: true });
 * await expect(app.getByText("error")).not.toBeVisible();
 * ```
 *
 * @param locator The result of `app.getByText`.
 */
export function expect(locator: Locator): LocatorAssertions;
/**
 * Returns the assertions about an app's screen, output, events, cursor, title and exit.
 *
 * @param app The result of `launch`.
 */
export function expect(app: App): AppAssertions;
export function expect(subject: Locator | App): LocatorAssertions | AppAssertions {
  if (subject instanceof TextLocator) {
    return {
      ...createLocatorAssertions(subject, false),
      not: createLocatorAssertions(subject, true),
    };
  }
  const controller = getController(subject);
  if (!controller) {
    throw createValueError("The subject of expect", "an app from launch, or its locator", subject);
  }
  return {
    ...createAppAssertions(subject as App, controller, false),
    not: createAppAssertions(subject as App, controller, true),
    toMatchScreen: (file, options = {}) => matchScreen(controller, file, options),
  };
}

function createLocatorAssertions(locator: TextLocator, isNot: boolean): LocatorAssertions["not"] {
  const { host, name, findMatches } = locator;
  const describeActual = () => locator.describeMatches();
  const assert = (expectation: Expectation, options?: WaitOptions) =>
    runExpectation(host, name, isNot, { ...expectation, describeActual }, options);
  const testOnlyMatch = (predicate: (match: ScreenMatch) => boolean) => () => {
    const matches = findMatches();
    return matches.length === 1 ? predicate(matches[0]) : undefined;
  };

  return {
    toBeVisible(options) {
      const evaluate = () => findMatches().length > 0;
      return assert({ verb: "be visible", when: "frame", evaluate }, options);
    },

    async toHaveStyle(style, options) {
      checkFind("text", { style });
      await assert({
        verb: `have the style ${formatValue(style)}, in its only match`,
        when: "frame",
        evaluate: testOnlyMatch(({ spans }) => spansHaveStyle(spans, style)),
      }, options);
    },

    async toHaveLink(url, options) {
      checkTextOrRegExp("url", url);
      await assert({
        verb: `have the link ${formatValue(url)}, in its only match`,
        when: "frame",
        evaluate: testOnlyMatch(({ spans }) => spans.every(({ link }) => matchesText(link, url))),
      }, options);
    },

    async toHaveCount(count, options) {
      checkInteger("count", count, 0);
      await assert({
        verb: `have the count ${count}`,
        evaluate: () => findMatches().length === count,
        ...(count === 0 ? { when: "settled", topic: "absence" } : { when: "idle" }),
      }, options);
    },
  };
}

function createAppAssertions(
  app: App,
  controller: AppController,
  isNot: boolean,
): AppAssertions["not"] {
  const { terminal } = app;
  const assert = (name: string, expectation: Expectation, options?: WaitOptions) =>
    runExpectation(controller, name, isNot, expectation, options);

  return {
    async toExit(how, options) {
      if (how !== undefined && !Number.isInteger(how) && !/^SIG/.test(String(how))) {
        throw createValueError("how", "an exit code or a signal name", how);
      }
      await assert("the program", {
        verb: how === undefined ? "exit" : `exit with ${how}`,
        when: "always",
        topic: "exit",
        evaluate() {
          const status = controller.core.exitStatus;
          return !!status &&
            (how === undefined || how === status.exitCode || how === status.signal);
        },
      }, options);
    },

    async toHaveOutput(what, options) {
      checkFind(what, {});
      const pattern = toPattern(what) as RegExp;
      let isIncomplete = false;
      await assert("the output", {
        verb: `contain ${formatValue(what)}`,
        when: "always",
        evaluate() {
          const { lines, dropped } = app.history();
          isIncomplete = dropped;
          return lines.join("\n").search(pattern) >= 0 || (dropped ? undefined : false);
        },
        describeActual: () =>
          isIncomplete ? "The start of the output was dropped: raise historyBytes." : "",
      }, options);
    },

    async toHaveEvent(filter, options) {
      checkChoice("type", filter?.type ?? null, Object.keys(EVENT_FIELDS));
      checkOptions(filter, ["type", ...EVENT_FIELDS[filter.type]]);
      const fields = Object.entries(filter).filter(([, value]) => value !== undefined);
      for (const [name, value] of fields) checkTextOrRegExp(name, value);
      const { events } = controller;
      await assert("the program", {
        verb: `emit the event ${formatValue(filter)}`,
        when: "always",
        evaluate: () =>
          events.some((event) =>
            fields.every(([name, value]) => matchesText(Reflect.get(event, name), value))
          ) || (controller.hasDroppedEvents ? undefined : false),
        describeActual() {
          const lines = events.slice(-MAX_LISTED_EVENTS)
            .map((event) => `\n  ${formatValue(event).slice(0, MAX_LISTED_EVENT_LENGTH)}`);
          if (lines.length === 0) return "It has emitted none.";
          const note = controller.hasDroppedEvents ? "The oldest events were dropped. " : "";
          return `${note}Its last events:${lines.join("")}`;
        },
      }, options);
    },

    async toHaveCursor(cursor, options) {
      checkOptions(cursor, ["row", "col", "visible"]);
      const fields = Object.entries(cursor).filter(([, value]) => value !== undefined);
      if (fields.length === 0) throw createArgumentError("cursor must have row, col or visible.");
      const getCursor = (): Record<string, unknown> => ({
        ...terminal.cursorPosition,
        visible: terminal.modes.cursorVisible,
      });
      await assert("the cursor", {
        verb: `be ${formatValue(cursor)}`,
        when: "idle",
        evaluate: () => fields.every(([name, value]) => getCursor()[name] === value),
        describeActual: () => `It is ${formatValue(getCursor())}.`,
      }, options);
    },

    async toHaveTitle(title, options) {
      checkTextOrRegExp("title", title);
      await assert("the title", {
        verb: `${typeof title === "string" ? "be" : "match"} ${formatValue(title)}`,
        when: "frame",
        evaluate: () => matchesText(terminal.oscTitle, title),
        describeActual: () => `It is ${formatValue(terminal.oscTitle)}.`,
      }, options);
    },
  };
}

/** Asserts `expectation` of the subject called `name`, or its negation if `isNot` is true. */
function runExpectation(
  host: LocatorHost,
  name: string,
  isNot: boolean,
  { verb, evaluate, ...assertion }: Expectation,
  options: WaitOptions = {},
): Promise<void> {
  return host.assert({
    ...assertion,
    ...(isNot && { when: "settled", topic: assertion.topic ?? "absence" }),
    expected: `${name} ${isNot ? "not to" : "to"} ${verb}`,
    check: () => evaluate() === !isNot,
  }, options);
}

function checkTextOrRegExp(name: string, value: unknown): void {
  if (typeof value === "string" || value instanceof RegExp) return;
  throw createValueError(name, "a string or a RegExp", value);
}

/** Whether `actual` equals the string `expected`, or contains a match of the `RegExp`. */
function matchesText(actual: string | undefined, expected: string | RegExp): boolean {
  if (actual === undefined) return false;
  return typeof expected === "string" ? actual === expected : actual.search(expected) >= 0;
}

import { createArgumentError } from "../base/checks.ts";
import { ExpectError } from "./assertion.ts";
import { expect } from "./expect.ts";
import type { App, Matcher, Matchers } from "./types.ts";

/**
 * The test kit's assertions as custom matchers for the `expect` of vitest, jest or Bun.
 *
 * @example
 * ```ts ignore
 * import { expect } from "vitest";
 * import { launch, matchers } from "@livepty/livepty/testing";
 *
 * expect.extend(matchers);
 * await using app = await launch(["echo", "ready"]);
 * await expect(app.getByText("ready")).toBeVisible();
 * ```
 */
export const matchers: Record<keyof Matchers, Matcher> = {
  toBeVisible: createMatcher("toBeVisible", "a locator"),
  toHaveStyle: createMatcher("toHaveStyle", "a locator"),
  toHaveLink: createMatcher("toHaveLink", "a locator"),
  toHaveCount: createMatcher("toHaveCount", "a locator"),
  toMatchScreen: createMatcher("toMatchScreen", "an app, without .not"),
  toHaveOutput: createMatcher("toHaveOutput", "an app"),
  toHaveEvent: createMatcher("toHaveEvent", "an app"),
  toHaveCursor: createMatcher("toHaveCursor", "an app"),
  toHaveTitle: createMatcher("toHaveTitle", "an app"),
  toExit: createMatcher("toExit", "an app"),
};

function createMatcher(name: keyof Matchers, expectedSubject: string): Matcher {
  return async function (subject, ...args) {
    // The runner inverts `pass` for `.not`, but a negation has its own rules for when it counts.
    const isNot = !!this.isNot;
    const assertions = expect(subject as App);
    const assertion = Reflect.get(isNot ? assertions.not : assertions, name);
    if (!assertion) throw createArgumentError(`${name} must be called on ${expectedSubject}.`);
    try {
      await assertion(...args);
      return { pass: !isNot, message: () => "" };
    } catch (error) {
      if (!(error instanceof ExpectError)) throw error;
      return { pass: isNot, message: () => error.message };
    }
  };
}

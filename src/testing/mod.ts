/**
 * Tests terminal programs, under any test runner and with no sleeps.
 *
 * @example
 * ```ts
 * import { expect, launch } from "@livepty/livepty/testing";
 *
 * await using app = await launch(["sh", "-c", 'printf "Name? "; read name; echo "Hi, $name"']);
 * await app.submit("Ada");
 * await expect(app.getByText("Hi, Ada")).toBeVisible();
 * await expect(app).toExit(0);
 * ```
 *
 * @module
 */
export { ExpectError } from "./assertion.ts";
export { expect } from "./expect.ts";
export { launch } from "./launch.ts";
export { matchers } from "./matchers.ts";
export type * from "./types.ts";

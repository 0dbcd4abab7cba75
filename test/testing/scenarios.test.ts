import assert from "node:assert/strict";
import { test } from "node:test";
import { requirePrograms } from "../support/programs.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { runScenario } from "./run_scenario.ts";
import { SCENARIOS } from "./scenarios.mjs";

for (const title of Object.keys(SCENARIOS)) {
  test(title, requirePrograms("fzf", "vim"), () => runScenario(title, { timeout: 30_000 }));
}

/** Each fault, the test that must find it, and what that test must say. */
const FAULTS = [
  ["wrap", "ink wraps around", /"> \[ \] worker" to be visible within.*waits? for input/s],
  ["filter", "ink filters", /"database" not to be visible.*once:\n {2}0: "database" at row 3/s],
  ["exit", "ink ticks a task and quits", /to exit with 0\..*exited with code 1/s],
  ["validate", "clack needs a name", /"A name is needed" to be visible.*Language\?/s],
  [
    "crash",
    "clack takes another language",
    /No template for Go.*exited with code 1|exited with code 1.*No template for Go/s,
  ],
  ["echo", "clack hides a token", /"\(hidden\)" not to be visible/],
  ["fuzzy", "fzf matches loosely", /"1\/4" to be visible.*0\/4/s],
  ["single", "fzf picks several", /"picked banana apple\." to be visible.*picked banana\./s],
  ["undo", "vim deletes and undoes", /"fig" to be visible/],
  ["sort", "vim sorts", /"fig pear" to be visible.*pear fig/s],
];

test("each fault fails the test that covers it", requirePrograms("fzf", "vim"), async () => {
  using directory = createTempDirectory();
  // Side by side, since most of them wait for the whole timeout.
  await Promise.all(FAULTS.map(([fault, title, message]) => {
    const result = runScenario(title, { fault, timeout: 10_000, reports: directory.path });
    return assert.rejects(result, { name: "ExpectError", message });
  }));
});

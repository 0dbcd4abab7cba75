import assert from "node:assert/strict";
import { test } from "node:test";
import { getSliceBytes } from "../../src/base/limits.ts";
import { splitSlices } from "../../src/terminal/slices.ts";

const HUGE = { rows: 1000, cols: 1000 };

test("text and colours come in long slices, even on a huge screen", () => {
  const log = "\x1b[1;31mline\x1b[m\x1b[K\r\n".repeat(400);
  assert.deepEqual([...splitSlices(log, HUGE)], [log]);
});

test("what can fill the screen comes a little at a time, and nothing is lost", () => {
  for (const fill of ["\x1bc", "\x1b#8", "\x1b[2J", "x\x1b[999999b", "\x1b[\n2J"]) {
    const text = `${"plain ".repeat(5000)}${fill.repeat(100)}end`;
    const parts = [...splitSlices(text, HUGE)];
    assert.equal(parts.join(""), text);
    for (const part of parts) assert.ok(part.split(fill).length <= getSliceBytes(HUGE), fill);
  }
});

test("no slice ends inside a surrogate pair", () => {
  const text = `\x1b[H${"🚀".repeat(40_000)}`;
  const parts = [...splitSlices(text, { rows: 1000, cols: 1000 })];
  assert.ok(parts.length > 2 && parts.every((part) => part.isWellFormed()));
  assert.equal(parts.join(""), text);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { findOmittedRange } from "../../src/base/truncate.ts";

test("a text that fits has no omitted range", () => {
  assert.equal(findOmittedRange("abc", 3), undefined);
});

test("the omitted range falls between lines and keeps more of the end", () => {
  assert.deepEqual(findOmittedRange("line\n".repeat(100), 44), { start: 10, end: 470 });
});

test("in a long line, the omitted range splits no surrogate pair", () => {
  const text = "😀".repeat(50);
  for (let maxChars = 1; maxChars < text.length; maxChars++) {
    const { start, end } = findOmittedRange(text, maxChars);
    const kept = [text.slice(0, start), text.slice(end)];
    assert.ok(kept.every((part) => part.isWellFormed()) && kept.join("").length <= maxChars);
  }
});

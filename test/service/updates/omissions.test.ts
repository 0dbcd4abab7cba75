import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { LIMITS } from "../../../src/service/limits.ts";
import { Omissions } from "../../../src/service/updates/omissions.ts";

/** The excerpt's lines, with its gap filled by following each `from`. */
function fillGap(omissions, { lines, omitted }, maxChars) {
  assert.ok(lines.every((line) => line.isWellFormed()));
  assert.ok(lines.join("\n").length <= maxChars + 1);
  const gap = [];
  for (let rest = omitted; rest;) {
    const page = omissions.read(rest.from, maxChars);
    assert.ok(page.lines.every((line) => line.isWellFormed()));
    gap.push(...page.lines);
    rest = page.omitted;
  }
  return lines.toSpliced(omitted?.after ?? 0, 0, ...gap);
}

test("all omitted text can be read, and short lines stay whole", async () => {
  const lines = fc.array(fc.string({ unit: "grapheme", maxLength: 5 }), { size: "large" });
  await fc.assert(
    fc.property(lines, fc.integer({ min: 200, max: 400 }), async (lines, maxChars) => {
      const omissions = new Omissions();
      assert.deepEqual(
        fillGap(omissions, await omissions.truncate(lines, maxChars), maxChars),
        lines,
      );
    }),
    { seed: 1 },
  );
});

test("a backlog that is joined in several batches loses no line", async () => {
  const omissions = new Omissions();
  const lines = Array.from({ length: 120_000 }, (_, index) => index % 5 ? `${index}` : "");
  assert.deepEqual(fillGap(omissions, await omissions.truncate(lines, 50_000), 50_000), lines);
});

test("a line longer than a reply comes in parts, with no character split", async () => {
  for (const maxChars of [1, 2, 7, 101]) {
    const omissions = new Omissions();
    const line = "a🚀🚀".repeat(500);
    assert.equal(
      fillGap(omissions, await omissions.truncate([line], maxChars), maxChars).join(""),
      line,
    );
  }
});

test("older omissions stay until newer ones exceed the limit", async () => {
  const omissions = new Omissions();
  const omit = async (length) => (await omissions.truncate(["x".repeat(length)], 10)).omitted.from;
  const [old, huge] = [await omit(100), await omit(2 * LIMITS.omittedChars)];
  assert.equal(omissions.read(old, 0).lines[0].length, 90);
  assert.ok(omissions.read(huge).omitted);
  await omit(100);
  assert.throws(() => omissions.read(old), { code: "invalid" });
});

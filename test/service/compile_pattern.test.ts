import assert from "node:assert/strict";
import { test } from "node:test";
import { compilePattern } from "../../src/service/compile_pattern.ts";

test("a pattern finds what a RegExp finds", async () => {
  const text = "🚀 Found 12 errors\nbuilt in 3.5s\né/x";
  for (
    const regex of [/(\d+) (warnings)?err/, /^built.*s$/, /FOUND/i, /s.b/s, /(?<n>é)\/x/, /no/]
  ) {
    const pattern = await compilePattern({ regex: regex.source, flags: regex.flags });
    const [ours, theirs] = [pattern.exec(text), new RegExp(regex, `${regex.flags}m`).exec(text)];
    assert.deepEqual([ours?.index, ...ours ?? []], [theirs?.index, ...theirs ?? []], regex.source);
  }
});

test("a pattern with catastrophic backtracking runs in linear time", async () => {
  const pattern = await compilePattern({ regex: "^(a+)+$" });
  assert.equal(pattern.exec(`${"a".repeat(50_000)}!`), null);
});

test("what cannot run in linear time is rejected", async () => {
  for (const regex of ["(?=a)", "(a)\\1", "[", "a{1000}b{1000}c{1000}"]) {
    await assert.rejects(
      compilePattern({ regex }),
      { code: "invalid", message: /^regex: / },
      regex,
    );
  }
});

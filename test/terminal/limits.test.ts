import assert from "node:assert/strict";
import { test } from "node:test";
import { Transcript, transcript } from "../../src/formats/mod.ts";
import { fed } from "./streams.ts";

const SMALL = { rows: 3, cols: 7 };

test("the greatest count on any sequence ends, with the screen of a large one", () => {
  const finals = [..."@ABCDEFGHIJKLMPSTXZ`adefgr", " @", " A", "'}", "'~"];
  for (const final of finals) {
    const [huge, large] = [2147483647, 99].map((count) => `ab\r\ncd\x1b[${count}${final}x`);
    assert.deepEqual(fed(huge, SMALL).snapshot(), fed(large, SMALL).snapshot(), final);
    assert.deepEqual(transcript(huge, SMALL), transcript(large, SMALL), final);
  }
});

test("a huge repeat leaves the screen that printing it all would", () => {
  for (const char of ["x", "日"]) {
    for (const count of [5, 29, 1000, 1003]) {
      assert.deepEqual(
        fed(`>${char}\x1b[${count}b<`, SMALL).snapshot(),
        fed(`>${char.repeat(count + 1)}<`, SMALL).snapshot(),
      );
    }
  }
  assert.deepEqual(fed("x\x1b[2147483647b", SMALL).snapshot(), ["xxxxxxx", "xxxxxxx", "xx"]);
});

test("a repeat of a cluster, or in insert mode, is at most a row long", () => {
  for (const char of ["e\u0301", "\x1b[4he"]) {
    const terminal = fed(`${char}\x1b[2147483647b`, { rows: 1000, cols: 1000 });
    assert.deepEqual(terminal.cursorPosition, { row: 1, col: 1 });
  }
});

test("a cell stores a bounded number of marks, however they come", () => {
  for (const mark of ["\u0301", "\x1b[m\u0301", "\u200d👩", "🏽"]) {
    const terminal = fed(`👩${mark.repeat(20_000)}|`);
    assert.ok(terminal.positionOf(0, 34).col > 0, mark);
    assert.ok(terminal.snapshot().at(-1).endsWith("|"));
  }
});

test("control strings display nothing, however long", () => {
  const payload = "é\x7fx".repeat(100_000);
  for (const start of ["]52;c;", "]1337;", "]8;;", "]x", "Pq", "P+q", "P$q", "_G", "^", "X", "k"]) {
    assert.deepEqual(fed(`a\x1b${start}${payload}\x1b\\b`).snapshot(), ["ab"], start);
  }
});

test("a C1 control hides no text", () => {
  assert.deepEqual(fed("a\x9db\x9b1mc\x90d\x85e").snapshot(), ["ab1mcde"]);
});

test("a transcript emits its lines before a flood of full screens accumulates", () => {
  const log = new Transcript({
    size: { rows: 1000, cols: 1000 },
    styles: false,
    onLine() {
      throw new Error(log.pending().length > 0 ? "in mid-feed" : "after it all");
    },
  });
  assert.throws(() => log.feed(`${"x".repeat(20)}\x1bc${"\x1b#8".repeat(20)}\x1bc`), /mid-feed/);
});

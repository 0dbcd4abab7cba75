import assert from "node:assert/strict";
import { test } from "node:test";
import { splitClusters } from "../../../src/terminal/screen/clusters.ts";
import { fed } from "../streams.ts";

const WIDTHS = {
  1: ["a", "é", "e\u0301", "─", "❤", "✔", "\u00ad", "ｱ", "𝒜", "🇩", "ก\u0e34"],
  // deno-fmt-ignore
  2: [
    "日", "Ａ", "𠮷", "한", "\u1112\u1161\u11ab", "🚀", "✅", "🫠", "🫩", "❤\ufe0f", "1\ufe0f\u20e3",
    "👍🏽", "☝🏽", "🇩🇪", "👨\u200d👩\u200d👧\u200d👦", "🏳\ufe0f\u200d🌈", "👩🏽\u200d❤\ufe0f\u200d💋\u200d👨🏿",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
  ],
};

const CLUSTERS = "\x1b[?2027h";

test("until mode 2027 is set, each code point takes the width that wcwidth gives it", () => {
  const widths = { "❤\ufe0f": 1, "👨\u200d👩\u200d👧": 6, "👍🏽": 4, "🇩🇪": 2, "\u0600": 1, "🫩": 2 };
  for (const [text, width] of Object.entries(widths)) {
    for (const before of ["", `${CLUSTERS}\x1b[?2027l`, `${CLUSTERS}\x1bc`]) {
      assert.deepEqual(fed(before + text).styledSnapshot()[0], [{ text, width }]);
    }
  }
});

test("in mode 2027 a grapheme cluster takes its current width, as one cell", () => {
  for (const [width, texts] of Object.entries(WIDTHS)) {
    for (const text of texts) {
      const terminal = fed(`${CLUSTERS}${text}|${text}`);
      assert.equal(terminal.cursorPosition.col, 2 * width + 1, text);
      assert.deepEqual(terminal.snapshot(), [`${text}|${text}`]);
      assert.deepEqual(terminal.cell({ row: 0, col: 0 }), { text, width: +width });
    }
  }
});

test("a span is split into the cells that its width implies, and a flag is one", () => {
  const cut = (text, width) => splitClusters(text, width).map(({ text }) => text);
  assert.deepEqual(cut("🇩🇪🇫🇷🇯", 5), ["🇩🇪", "🇫🇷", "🇯"]);
  assert.deepEqual(cut("👍🏽", 2), ["👍🏽"]);
  assert.deepEqual(cut("👍🏽", 4), ["👍", "🏽"]);
});

test("a joiner joins only pictographs", () => {
  assert.equal(fed(`${CLUSTERS}a\u200d🚀\u200db`).cursorPosition.col, 4);
});

test("a mark joins its letter across a change of colour", () => {
  const terminal = fed("\x1b[31me\x1b[m\u0301x");
  assert.deepEqual([terminal.snapshot(), terminal.cursorPosition.col], [["e\u0301x"], 2]);
});

test("a cluster that widens in the last column moves to the next row", () => {
  assert.deepEqual(fed(`${CLUSTERS}abc❤\ufe0fd`, { rows: 2, cols: 4 }).snapshot(), [
    "abc",
    "❤\ufe0fd",
  ]);
});

test("a wide character that is split or half overwritten becomes blanks", () => {
  const row = (output) => fed(output, { rows: 2, cols: 6 }).snapshot()[0];
  assert.equal(row("日本|\x1b[2Gxy"), " xy |");
  assert.equal(row("日|\x1b[2G\x1b[@"), "   |");
  assert.equal(row("日|\x1b[2G\x1b['}"), "   |");
  assert.equal(row("a日|\x1b[3G\x1b[K"), "a");
  assert.equal(row("\x1b[?7l日本語x"), "日本 x");
});

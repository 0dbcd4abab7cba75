import assert from "node:assert/strict";
import { test } from "node:test";
import { lineText, Transcript, transcript } from "../../../src/formats/mod.ts";
import { chunks, fed } from "../streams.ts";

const SIZE = { rows: 4, cols: 20 };
const STARTS = ["]0;ti", "]8;;http://a", "]52;c;QQ", "]", "P", "Pq#0", "P+q", "_G", "^", "X", "k"];
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index}`);

/** Checks the screen and the transcript, fed whole and in pieces with a read after each. */
function assertLines(output, lines) {
  const label = JSON.stringify(output.slice(0, 40));
  assert.deepEqual(transcript(output, SIZE), lines, label);
  for (const length of [output.length, 1 + (output.length >> 8)]) {
    const [terminal, seen] = [fed("", SIZE), []];
    const log = new Transcript({ size: SIZE, onLine: (line) => seen.push(lineText(line)) });
    for (const chunk of chunks(output, [length])) {
      terminal.feed(chunk);
      terminal.snapshot();
      log.feed(chunk);
    }
    assert.deepEqual(terminal.snapshot(), lines.slice(-SIZE.rows), label);
    assert.deepEqual([...seen, ...log.pending().map(lineText)], lines, label);
  }
}

test("BEL ends any control string, as in Buildkite's logs", () => {
  assert.deepEqual(transcript("\x1b_bk;t=1\x07one\n\x1b_bk;t=2\x07two\n"), ["one", "two"]);
  for (const start of STARTS) assertLines(`\x1b${start}\x07one\r\ntwo`, ["one", "two"]);
});

test("an unterminated string hides only the rest of its line", () => {
  for (const start of STARTS) {
    for (const lines of [numbers(2), numbers(9), numbers(2000)]) {
      for (const after of ["", "\x1b[m", "\x1b]0;next\x07", "\x18"]) {
        assertLines(`a\x1b${start}\r\n${lines.join("\r\n")}${after}`, ["a", ...lines]);
      }
    }
  }
});

test("a terminated string shows nothing, though it spans lines", () => {
  for (const start of STARTS) {
    for (const end of ["\x07", "\x1b\\"]) {
      assertLines(`a\x1b${start}\r\n${numbers(9).join("\r\n")}${end}b`, ["ab"]);
    }
  }
  assert.equal(fed("\x1b]2;for x\r\n do\x07").oscTitle, "for x do");
});

test("wrapped base64 and sixels may be of any length, and lines after a cut one stay", () => {
  const base64 = `${"QUJD".repeat(19)}\r\n`.repeat(500);
  for (const data of [`]52;c;${base64}`, `]1337;File=:${base64}`, `Pq${"#1~~$\r\n".repeat(900)}`]) {
    assertLines(`a\x1b${data}QQ==\x1b\\b`, ["ab"]);
    assertLines(`a\x1b${data}one\r\ntwo`, ["a", "one", "two"]);
  }
});

test("a resize keeps the lines that follow an unterminated string", () => {
  const terminal = fed("\x1b]0;title\r\none");
  terminal.resize(SIZE);
  terminal.feed("\x07 two");
  assert.deepEqual([terminal.snapshot(), terminal.oscTitle], [["", "one two"], ""]);
});

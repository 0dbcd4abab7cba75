import assert from "node:assert/strict";
import { test } from "node:test";
import { fed } from "../streams.ts";

test("narrowing rewraps the cursor's line, and widening joins it again", () => {
  const terminal = fed("top\r\n$ \x1b[31mabcdefgh\x1b[m\b\b", { rows: 6, cols: 12 });
  const wide = [terminal.styledSnapshot(), terminal.cursorPosition];
  terminal.resize({ rows: 6, cols: 4 });
  assert.deepEqual(terminal.snapshot(), ["top", "$ ab", "cdef", "gh"]);
  assert.deepEqual(terminal.cursorPosition, { row: 3, col: 0 });
  terminal.resize({ rows: 6, cols: 12 });
  assert.deepEqual([terminal.styledSnapshot(), terminal.cursorPosition], wide);
});

test("wide characters move whole, and leave no gap behind", () => {
  const terminal = fed("\x1b[?2027ha日本👨\u200d👩b", { rows: 5, cols: 10 });
  terminal.resize({ rows: 5, cols: 2 });
  assert.deepEqual(terminal.snapshot(), ["a", "日", "本", "👨\u200d👩", "b"]);
  terminal.resize({ rows: 5, cols: 10 });
  assert.deepEqual(terminal.snapshot(), ["a日本👨\u200d👩b"]);
});

test("typing continues after a line that now just fills its row", () => {
  const terminal = fed("abcd");
  terminal.resize({ rows: 3, cols: 4 });
  terminal.feed("e");
  assert.deepEqual(terminal.snapshot(), ["abcd", "e"]);
});

test("with fewer rows, blank ones go first and then the top", () => {
  const terminal = fed("1\r\n2\r\n3");
  terminal.resize({ rows: 3, cols: 80 });
  assert.deepEqual(terminal.snapshot(), ["1", "2", "3"]);
  terminal.resize({ rows: 2, cols: 80 });
  assert.deepEqual([terminal.snapshot(), terminal.cursorPosition.row], [["2", "3"], 1]);
});

test("the alternate screen is cropped, and the main one rewrapped behind it", () => {
  const terminal = fed("abcdef\x1b[?1049;2004h\x1b[H\x1b[32mfull日 screen");
  terminal.resize({ rows: 4, cols: 5 });
  assert.deepEqual(terminal.styledSnapshot()[0], [{ text: "full", width: 4, fg: 2 }]);
  assert.ok(terminal.inAltScreen && terminal.modes.bracketedPaste);
  terminal.feed("\x1b[?1049lg");
  assert.deepEqual(terminal.snapshot(), ["abcde", "fg"]);
});

test("both screens scroll after a shrink", () => {
  const terminal = fed("");
  terminal.resize({ rows: 2, cols: 5 });
  for (const screen of ["", "\x1b[?1049h"]) {
    terminal.feed(`${screen}\r1\r\n2\r\n3`);
    assert.deepEqual(terminal.snapshot(), ["2", "3"]);
  }
});

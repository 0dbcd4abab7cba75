import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveTerminal, transcript } from "../../../src/formats/mod.ts";
import { fed } from "../streams.ts";

test("every way to clear the screen keeps the earlier lines in a transcript", () => {
  const homes = ["[H", "[1;1f", "[f", "[d\r", "[1d\x1b[`", "[G\x1b[d", "[r", "[?6l"];
  const clears = [
    "[2J\x1b[H",
    "[?2J\x1b[H",
    "[H\x1b[?J",
    "c",
    ...homes.map((home) => `${home}\x1b[J`),
  ];
  const expected = transcript("one\r\ntwo\r\nnew");
  for (const clear of clears) {
    assert.deepEqual(transcript(`one\r\ntwo\r\n\x1b${clear}new`), expected, JSON.stringify(clear));
  }
});

test("a selective erase keeps only protected cells", () => {
  for (const erase of ["?2J", "?2K"]) {
    assert.deepEqual(fed(`ab\x1b[${erase}`).snapshot(), []);
    assert.deepEqual(fed(`a\x1b[1"qb\x1b[0"qc\x1b[${erase}`).snapshot(), [" b"]);
  }
});

test("an ESC before a control character starts no control string", () => {
  for (const between of ["\n", "\0", "\x85", "\ufeff"]) {
    assert.match(fed(`\x1b${between}]text`).snapshot().at(-1), /\]text$/);
  }
});

test("a sequence is the same at any offset in long output", () => {
  for (let padding = 16_380; padding < 16_386; padding++) {
    const output = `\x1b]0;title\x07${"\0".repeat(padding)}\x1b[1mx`;
    const terminal = new LiveTerminal(undefined, { skipUnseen: false });
    terminal.feed(output);
    assert.deepEqual(terminal.styledSnapshot()[0], [{ text: "x", width: 1, bold: true }]);
  }
});

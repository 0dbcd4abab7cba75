import assert from "node:assert/strict";
import { test } from "node:test";
import { fed } from "../streams.ts";

/** Feeds control sequences, which are given without `ESC [` and separated by spaces. */
const feedCsi = (sequences) => fed(sequences.replace(/^| /g, "\x1b["));

test("the kitty flags are pushed, popped and updated on a stack per screen", () => {
  const cases = {
    ">1u": 1,
    ">1u >u": 0,
    ">1u >5u <u": 1,
    ">1u >5u >7u <2u": 1,
    "=3u >1u <u": 3,
    "=3u <u": 0,
    ">1u >2u <2147483647u": 0,
    ">1u =4;2u": 5,
    ">7u =2;3u": 5,
    ">7u =2;9u": 7,
    ">255u": 31,
    ">1u ?1049h": 0,
    ">1u ?1049h >8u ?1049l": 1,
    ">1u !p": 0,
    [`>1u ${">2u ".repeat(100)}<100u`]: 0,
  };
  for (const [sequences, flags] of Object.entries(cases)) {
    assert.equal(feedCsi(sequences).modes.kittyKeyboardFlags, flags, sequences);
  }
});

test("modifyOtherKeys is set and reset, and other key options leave it", () => {
  const cases = { "": 2, ">4;1m": 1, ">4m": 0, ">4;m": 0, ">m": 0, ">4n": 0, ">1;0m": 2, ">n": 2 };
  for (const [sequence, level] of Object.entries(cases)) {
    assert.equal(feedCsi(`>4;2m ${sequence}`).modes.modifyOtherKeys, level, sequence);
  }
});

test("a full reset and the end of a shell's command reset the keyboard modes", () => {
  for (const reset of ["\x1bc", "\x1b]133;D;137\x07"]) {
    const { modes } = fed(`\x1b[>31u\x1b[>4;2m${reset}`);
    assert.deepEqual([modes.kittyKeyboardFlags, modes.modifyOtherKeys], [0, 0]);
  }
});

test("serialize restores the stacks of both screens, and the other modes", () => {
  const terminal = feedCsi("=2u >1u ?1049h >3u >8u >4;1m ?1004h");
  terminal.feed("\x1b[5 q");
  assert.equal(terminal.modes.cursorShape, "bar");
  const copy = fed(terminal.serialize());
  for (const sequence of ["", "\x1b[<u", "\x1b[?1049l", "\x1b[<u"]) {
    for (const each of [terminal, copy]) each.feed(sequence);
    assert.deepEqual(copy.modes, terminal.modes);
  }
  assert.equal(copy.modes.kittyKeyboardFlags, 2);
});

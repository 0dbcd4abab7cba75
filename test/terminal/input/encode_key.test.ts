import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import process from "node:process";
import { encodeKey, encodeText } from "../../../src/terminal/input/encode_key.ts";
import { findKey } from "../../../src/terminal/input/find_key.ts";

const encode = (name, applicationCursorKeys = false) => encodeKey(name, { applicationCursorKeys });

test("keys are named as people type them", () => {
  const names = {
    "\r": ["Enter", "enter", "RETURN", "Ctrl+M"],
    "\x03": ["Ctrl+C", "ctrl+c", "C-c", "^C", "Control-c", "ctrl + c", "ctrl c"],
    "\x1b": ["Esc", "Escape", "Ctrl+["],
    "\x1b[A": ["Up", "ArrowUp", "arrow_up", "Up Arrow"],
    "\x1b[Z": ["Shift+Tab", "S-Tab"],
    "\x1b[6~": ["PageDown", "page-down", "PgDn"],
    "\x1bf": ["Alt+F", "M-f", "meta+f"],
    "\x1bF": ["Alt+Shift+f"],
    "\x1b\x12": ["Ctrl+Alt+R"],
    "\x1b[1;6D": ["Ctrl+Shift+Left"],
    "\x1b[3;3~": ["Alt+Delete"],
    "\x1bOP": ["F1"],
    "\x1b[15~": ["F5"],
    "\x1b[24~": ["f12"],
    "\0": ["Ctrl+Space", "C-@"],
    "\x1f": ["Ctrl+_", "Ctrl+/", "Ctrl+-"],
    "\x1b+": ["Alt++"],
    "!": ["!", "Shift+1"],
    "G": ["G", "Shift+g"],
    " ": ["Space", " "],
    "é": ["é"],
    "-": ["-"],
    "^": ["^"],
  };
  for (const [bytes, spellings] of Object.entries(names)) {
    for (const name of spellings) assert.equal(encode(name), bytes, name);
  }
});

test("cursor keys follow the program's mode", () => {
  assert.deepEqual(["Up", "Home", "Ctrl+Up", "PageUp"].map((key) => encode(key, true)), [
    "\x1bOA",
    "\x1bOH",
    "\x1b[1;5A",
    "\x1b[5~",
  ]);
});

test("an unknown key suggests the nearest", () => {
  const nearest = { Entr: "Enter", "Ctrl+Lefft": "Ctrl\\+Left", "crtl+c": "ctrl\\+c", F13: "F1" };
  for (const [name, suggestion] of Object.entries(nearest)) {
    assert.throws(() => encode(name), new RegExp(`^TypeError.*Did you mean "${suggestion}"`));
  }
});

test("any name gives bytes or a TypeError that names it", async () => {
  const part = fc.oneof(
    fc.constantFrom("ctrl", "C", "+", "-", " ", "^", "Up", "constructor", "__proto__"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const property = fc.property(fc.array(part), (parts) => {
    try {
      assert.match(encode(parts.join("")) ?? "none", /^[^]{1,8}$/);
    } catch (error) {
      assert.match(String(error), /^TypeError: Unknown key ".*Text is typed/s);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.LIVEPTY_FUZZ_RUNS ?? 300) });
});

/** Asserts the sequence of each key, with `␛` for ESC. */
function assertEncodings(modes, expected) {
  const actual = Object.keys(expected).map((
    name,
  ) => [name, encodeKey(name, modes)?.replaceAll("\x1b", "␛")]);
  assert.deepEqual(Object.fromEntries(actual), expected);
}

test("the legacy encoding never drops a modifier", () => {
  const chords = "Ctrl+1 Ctrl+; Ctrl+é Ctrl+Shift+A Shift+Enter Ctrl+Enter Alt+Shift+Enter " +
    "Ctrl+Tab Ctrl+Shift+Tab Ctrl+Escape Shift+Space Shift+Backspace Super+a Cmd+Up";
  for (const name of chords.split(" ")) assert.equal(encodeKey(name), undefined, name);
  assertEncodings({}, {
    "Ctrl+Shift+2": "\0",
    "Ctrl+Backspace": "\b",
    "Alt+Enter": "␛\r",
    "É": "É",
  });
});

test("kitty flag 1 disambiguates every key that inserts no text", () => {
  assertEncodings({ kittyKeyboardFlags: 1, applicationCursorKeys: true, modifyOtherKeys: 2 }, {
    "a": "a",
    "A": "A",
    "Shift+4": "$",
    "Enter": "\r",
    "Tab": "\t",
    "Backspace": "\x7f",
    "Escape": "␛[27u",
    "Ctrl+C": "␛[99;5u",
    "Ctrl+I": "␛[105;5u",
    "Ctrl+1": "␛[49;5u",
    "Ctrl+Shift+A": "␛[97;6u",
    "Alt+[": "␛[91;3u",
    "Super+é": "␛[233;9u",
    "Shift+Enter": "␛[13;2u",
    "Shift+Tab": "␛[9;2u",
    "Ctrl+Space": "␛[32;5u",
    "Up": "␛[A",
    "Super+Up": "␛[1;9A",
    "F1": "␛[P",
    "F3": "␛[13~",
    "Ctrl+F3": "␛[13;5~",
    "Delete": "␛[3~",
  });
});

test("the other kitty flags add releases, shifted keys, all keys and text", () => {
  assertEncodings({ kittyKeyboardFlags: 1 | 2 }, {
    "a": "a␛[97;1:3u",
    "Enter": "\r",
    "Up": "␛[A␛[1;1:3A",
    "Ctrl+Enter": "␛[13;5u␛[13;5:3u",
  });
  assertEncodings({ kittyKeyboardFlags: 1 | 4 }, {
    "Ctrl+Shift+=": "␛[61:43;6u",
    "Ctrl+a": "␛[97;5u",
  });
  assertEncodings({ kittyKeyboardFlags: 8 }, { "A": "␛[97;2u", "Enter": "␛[13u" });
  assertEncodings({ kittyKeyboardFlags: 31 }, {
    "a": "␛[97;;97u␛[97;1:3u",
    "A": "␛[97:65;2;65u␛[97:65;2:3u",
    "Ctrl+a": "␛[97;5u␛[97;5:3u",
    "Tab": "␛[9u␛[9;1:3u",
  });
  assert.equal(encodeText("a日\r", { kittyKeyboardFlags: 7 }), "a日\r");
  assert.equal(encodeText("a日\r", { kittyKeyboardFlags: 8 }), "\x1b[97u日\x1b[13u");
});

test("modifyOtherKeys encodes more chords at each level", () => {
  const common = {
    "A": "A",
    "Escape": "␛",
    "Shift+Tab": "␛[Z",
    "Ctrl+Up": "␛[1;5A",
    "Ctrl+1": "␛[27;5;49~",
    "Ctrl+Shift+A": "␛[27;6;65~",
    "Shift+Enter": "␛[27;2;13~",
    "Super+a": undefined,
  };
  assertEncodings({ modifyOtherKeys: 1 }, { ...common, "Ctrl+C": "\x03", "Alt+x": "␛x" });
  assertEncodings({ modifyOtherKeys: 2 }, {
    ...common,
    "Ctrl+C": "␛[27;5;99~",
    "Alt+x": "␛[27;3;120~",
  });
});

test("findKey finds a press in every protocol, and ignores lock modifiers and releases", () => {
  const find = (text) => findKey(new TextEncoder().encode(`é${text}`), "Ctrl+]");
  for (const key of ["\x1d", "\x1b[93;5u", "\x1b[93;133:1u", "\x1b[93::93;5u", "\x1b[27;5;93~"]) {
    assert.equal(find(key), 2, JSON.stringify(key));
  }
  for (const key of ["]", "\x1b[93;5:3u", "\x1b[93;7u"]) assert.equal(find(key), -1);
});

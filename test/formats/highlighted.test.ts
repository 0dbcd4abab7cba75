import assert from "node:assert/strict";
import { test } from "node:test";
import { highlighted, LiveTerminal } from "../../src/formats/mod.ts";
import { launch } from "../../src/testing/mod.ts";
import { requirePrograms } from "../support/programs.ts";
import { getProjectPath } from "../support/runtime.ts";
import { waitUntil } from "../support/wait_until.ts";

const getHighlights = (terminal) =>
  highlighted(terminal.styledSnapshot(), { cursorVisible: terminal.modes.cursorVisible });
const describeHighlights = (terminal) =>
  getHighlights(terminal).map(({ row, text }) => `${row} ${text}`);
const program = (name) => ["node", getProjectPath(`test/formats/programs/${name}.mjs`)];
const HIDE_CURSOR = "\x1b[?25l";

function getHighlightsFromRows(...rows) {
  const terminal = new LiveTerminal({ rows: 30, cols: 40 });
  terminal.feed(rows.join("\x1b[0m\r\n"));
  return describeHighlights(terminal);
}

/** Waits until the highlights, joined by `|`, match. */
const waitForHighlights = (session, pattern) =>
  waitUntil(() => pattern.test(describeHighlights(session.terminal).join("|"))).catch(() =>
    assert.match(describeHighlights(session.terminal).join("|"), pattern)
  );

test("inverse video and a background are highlights, a colour or a blank is not", () => {
  assert.deepEqual(
    getHighlightsFromRows(
      "\x1b[1;31mred",
      "\x1b[7m one \x1b[1m  two ",
      "",
      "a \x1b[44mb",
      "\x1b[7m ",
    ),
    ["2 one two", "4 b"],
  );
});

test("the pop-up menu item with a distinct background is a highlight", () => {
  assert.deepEqual(getHighlightsFromRows("\x1b[45mapple", "\x1b[47mlemon", "\x1b[45mmango"), [
    "2 lemon",
  ]);
});

test("a key legend and the bar around a highlight are not highlights", () => {
  assert.deepEqual(getHighlightsFromRows("\x1b[7m^G\x1b[0m Help ".repeat(4)), []);
  assert.deepEqual(getHighlightsFromRows("\x1b[42mPID USER \x1b[46mCPU\x1b[42m MEM TIME"), [
    "1 CPU",
  ]);
});

test("at most 20 are returned", () => {
  assert.equal(getHighlightsFromRows(...Array(25).fill("\x1b[7mselected")).length, 20);
});

test(
  "whiptail: the choice alone, on a screen that is all colour",
  requirePrograms("whiptail"),
  async () => {
    const items = ["a", "Apple", "b", "Banana", "c", "Cherry"];
    await using session = await launch(["whiptail", "--menu", "Pick", "15", "40", "4", ...items]);
    await waitForHighlights(session, /^\d+ a Apple$/);
    await session.write("\x1bOB");
    await waitForHighlights(session, /^\d+ b Banana$/);
    await session.write("\t");
    await waitForHighlights(session, /^\d+ b Banana\|\d+ <Ok>$/);
  },
);

test("whiptail: a checklist's item, whose mark is blank", requirePrograms("whiptail"), async () => {
  const items = ["a", "Apple", "off", "b", "Banana", "on"];
  await using session = await launch(["whiptail", "--checklist", "", "15", "40", "4", ...items]);
  await waitForHighlights(session, /^\d+ \[ \] a Apple$/);
});

test("fzf: the current line, not the gutter", requirePrograms("fzf"), async () => {
  await using session = await launch(["sh", "-c", "printf 'alpha\\nbeta\\ngamma\\n' | fzf"]);
  await waitForHighlights(session, /^22 \W*alpha$/);
});

test(
  "vim: the chosen completion under a scheme that paints everything",
  requirePrograms("vim"),
  async () => {
    await using session = await launch([
      "vim",
      "-u",
      "NONE",
      "-i",
      "NONE",
      "-Nn",
      "-c",
      "colo blue",
    ]);
    await waitUntil(() => session.terminal.snapshot().includes("~"));
    await session.write("iapple apricot avocado\ra\x0e\x0e");
    await waitForHighlights(session, /^4 apricot(\|24 [^|]*)*$/);
  },
);

test("a position is the first cell of the text", () => {
  const terminal = new LiveTerminal();
  terminal.feed("日本 \x1b[7m│ one \x1b[0m\r\n\r\n│   a\r\n│ ❯ b");
  assert.deepEqual(highlighted(terminal.styledSnapshot()), [
    { row: 1, text: "one", position: { row: 0, col: 7 } },
    { row: 4, text: "❯ b", position: { row: 3, col: 2 } },
  ]);
});

test("a pointer marks a list's item, and a prompt marks nothing", () => {
  assert.deepEqual(getHighlightsFromRows("Pick", "  one", "> two", "  three"), ["3 > two"]);
  assert.deepEqual(getHighlightsFromRows("❯◯ one", " ◉ two"), ["1 ❯◯ one"]);
  assert.deepEqual(getHighlightsFromRows(`${HIDE_CURSOR}› hello`, "", "› 1. Yes", "  2. No"), [
    "3 › 1. Yes",
  ]);
  assert.deepEqual(getHighlightsFromRows("❯ git branch", "  dev", "  main", "❯ "), []);
  assert.deepEqual(
    getHighlightsFromRows("> app@1.0.0 build", "> tsc", "", "● Done", "  and more"),
    [],
  );
});

test("a distinct colour marks a menu's item, and not a listing's", () => {
  const rows = ["one", "\x1b[34mtwo", "three"];
  assert.deepEqual(getHighlightsFromRows(...rows, HIDE_CURSOR), ["2 two"]);
  assert.deepEqual(getHighlightsFromRows(...rows), []);
  const panel = ["\x1b[32mTitle", "one", "two", "three"].map((text) => `\x1b[44m${text}\x1b[K`);
  assert.deepEqual(getHighlightsFromRows(...panel, HIDE_CURSOR), []);
  assert.deepEqual(
    getHighlightsFromRows("\x1b[31mone", "\x1b[32mtwo", "\x1b[33mthree", HIDE_CURSOR),
    [],
  );
});

test("clack: a list, a checklist and a question", requirePrograms("node"), async () => {
  await using session = await launch(program("clack_menus"));
  const steps = [
    ["", /^\d+ ● Apple \(ripe\)$/],
    ["\x1b[B", /^\d+ ● Banana \(ripe\)$/],
    ["\r", /^\d+ ◻ Apple \(ripe\)$/],
    [" ", /^\d+ ◼ Apple \(ripe\)$/],
    ["\x1b[B", /^\d+ ◻ Banana \(ripe\)$/],
    ["\r", /^\d+ ● Yes$/],
    ["\x1b[C", /^\d+ ● No$/],
  ];
  for (const [keys, highlight] of steps) {
    await session.write(keys);
    await waitForHighlights(session, highlight);
  }
});

test("Ink: a pointer, and a colour alone", requirePrograms("node"), async () => {
  await using session = await launch(program("ink_menus"));
  const steps = [
    /^3 ❯ Apple$/,
    "\x1b[B",
    /^4 ❯ Banana$/,
    "\r",
    /^3 Apple$/,
    "\x1b[B",
    /^4 Banana$/,
  ];
  for (const step of steps) {
    if (typeof step !== "string") await waitForHighlights(session, step);
    else await session.settle().then(() => session.write(step));
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { diffLines } from "../../src/terminal/screen/diff_lines.ts";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import { bytes, fed } from "./streams.ts";

test("a size is floored at 2, and a bad one names its fault", () => {
  assert.deepEqual(new LiveTerminal().size, { rows: 24, cols: 80 });
  assert.deepEqual(new LiveTerminal({ rows: 0, cols: 1 }).size, { rows: 2, cols: 2 });
  assert.throws(() => new LiveTerminal({ rows: 1001, cols: 80 }), /RangeError.*rows.*1001/);
  for (const cols of [-1, 2.5, NaN, Infinity]) {
    assert.throws(() => new LiveTerminal().resize({ rows: 5, cols }), RangeError);
  }
  assert.throws(() => new LiveTerminal({ rows: "5", cols: 5 }), TypeError);
  assert.throws(() => new LiveTerminal(null), TypeError);
});

test("invalid arguments throw", () => {
  const terminal = new LiveTerminal();
  assert.throws(() => terminal.feed(new ArrayBuffer(1)), TypeError);
  assert.throws(() => terminal.snapshot(-1), /maxLines/);
  assert.throws(() => terminal.snapshotDiff(0, 0.5), /threshold/);
  assert.throws(() => terminal.positionOf(24, 0), /row/);
  assert.throws(() => terminal.onChange(), TypeError);
});

test("a snapshot drops trailing spaces and rows, and keeps the last maxLines", () => {
  const terminal = fed("one   \r\n\r\n  three\u00a0\r\n   \r\n");
  assert.deepEqual(terminal.snapshot(), ["one", "", "  three\u00a0"]);
  assert.deepEqual(terminal.snapshot(2), ["", "  three\u00a0"]);
  assert.deepEqual(new LiveTerminal().snapshot(), []);
});

test("a bare LF keeps the column, and there is no scrollback", () => {
  assert.deepEqual(fed("a\nb\nc", { rows: 2, cols: 9 }).snapshot(), [" b", "  c"]);
});

test("the caller may reuse its buffer, also in the middle of a character", () => {
  const terminal = new LiveTerminal();
  const buffer = new Uint8Array(1);
  for (const byte of bytes("a—b…c🚀")) terminal.feed(buffer.fill(byte));
  assert.deepEqual(terminal.snapshot(), ["a—b…c🚀"]);
});

test("invalid UTF-8 and UTF-16 show as replacement characters", () => {
  const terminal = fed(Uint8Array.of(0x63, 0xe9, 0x20, 0xe2, 0x80));
  for (const part of ["x\ud83d", "\ude80\ud83d", bytes("y")]) terminal.feed(part);
  assert.deepEqual(terminal.snapshot(), ["c\ufffd \ufffdx🚀\ufffdy"]);
});

test("snapshotDiff is full at first, then gives the changed rows", () => {
  const terminal = fed("a\r\nb\r\nc");
  assert.deepEqual(terminal.snapshotDiff(), { kind: "full", lines: ["a", "b", "c"] });
  assert.deepEqual(terminal.snapshotDiff(), { kind: "unchanged" });
  terminal.feed("\x1b[2K\x1b[HA");
  terminal.snapshot();
  assert.deepEqual(terminal.snapshotDiff(), {
    kind: "diff",
    changes: [{ row: 1, text: "A" }, { row: 3, text: "" }],
  });
});

test("snapshotDiff is full after a resize, a new maxLines and too many changes", () => {
  const terminal = fed("a\r\nb");
  terminal.snapshotDiff().lines.length = 0;
  assert.equal(terminal.snapshotDiff().kind, "unchanged");
  terminal.resize({ rows: 9, cols: 9 });
  assert.equal(terminal.snapshotDiff().kind, "full");
  assert.equal(terminal.snapshotDiff(5).kind, "full");
  terminal.feed("\x1b[H1\r\n2");
  assert.equal(terminal.snapshotDiff(5, 2).kind, "diff");
  terminal.feed("\x1b[H3\r\n4");
  assert.equal(terminal.snapshotDiff(5, 1).kind, "full");
});

test("diffLines compares any two snapshots", () => {
  assert.deepEqual(diffLines(undefined, ["a"]), { kind: "full", lines: ["a"] });
  assert.deepEqual(diffLines(["a"], ["a", "", "c"], 1), {
    kind: "diff",
    changes: [{ row: 3, text: "c" }],
  });
});

test("styledSnapshot gives runs of one style, painted backgrounds included", () => {
  const terminal = fed(
    "\x1b[1;31ma\x1b[38;5;1mb\x1b[0;3;48;2;1;2;3m日\x1b[m c  \r\n\x1b[2;4;5;7;8;9;53mx\x1b[0;104m\x1b[K",
    { rows: 3, cols: 10 },
  );
  const flags = ["dim", "underline", "blink", "inverse", "invisible", "strikethrough", "overline"];
  assert.deepEqual(terminal.styledSnapshot(), [
    [
      { text: "ab", width: 2, fg: 1, bold: true },
      { text: "日", width: 2, bg: "#010203", italic: true },
      { text: " c", width: 2 },
    ],
    [
      { text: "x", width: 1, ...Object.fromEntries(flags.map((flag) => [flag, true])) },
      { text: " ".repeat(9), width: 9, bg: 12 },
    ],
    [],
  ]);
});

test("rows report soft wraps, and keep only the spaces inside a line", () => {
  assert.deepEqual(fed("ab   cde日本\r\nx  ", { rows: 5, cols: 4 }).rows(), [
    { text: "ab  ", wrapped: false },
    { text: " cde", wrapped: true },
    { text: "日本", wrapped: true },
    { text: "x", wrapped: false },
    { text: "", wrapped: false },
  ]);
  assert.deepEqual(fed("abc日", { rows: 2, cols: 4 }).rows(), [
    { text: "abc", wrapped: false },
    { text: "日", wrapped: true },
  ]);
});

test("positionOf finds the cell of a string index", () => {
  const text = "日e\u0301🚀 OK";
  const terminal = fed(`\n${text}`);
  assert.deepEqual(terminal.positionOf(1, text.indexOf("OK")), { row: 1, col: 6 });
  const cols = [0, 1, 2, 3, 4, 999].map((index) => terminal.positionOf(1, index).col);
  assert.deepEqual(cols, [0, 2, 2, 3, 3, 79]);
});

test("the cursor stays inside the grid while a wrap is pending", () => {
  assert.deepEqual(fed("abcd", { rows: 2, cols: 4 }).cursorPosition, { row: 0, col: 3 });
});

test("modes follow the program, and a reset restores them", () => {
  const terminal = new LiveTerminal();
  const initial = terminal.modes;
  terminal.feed("\x1b[?1;2004;1002;1015;2026;1049h\x1b[?25;1006l");
  assert.equal(terminal.inAltScreen, true);
  assert.deepEqual(terminal.modes, {
    applicationCursorKeys: true,
    bracketedPaste: true,
    mouseTracking: "drag",
    mouseEncoding: "urxvt",
    synchronizedOutput: true,
    cursorVisible: false,
    cursorShape: "block",
    focusReporting: false,
    kittyKeyboardFlags: 0,
    modifyOtherKeys: 0,
  });
  terminal.feed("\x1bc");
  assert.deepEqual([terminal.modes, terminal.inAltScreen], [initial, false]);
});

test("the line-drawing set is translated", () => {
  assert.deepEqual(fed("\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx").snapshot(), ["┌─┐q│x"]);
});

test("a redraw of the same screen does not change the revision", () => {
  const frame = "\x1b[H\x1b[2J\x1b[31mmenu\x1b[m";
  const terminal = fed(frame);
  const { revision } = terminal;
  terminal.feed(`other${frame}\x1b[?2004h`);
  assert.equal(terminal.revision, revision);
  terminal.feed(frame.replace("31", "7"));
  assert.ok(terminal.revision > revision);
});

test("onChange fires once for each call that may have changed something", () => {
  const terminal = new LiveTerminal();
  let calls = 0;
  const listening = terminal.onChange(() => calls++);
  terminal.feed("");
  terminal.resize(terminal.size);
  terminal.clearOsc();
  assert.equal(calls, 0);
  terminal.feed("\x1b]0;title\x07".repeat(9000));
  terminal.resize({ rows: 5, cols: 5 });
  terminal.clearOsc();
  listening[Symbol.dispose]();
  terminal.feed("x");
  assert.equal(calls, 3);
});

test("scrolls increases when the main screen scrolls or is cleared", () => {
  const grows = (output) => fed(output, { rows: 2, cols: 5 }).scrolls > 0;
  for (const output of ["\n\n", "\x1b[S", "\x1b[2J", "\x1b[H\x1b[J", "\x1bc", "x".repeat(11)]) {
    assert.ok(grows(output), JSON.stringify(output));
  }
  for (const output of ["a\nb", "\x1b[?1049h\n\n\n\x1b[2J"]) assert.ok(!grows(output));
});

test("a listener may call back in, and one that throws loses no output", () => {
  const terminal = new LiveTerminal(undefined, { onReply: () => terminal.feed("!") });
  terminal.feed("a\x1b[cb");
  assert.deepEqual(terminal.snapshot(), ["ab!"]);
  terminal.onStatus(() => assert.fail("from the listener"));
  assert.throws(() => terminal.feed(`\x1b]133;A\x07${"\r".repeat(1e5)}end`), /from the listener/);
  assert.deepEqual(terminal.snapshot(), ["end"]);
});

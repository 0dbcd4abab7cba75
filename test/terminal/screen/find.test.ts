import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { fed, fuzz, output, size } from "../streams.ts";

const places = (matches) =>
  matches.map(({ position, end }) => `${position.row},${position.col}-${end.row},${end.col}`);

test("find returns each match with its cells, after wide characters and marks", () => {
  const terminal = fed("日e\u0301🚀 \x1b[31mO\x1b[mK 12ms\r\nOK");
  assert.deepEqual(places(terminal.find("OK")), ["0,6-0,7", "1,0-1,1"]);
  assert.deepEqual(terminal.find(/(\d+)(s)?ms/y), [{
    text: "12ms",
    groups: ["12", undefined],
    position: { row: 0, col: 9 },
    end: { row: 0, col: 12 },
    spans: [{ text: "12ms", width: 4 }],
  }]);
  assert.deepEqual(terminal.find("🚀 O")[0].spans, [
    { text: "🚀 ", width: 3 },
    { text: "O", width: 1, fg: 1 },
  ]);
  assert.deepEqual(places(terminal.find("ms\nOK")), ["0,11-1,1"]);
  assert.deepEqual(terminal.find(/x*/), []);
});

test("a match spans soft wraps, also where a wide character did not fit", () => {
  const terminal = fed("ab  cde日本\r\nx", { rows: 5, cols: 4 });
  assert.deepEqual(places(terminal.find("b  cde日本")), ["0,1-2,2"]);
  assert.deepEqual(terminal.find("本x"), []);
});

test("a region is searched by itself, so a pane's lines have their own ends", () => {
  const terminal = fed("one  │ one\r\ntwo  │ 日本\r\none");
  const found = (what, region) => places(terminal.find(what, { region }));
  assert.deepEqual(found("one", { row: 1 }), ["2,0-2,2"]);
  assert.deepEqual(found("one", { col: 6 }), ["0,7-0,9"]);
  assert.deepEqual(found(/^one\ntwo$/, { rows: 2, cols: 5 }), ["0,0-1,2"]);
  assert.deepEqual(found(/[日本]/, { col: 8 }), ["1,9-1,9"]);
  assert.deepEqual(found(/./, { row: 99, col: 999 }), []);
});

test("a style keeps the matches that have it throughout, but for their spaces", () => {
  const terminal = fed("\x1b[7ma\x1b[m \x1b[7mb\x1b[m\r\na \x1b[7mb\r\n\x1b[0;38;2;171;0;0ma b");
  const rows = (style) => terminal.find("a b", { style }).map(({ position }) => position.row);
  assert.deepEqual(rows({ inverse: true }), [0]);
  assert.deepEqual(rows({ inverse: false, fg: "#AB0000" }), [2]);
  assert.deepEqual(rows({ fg: false }), [0, 1]);
});

test("another engine can replace RegExp", () => {
  const pattern = {
    exec(text) {
      const index = text.indexOf("bb", this.lastIndex);
      return index < 0 ? null : Object.assign(["bb"], { index });
    },
  };
  assert.deepEqual(places(fed("abba").find(pattern)), ["0,1-0,2"]);
});

test("cell returns the character that covers a position", () => {
  const terminal = fed("\x1b[1m日\x1b[me\u0301");
  assert.deepEqual([0, 1, 2, 79].map((col) => terminal.cell({ row: 0, col })), [
    { text: "日", width: 2, bold: true },
    { text: "日", width: 2, bold: true },
    { text: "e\u0301", width: 1 },
    { text: " ", width: 1 },
  ]);
});

test("invalid arguments are rejected by name", () => {
  const terminal = fed("");
  for (const what of ["", 1, undefined]) assert.throws(() => terminal.find(what), /what must be/);
  assert.throws(() => terminal.find("a", { style: { color: 1 } }), /Unknown option "color"/);
  for (const style of [{ fg: "rad" }, { bg: 256 }, { fg: "#fff" }, { fg: true }, { bold: "yes" }]) {
    assert.throws(() => terminal.find("a", { style }), /style\.\w+ must be/);
  }
  assert.throws(() => terminal.find("a", { region: { row: -1 } }), /region\.row must be/);
  assert.throws(() => terminal.cell({ row: 0, col: 80 }), /position\.col must be/);
});

test("on any screen, a match starts and ends at the cells that it names", async () => {
  await fc.assert(
    fc.property(size, output, fc.nat(3), fc.nat(30), (size, output, col, cols) => {
      const terminal = fed(output, size);
      const matches = terminal.find(/[^ \n]+/, { region: { col, cols } });
      for (const { text, position, end, spans } of matches) {
        assert.ok(spans.map((span) => span.text).join("").includes(text));
        assert.ok(terminal.cell(position).text.includes([...text][0]));
        assert.ok(terminal.cell(end).text.includes([...text].at(-1)));
      }
    }),
    fuzz(200),
  );
});

test("a colour in a style filter may be a name", () => {
  const terminal = fed("\x1b[31ma \x1b[91mb");
  const findText = (fg) => terminal.find(/\w/, { style: { fg } }).map(({ text }) => text);
  assert.deepEqual(["red", "brightRed", "Bright Red", "blue"].map(findText), [
    ["a"],
    ["b"],
    ["b"],
    [],
  ]);
});

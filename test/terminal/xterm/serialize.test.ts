import assert from "node:assert/strict";
import { test } from "node:test";
import xterm from "@xterm/headless";
import * as fc from "fast-check";
import { fed, fuzz, output, size } from "../streams.ts";

function stock(size, data) {
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true, logLevel: "off" });
  terminal.input("", true); // Makes the next write parse at once.
  terminal.write(data);
  return terminal;
}

/** A cell of stock xterm, as `LiveTerminal.cell` gives one. */
function stockCell(cell) {
  const span = { text: cell.getChars() || " " };
  for (const [name, Name] of [["fg", "Fg"], ["bg", "Bg"]]) {
    const color = cell[`get${Name}Color`]();
    if (cell[`is${Name}Palette`]()) span[name] = color;
    if (cell[`is${Name}RGB`]()) span[name] = `#${color.toString(16).padStart(6, "0")}`;
  }
  for (const name of ["Bold", "Dim", "Underline", "Inverse", "Overline"]) {
    if (cell[`is${name}`]()) span[name.toLowerCase()] = true;
  }
  return span;
}

/** What a space shows. */
const visible = ({ text, fg, bg, bold, dim, underline, inverse, overline }) =>
  text === " " && !inverse && !underline
    ? { bg, overline }
    : { text, fg, bg, bold, dim, underline, inverse, overline };

function assertSameScreen(ours, { buffer: { active }, rows, cols }) {
  assert.equal(active.type === "alternate", ours.inAltScreen);
  const cursor = { row: active.cursorY, col: Math.min(active.cursorX, cols - 1) };
  assert.deepEqual(cursor, ours.cursorPosition);
  for (let row = 0; row < rows; row++) {
    const line = active.getLine(active.baseY + row);
    if (row > 0) assert.equal(line.isWrapped, ours.rows()[row].wrapped);
    for (let col = 0, cell; col < cols; col += cell.width) {
      cell = ours.cell({ row, col });
      const actual = stockCell(line.getCell(col));
      // Stock xterm underlines links.
      const expected = cell.link ? { ...cell, underline: actual.underline } : cell;
      assert.deepEqual(visible(actual), visible(expected), `${row},${col}`);
    }
  }
}

/** Without what stock xterm's old tables give another width, or draw as one cell. */
const agreed = output.map((text) =>
  text.toWellFormed().replace(/[🚀👨👩🏽❤]|\p{Regional_Indicator}/gu, "語")
);

test("fed to stock xterm, it gives our screen, and the main one behind it", async () => {
  await fc.assert(
    fc.property(size, agreed, (size, text) => {
      const ours = fed(`${text}\x18`, size);
      const data = ours.serialize();
      const theirs = stock(size, data);
      assertSameScreen(ours, theirs);
      const { bracketedPasteMode, mouseTrackingMode } = theirs.modes;
      const { bracketedPaste, mouseTracking } = ours.modes;
      assert.deepEqual([bracketedPasteMode, mouseTrackingMode], [bracketedPaste, mouseTracking]);
      const leave = "\x1b[?47l\x1b[?6l";
      ours.feed(leave);
      assertSameScreen(ours, stock(size, data + leave));
    }),
    fuzz(300),
  );
});

test("a restored terminal behaves like the original, wherever the output was cut", async () => {
  const look = (terminal) => [
    terminal.styledSnapshot().map((spans) => spans.map(visible).length > 0),
    terminal.snapshot(),
    terminal.find(/\S/gu).map(({ spans }) => spans),
    terminal.cursorPosition,
    terminal.modes,
    terminal.oscTitle,
    terminal.inAltScreen,
  ];
  // Excluded: what needs the last character printed, or a screen that is not in use.
  // deno-lint-ignore no-control-regex
  const lasting = agreed.map((text) => text.replace(/\x1b\[(\d*b|\?47h|\?45h)|\x1b[\]P_k]/g, ""));
  await fc.assert(
    fc.property(size, lasting, fc.nat(), (size, text, cut) => {
      cut %= text.length + 1;
      const first = fed(text.slice(0, cut).toWellFormed(), size);
      const second = fed(first.serialize(), size);
      for (const terminal of [first, second]) terminal.feed(`${text.slice(cut)}q\tq\x1b8q`);
      assert.deepEqual(look(second), look(first));
    }),
    fuzz(300),
  );
});

test("a control string that was split continues", () => {
  assert.equal(fed(`${fed("\x1b]2;ti").serialize()}tle\x07`).oscTitle, "title");
});

test("emoji keep their columns, whatever widths the other terminal has", () => {
  const text = "🚀❤\ufe0f👍🏽|\r\n\x1b[?2027h🚀❤\ufe0f👍🏽|";
  const ours = fed(text);
  const { active } = stock(ours.size, ours.serialize()).buffer;
  const bars = ours.find("|").map(({ position: { row, col } }) => active.getLine(row).getCell(col));
  assert.deepEqual(bars.map((cell) => cell.getChars()), ["|", "|"]);
  assert.deepEqual(fed(ours.serialize()).styledSnapshot(), ours.styledSnapshot());
});

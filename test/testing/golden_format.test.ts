import assert from "node:assert/strict";
import { test } from "node:test";
import { LiveTerminal } from "../../mod.ts";
import { formatGoldenScreen } from "../../src/testing/golden_format.ts";

function getGoldenLines(output, options = {}) {
  const terminal = new LiveTerminal({ rows: 10, cols: 30 });
  terminal.feed(output.replaceAll("\n", "\r\n"));
  return formatGoldenScreen(terminal, options).slice(1).map((line) => line.slice(2));
}

test("styles and regions", () => {
  const output = "a \x1b[1;32m日本\x1b[m b\n\x1b[48;2;0;0;255m  \x1b[m";
  assert.deepEqual(getGoldenLines(output), ["a 日本 b"]);
  assert.deepEqual(getGoldenLines(output, { styles: true }), [
    "a «bold fg=2»日本«/» b",
    "«bg=#0000ff»  «/»",
  ]);
  assert.deepEqual(getGoldenLines(output, { region: { col: 3, cols: 4, rows: 1 } }), ["本"]);
});

const box = (...rows) => {
  const width = Math.max(...rows.map((row) => row.length));
  const rule = "─".repeat(width);
  return [`╭${rule}╮`, ...rows.map((row) => `│${row.padEnd(width)}│`), `╰${rule}╯`].join("\n");
};
const LAYOUTS = {
  "took <masked> in all": (time) => `took ${time} in all`,
  "<masked> build": (time) => `${time.padStart(9)} build`,
  "build <masked> ok": (time) => `build ${time.padEnd(9)}ok`,
  "build ... <masked>": (time) => `build ${time.padStart(20, ".")}`,
  "a line that is long: <masked> end\nnext": (time) => `a line that is long: ${time} end\nnext`,
  "[ <masked> ] ok": (time) => `\x1b[m[${time.padStart(9)}] ok`,
  "╭───╮\n│ <masked> ok │\n│  a task │\n╰───╯\na    b": (time) =>
    `${box(`${time} ok`, "  a task")}\na    b`,
};

test("a mask gives the same file whatever the length of the masked text", () => {
  for (const [expected, layout] of Object.entries(LAYOUTS)) {
    for (const time of ["1ms", "123ms", "1234567ms"]) {
      for (const styles of [false, true]) {
        const lines = getGoldenLines(layout(time), { mask: [/\d+ms/, "mask"], styles });
        assert.equal(lines.join("\n"), expected, layout(time));
      }
    }
  }
});

test("a mask keeps its style, and the layout of other lines", () => {
  for (const time of ["1ms", "123ms"]) {
    const bar = `\x1b[7m${`took ${time}`.padEnd(12)}\x1b[m\n  a   b`;
    const lines = getGoldenLines(bar, { mask: [/\d+ms/], styles: true });
    assert.deepEqual(lines, ["«inverse»took«/» «inverse»<masked>«/»", "  a   b"]);
  }
});

test("format 1 ignores the attributes that were added after it", () => {
  const output = "\x1b]8;;https://example.com\x07a\x1b]8;;\x07 \x1b[4:3mb\x1b[4mc";
  assert.deepEqual(getGoldenLines(output, { styles: true }), ["a «underline»bc«/»"]);
});

test("a styled mask handles one line that fills a large screen", () => {
  const terminal = new LiveTerminal({ rows: 500, cols: 1000 });
  terminal.feed(`\x1b[1m${"a 1 ".repeat(120_000)}`);
  const [, line] = formatGoldenScreen(terminal, { mask: [/\d/], styles: true });
  assert.ok(line === `| ${"«bold»a«/» «bold»<masked>«/» ".repeat(120_000).trimEnd()}`);
});

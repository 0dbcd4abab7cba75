import assert from "node:assert/strict";
import { test } from "node:test";
import { observed } from "../streams.ts";

const ST = "\x1b\\";

function replies(output) {
  const { terminal, events } = observed({ rows: 10, cols: 20 });
  terminal.feed(output);
  return events;
}

const ANSWERS = [
  ["\x1b[c", "\x1b[?1;2c"],
  ["\x1b[>c", "\x1b[>0;276;0c"],
  ["\x1b[=c", `\x1bP!|00000000${ST}`],
  ["\x1b[>5u\x1b[?u", "\x1b[?5u"],
  ["\x1b[>4;2m\x1b[?4m", "\x1b[>4;2m"],
  ["\x1b[5n", "\x1b[0n"],
  ["\x1b[3;4H\x1b[6n", "\x1b[3;4R"],
  ["\x1b[3;20Hx\x1b[?6n", "\x1b[?3;20R"],
  ["\x1b[?996n", "\x1b[?997;1n"],
  ["\x1b[>0q", `\x1bP>|livepty${ST}`],
  ["\x1b[14t", "\x1b[4;160;160t"],
  ["\x1b[16t", "\x1b[6;16;8t"],
  ["\x1b[18t", "\x1b[8;10;20t"],
  ["\x1b[?2026$p", "\x1b[?2026;2$y"],
  ["\x1b[?2027$p", "\x1b[?2027;2$y"],
  ["\x1b[?2027h\x1b[?2027$p", "\x1b[?2027;1$y"],
  ["\x1b[?1002h\x1b[?1002$p", "\x1b[?1002;1$y"],
  ["\x1b[?1005h\x1b[?1005$p", "\x1b[?1005;1$y"],
  ["\x1b[?4242$p", "\x1b[?4242;0$y"],
  [`\x1bP$qr${ST}`, `\x1bP1$r1;10r${ST}`],
  [`\x1b[1;4;31;48;2;1;2;3m\x1bP$qm${ST}`, `\x1bP1$r0;1;4;31;48;2;1;2;3m${ST}`],
  [`\x1b[5 q\x1bP$q q${ST}`, `\x1bP1$r5 q${ST}`],
  [`\x1b[1"q\x1bP$q"q${ST}`, `\x1bP1$r1"q${ST}`],
  [`\x1bP+q436f${ST}`, `\x1bP1+r436f=323536${ST}`],
  [`\x1bP+q7878${ST}`, `\x1bP0+r7878${ST}`],
  ["\x1b]10;?\x07", "\x1b]10;rgb:e5e5/e5e5/e5e5\x07"],
  [`\x1b]11;?${ST}`, `\x1b]11;rgb:0000/0000/0000${ST}`],
  ["\x1b]4;208;?\x07", "\x1b]4;208;rgb:ffff/8787/0000\x07"],
  [`\x1b]7501;?${ST}`, `\x1b]7501;?${ST}`],
  ["\x1b[3;9r\x1b[?6h\x1b[6n", "\x1b[1;1R"],
];

test("each query is answered once, in order", () => {
  assert.deepEqual(replies(ANSWERS.map(([query]) => query).join("")), ANSWERS.map(([, a]) => a));
});

test("one string may ask for several colours", () => {
  const asked = replies("\x1b]4;1;?;2;#fff;256;?;244;?\x07\x1b]11;?;?;?\x07");
  assert.deepEqual(asked.map((reply) => reply.slice(2, -1)), [
    "4;1;rgb:cdcd/0000/0000",
    "4;244;rgb:8080/8080/8080",
    "11;rgb:0000/0000/0000",
    "12;rgb:e5e5/e5e5/e5e5",
  ]);
});

test("the clipboard and the title are not reported", () => {
  assert.deepEqual(replies("\x1b]52;c;?\x07\x1b]0;ls\x07\x1b[21t\x1b[20t"), []);
});

test("a reply never echoes text that the program chose", () => {
  assert.deepEqual(replies(`\x1bP+qecho hi${ST}\x1bP$qecho hi${ST}`), [
    `\x1bP0+r${ST}`,
    `\x1bP0$r${ST}`,
  ]);
});

test("a reply that is echoed back asks for nothing more", () => {
  const echoed = ANSWERS.map(([, answer]) => answer).filter((answer) => !answer.includes("7501"));
  assert.deepEqual(replies(echoed.join("")), []);
});

test("a flood of queries gets every answer", () => {
  assert.equal(replies("\x1b[5n".repeat(100_000)).length, 100_000);
});

test("the light theme is reported as such", () => {
  const { terminal, events } = observed(undefined, { theme: "light" });
  terminal.feed("\x1b[?996n\x1b]11;?\x07");
  assert.deepEqual(events, ["\x1b[?997;2n", "\x1b]11;rgb:ffff/ffff/ffff\x07"]);
  assert.throws(() => observed(undefined, { theme: "blue" }), /^TypeError: theme must be/);
});

test("a program changes and resets colours, and serialize restores them", () => {
  const { terminal, events } = observed();
  const { colors: initial, revision } = terminal;
  terminal.feed("\x1b]4;1;rgb:f/80/1234;2;#abc;3;nonsense\x07\x1b]10;#102030;rgb:4/5/6\x07");
  terminal.feed("\x1b]4;1;?\x07");
  assert.deepEqual(events, ["\x1b]4;1;rgb:ffff/8080/1212\x07"]);
  const { foreground, background, palette } = terminal.colors;
  assert.deepEqual([foreground, background], ["#102030", "#445566"]);
  assert.deepEqual(palette.slice(1, 4), ["#ff8012", "#a0b0c0", initial.palette[3]]);
  assert.ok(terminal.revision > revision);

  const { terminal: copy } = observed();
  copy.feed(terminal.serialize());
  assert.deepEqual(copy.colors, terminal.colors);
  copy.feed("\x1bc");
  assert.deepEqual(copy.colors, initial);
  terminal.feed("\x1b]104;1\x07\x1b]110\x07");
  assert.deepEqual(terminal.colors.palette.slice(1, 3), [initial.palette[1], "#a0b0c0"]);
  terminal.feed("\x1b]104\x07\x1b]111\x07");
  assert.deepEqual(terminal.colors, initial);
});

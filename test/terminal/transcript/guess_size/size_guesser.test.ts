import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import * as fc from "fast-check";
import { run, spawn } from "../../../../mod.ts";
import { transcript } from "../../../../src/formats/mod.ts";
import { renderToString } from "../../../formats/render_to_string.ts";
import { requirePrograms } from "../../../support/programs.ts";
import { fuzz } from "../../streams.ts";

const createLines = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const joinLines = (lines) => lines.map((line) => `${line}\r\n`).join("");

async function assertTranscript(log, lines) {
  assert.deepEqual(transcript(log), lines);
  assert.equal(await renderToString(log, { step: 4099 }), joinLines(lines).replaceAll("\r", ""));
}

/** The ways in which programs go back over the `rows` that they have printed. */
const REWINDS = [
  (rows) => `\x1b[${rows}A`,
  (rows) => `\x1b[${rows}F\x1b[J`,
  (rows) => `${"\x1b[1A".repeat(rows)}\x1b[0G`,
  (rows) => `${"\x1b[2K\x1b[1A".repeat(rows)}\x1b[2K\x1b[G`,
  (rows) => "\x1bM".repeat(rows),
];

test("a block of any height and width is redrawn in place", async () => {
  for (const [rows, width] of [[24, 20], [30, 100], [57, 150], [3, 100], [700, 81], [24, 300]]) {
    for (const rewind of REWINDS) {
      const frame = (step) => createLines(rows, (n) => `task ${n} at ${step} `.padEnd(width, "."));
      const before = createLines(40, (n) => `earlier ${n}`);
      const log = joinLines(before) +
        [0, 1].map((step) => joinLines(frame(step))).join(rewind(rows));
      await assertTranscript(`${log}done\r\n`, [...before, ...frame(1), "done"]);
    }
  }
});

test("a long line is redrawn from its start", async () => {
  for (const width of [80, 81, 160, 161, 900]) {
    for (const back of ["\r\x1b[K", "\x1b[2K\r", "\x1b[2K\x1b[G", `\r${" ".repeat(width)}\r`]) {
      await assertTranscript(`first\n${"x".repeat(width)}${back}done\n`, ["first", "done"]);
    }
  }
  await assertTranscript(`${"x".repeat(79)}50%\b\b\b99%\n`, [`${"x".repeat(79)}99%`]);
  await assertTranscript(`a\n${"x".repeat(81)}\r\x1b[K`, ["a"]);
});

test("single lines far up are redrawn, and far columns reached", async () => {
  const layers = createLines(40, (n) => `layer ${n}: waiting`);
  await assertTranscript(
    `${joinLines(layers)}\x1b[38A\x1b[2K\rlayer 2: done\r\x1b[38Bend\n`,
    [...layers.with(2, "layer 2: done"), "end"],
  );
  await assertTranscript("a\x1b[100Gok\n", [`a${" ".repeat(98)}ok`]);
});

test("a log of megabytes is right throughout, and its last screen too", async () => {
  const frame = (step) => createLines(57, (n) => ` Container app-${n} ${step}s`.padEnd(140, "."));
  const before = createLines(60_000, (n) => `line ${n}`);
  const log = joinLines(before) +
    createLines(150, (step) => joinLines(frame(step))).join("\x1b[57A");
  assert.ok(await renderToString(log) === `${[...before, ...frame(149)].join("\n")}\n`);
  assert.equal(await renderToString(log, { screen: true }), `${frame(149).join("\n")}\n`);
});

test("a block that grows and shrinks, as docker compose draws it in a CI log", async () => {
  const frame = (step, layers) => [
    `[+] Pulling ${step}`,
    ...createLines(layers, (n) => ` ${"⠋⠙⠹"[step % 3]} layer-${n}`.padEnd(155) + `${step}s`),
  ];
  let [log, rows] = ["$ docker compose pull\r\n", 0];
  for (let step = 0; step < 200; step++) {
    const lines = frame(step, step < 190 ? Math.min(3 + (step >> 1), 40) : 33);
    while (lines.length < rows) lines.push(" ".repeat(160));
    log += `${"\x1b[1A".repeat(rows || 1)}${rows ? "" : "\x1b[1B"}\x1b[0G\x1b[?25l`;
    log += joinLines(lines.map((line) => `\x1b_bk;t=${step}\x07\x1b[34m${line}\x1b[0m`));
    rows = lines.length;
  }
  await assertTranscript(log, ["$ docker compose pull", ...frame(199, 33)]);
});

test("a program that counts its wrapped rows is read at its own width", async () => {
  const line = fc.tuple(fc.lorem({ maxCount: 4 }), fc.integer({ min: 20, max: 330 }));
  const block = fc.array(line, { minLength: 1, maxLength: 4 });
  const widths = fc.constantFrom(80, 120, Infinity);
  await fc.assert(
    fc.property(block, block, widths, fc.constantFrom(...REWINDS), (head, body, cols, rewind) => {
      const lines = (block, step) =>
        block.map(([words, width], n) =>
          `${step} ${words} ${n}`.padEnd(width, ` ${words}.`).trim()
        );
      const rows = lines(body, 0).reduce(
        (sum, line) => sum + (Math.ceil(line.length / cols) || 1),
        0,
      );
      const frames = [0, 1, 2].map((step) => joinLines(lines(body, step)));
      const log = joinLines(lines(head, "#")) + frames.join(rewind(rows));
      assert.deepEqual(transcript(log), [...lines(head, "#"), ...lines(body, 2)]);
    }),
    fuzz(200),
  );
});

test("lines that are logged above a wrapped spinner stay", async () => {
  const spinner = `- ${"working ".repeat(12)}on`;
  const done = createLines(5, (n) => `finished task ${n}`);
  const log = done.map((line) => `${line}\r\n${spinner}\x1b[1G\x1b[K\x1b[1A\x1b[K`).join("");
  await assertTranscript(log, done);
});

test("a move as far up as it goes stops at the top of 24 rows", async () => {
  const lines = createLines(100, (n) => `line ${n}`);
  for (const move of ["\x1b[999A", "\x1b[200A", "\x1b[99A", "\x1b[H"]) {
    await assertTranscript(`${joinLines(lines)}${move}LINE`, lines.with(77, "LINE 77"));
  }
});

test("top, which draws each frame from the top of the screen", requirePrograms("top"), async () => {
  for (const size of [{ rows: 24, cols: 80 }, { rows: 30, cols: 150 }]) {
    const { stdout } = await run(["sh", "-c", "seq 50; top -n 2 -d 0.1"], { size });
    assert.deepEqual(transcript(stdout), transcript(stdout, size));
  }
});

test("a frame from the top may skip any of its rows, as top does on an idle machine", async () => {
  const sizes = fc.constantFrom({ rows: 30, cols: 150 }, { rows: 50, cols: 200 });
  const changes = fc.uniqueArray(fc.nat(29), { maxLength: 5 });
  await fc.assert(
    fc.property(sizes, changes, (size, changed) => {
      const first = createLines(size.rows, (n) => `${n} asleep`.padEnd(size.cols - 1, "."));
      const second = first.map((_, n) => changed.includes(n) ? "BUSY\x1b[K" : "");
      const log = `${joinLines(createLines(50, String))}\x1b[H\x1b[2J${first.join("\r\n")}` +
        `\x1b[H${second.join("\r\n")}\x1b[${size.rows + 1};1H\r\n`;
      assert.deepEqual(transcript(log), transcript(log, size));
    }),
    { ...fuzz(100), examples: [[{ rows: 30, cols: 150 }, []]] },
  );
});

test("a flood of digits or returns does not stall the guess", () => {
  for (const flood of [`\x1b[${"1".repeat(200_000)}\n`, `${"\r".repeat(200_000)}x\n`]) {
    assert.equal(transcript(`a\rb\n${flood}\x18\nend`).at(-1), "end");
  }
});

const SHELLS = { bash: ["--norc"], zsh: ["-f"] };
for (const [shell, flags] of Object.entries(SHELLS)) {
  for (const cols of [80, 97]) {
    test(`${shell}: a line that is edited at ${cols} columns`, requirePrograms(shell), async () => {
      const size = { rows: 24, cols };
      let log = "";
      const observer = { onStdoutBytes: (bytes) => void (log += new TextDecoder().decode(bytes)) };
      const env = { PS1: "$ ", HISTFILE: "/dev/null" };
      await using session = await spawn([shell, ...flags], { size, env, observer });
      const words = createLines(30, (n) => `word${n}`).join(" ");
      const keys = [..."printf ", ...words.replaceAll(" ", "_"), "\x01", "\x05", "\x7f", "\r"];
      for (const key of keys) await session.settle().then(() => session.write(key));
      await session.settle();
      assert.deepEqual(transcript(log), transcript(log, size));
    });
  }
}

test("Node's readline, which prints a wrapped line again at each key", () => {
  for (const cols of [80, 97, 170]) {
    const line = `> ${"word ".repeat(60)}end`;
    let log = "";
    for (let length = 2, row = 0; length <= line.length; row = Math.floor(length++ / cols)) {
      log += `${row ? `\x1b[${row}A` : ""}\x1b[1G\x1b[0J${line.slice(0, length)}`;
      log += `${length % cols ? "" : " "}\x1b[${length % cols + 1}G`;
    }
    assert.deepEqual(transcript(`${log}\r\r\n`), [line]);
  }
});

const VIM_LINES = `call setline(1, map(range(80), 'v:val . repeat(" word", v:val % 31)'))`;
/** Each command, a text that it draws, and any wide size of 24 rows that its wraps reveal. */
const FULL_SCREEN = [
  [["vim", "-u", "NONE", "-i", "NONE", "-n", "-c", VIM_LINES], "1 word", [24, 170]],
  [["nano", "--ignorercfiles", "--view", "/dev/null"], "Exit"],
  [["whiptail", "--msgbox", "hello", "10", "40"], "<Ok>"],
];
for (const [command, text, ...wide] of FULL_SCREEN) {
  test(`a log that ends in ${command[0]}`, requirePrograms(command[0]), async () => {
    for (const [rows, cols] of [[24, 80], ...wide, [60, 170], [40, 97], [50, 200]]) {
      const size = { rows, cols };
      const chunks = [];
      const observer = { onStdoutBytes: (bytes) => void chunks.push(bytes) };
      await using session = await spawn(command, { size, observer });
      await session.waitFor(text);
      await session.settle();
      const log = Buffer.concat(chunks);
      assert.deepEqual(transcript(log), transcript(log, size), `${rows}×${cols}`);
    }
  });
}

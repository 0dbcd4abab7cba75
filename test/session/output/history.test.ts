import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { spansText, transcript } from "../../../src/formats/mod.ts";
import { createOutput } from "../../support/output.ts";
import { fuzz } from "../../terminal/streams.ts";

const createLines = (count, create) => Array.from({ length: count }, (_, index) => create(index));
const concat = (count, create) => createLines(count, create).join("");
const getHistory = (text, options = {}) => createOutput(options).feed(text).history();
const bar = concat(20_000, (n) => `\r${n} of a padded bar   `);

test("a history of many segments is whole", () => {
  const lines = createLines(20_000, (index) => `é ${index}`);
  assert.deepEqual(getHistory(lines.join("\r\n")), { lines, dropped: false });
});

test("output that expands hugely is limited to historyBytes", () => {
  const { lines, dropped } = getHistory(`${"x\x1b[9999b\r\n".repeat(5000)}end`);
  assert.deepEqual([dropped, lines.at(-1)], [true, "end"]);
  assert.ok(lines.join("").length < 2 ** 22 + 2000);
});

const repeated = (create) =>
  fc.integer({ min: 1, max: 3000 }).map((count) => concat(count, create));
const section = fc.oneof(
  repeated((n) => `\x1b[32m日本 ${n}\x1b[0m ${"wide ".repeat(n % 23)}\r\n`),
  repeated((n) => `\r\x1b[K${n}% of a long progress bar`).map((text) => `${text}\r\n`),
  repeated((n) => `\x1b[${n % 24 + 1}Heditor row ${n}\r\n`).map((text) =>
    `\x1b[?1049h${text}\x1b[?1049l`
  ),
  repeated((n) => `log ${n}\r\n\x1b7\x1b[24Hstatus ${n}\x1b8`).map((text) =>
    `\x1b[1;23r\x1b[23H${text}\x1b[r\x1b[24H\r\n`
  ),
  fc.constantFrom(
    "a\tb\r\n",
    "spaces  \r\n",
    "open\t",
    "open ",
    "\x1b[2J\x1b[H",
    "\r\n".repeat(30),
  ),
  fc.constant(`\x1b[2J\x1b[H${"wrapped\tline ".repeat(9)}\r\n`),
  repeated((n) => `\r${n} of a padded bar   `).map((text) => `${text}\r\n`),
  repeated((n) => `\r\x1b[K${n % 900 === 800 ? `a\t${n} \r\n` : ""}${n}% of a bar `),
  repeated((n) => `\x1b[3A${concat(3, (row) => `layer ${Math.min(n, row * 1000)}  \r\n`)}`),
  repeated((n) => `\x1b8\x1b[K${n}% after a label`).map((text) => `label\t\x1b7${text}\r\n`),
  repeated((n) => `scrolls under a header ${n}\r\n`).map((text) =>
    `\x1b[2J\x1b[Hpinned\theader \x1b[2;24r\x1b[2H${text}\x1b[r\x1b[24H`
  ),
);

test("the last lines are those of a transcript of all output", async () => {
  const sections = fc.array(section, { minLength: 2, maxLength: 5 });
  const count = fc.oneof(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 3000 }));
  const chunkLength = fc.integer({ min: 500, max: 9000 });
  const property = fc.property(sections, count, chunkLength, (parts, maxLines, chunkLength) => {
    const { history } = createOutput().feed(parts.join(""), chunkLength);
    const expected = transcript(parts.join(""), { rows: 24, cols: 80 });
    assert.deepEqual(history().lines, expected);
    assert.deepEqual(history({ maxLines }).lines, expected.slice(-maxLines));
  });
  await fc.assert(property, fuzz(30));
});

test("lines between redraws are returned as written", () => {
  const last = "19999 of a padded bar";
  const { lines } = getHistory(`${bar}\r\na\tb\r\n${bar}\r\nspaces  \r\n${bar}`);
  assert.deepEqual(lines, [last, "a\tb", last, "spaces  ", last]);
});

test("redraws use none of historyBytes", () => {
  const lines = ["error: disk full", ...createLines(40, (index) => `line ${index}`)];
  for (
    const redraws of [
      bar,
      `\r\n${concat(20_000, (n) => `\x1b[A\x1b[K${n} of a padded bar\r\n`)}`,
    ]
  ) {
    const session = createOutput({ historyBytes: 1000 }).feed(
      `${lines.join("\r\n")}\r\n${redraws}`,
    );
    const expected = { lines: [...lines, "19999 of a padded bar"], dropped: false };
    assert.deepEqual([session.history(), session.reader().read()], [expected, expected]);
  }
});

test("eviction removes whole lines, and marks a line whose first pieces it has removed", () => {
  const lines = createLines(3000, (index) => `${index} ${"long ".repeat(index % 50)}end`);
  for (const historyBytes of [0, 300, 10_000, 100_000]) {
    const history = getHistory(lines.join("\r\n"), { historyBytes });
    assert.deepEqual(history, { lines: lines.slice(-history.lines.length), dropped: true });
    const length = history.lines.join("\r\n").length;
    assert.ok(length >= historyBytes * 0.8 && length <= historyBytes + 2200, `${length}`);
  }
  const history = getHistory(`${"x".repeat(3e6)}\r\nend`, { historyBytes: 2e6 });
  assert.match(history.lines[0], /^…x+$/);
  assert.deepEqual([history.lines.slice(1), history.dropped], [["end"], true]);
});

test("a reader returns a line as written that started before it did", () => {
  const session = createOutput().feed(`${"a line\r\n".repeat(5000)}files:\t`);
  const reader = session.reader({ from: "now" });
  session.feed("120");
  assert.deepEqual(reader.read().lines, ["files:\t120"]);
});

for (const clear of ["\x1b[2J\x1b[3J\x1b[H", "\x1b[H\x1b[2J\x1b[3J"]) {
  test(`a tall frame after ${JSON.stringify(clear)} adds only the lines that differ`, () => {
    const rows = createLines(39, (index) => `row ${index}`);
    const frames = createLines(
      20,
      (index) => `${clear}${rows.join("\r\n")}\r\nstatus ${index % 2}\r\n`,
    );
    const expected = [...rows, ...createLines(20, (index) => `status ${index % 2}`)];
    const session = createOutput();
    const reader = session.reader();
    assert.deepEqual(
      frames.flatMap((frame) => (session.feed(frame), reader.read().lines)),
      expected,
    );
    assert.deepEqual(session.history().lines, expected);
    assert.deepEqual(session.history({ maxLines: 30 }).lines, expected.slice(-30));
    assert.deepEqual(transcript(frames.join(""), { rows: 24, cols: 80 }), expected);

    // After a line of input, the same output is that of another command.
    session.output.log.recordSubmit();
    assert.deepEqual(session.feed(frames[0]).history().lines.slice(-40), [...rows, "status 0"]);
  });
}

test("output after a clear keeps the lines that the previous output had elsewhere", () => {
  const first = createLines(40, (index) => `${index + 1}`);
  for (const second of [createLines(10, (index) => `${5 * index + 5}`), first.toReversed()]) {
    const data = [first, second].map((lines) => `\x1b[H\x1b[2J\x1b[3J${lines.join("\r\n")}\r\n`);
    assert.deepEqual(createOutput().feed(data.join("")).history().lines, [...first, ...second]);
  }
});

test("lines that scroll off the alternate screen are read while it is in use", () => {
  const lines = createLines(100, (index) => `${index}`);
  const session = createOutput().feed(`before\r\n\x1b[?1049h${lines.join("\r\n")}`);
  assert.deepEqual(session.history().lines, ["before", ...lines]);
  assert.deepEqual(session.reader().read().lines, ["before", ...lines]);
  assert.deepEqual(session.feed("\x1b[?1049l").history().lines, ["before"]);
});

test("scrollback returns a wrapped line whole once its start has scrolled off", () => {
  const session = createOutput({ size: { rows: 3, cols: 10 } });
  const scrollback = session.scrollback();
  const read = (text) => {
    session.feed(text);
    const { lines } = scrollback.read();
    const [head = []] = scrollback.readPending().hidden;
    return [lines.map(spansText), spansText(head), scrollback.behind];
  };
  const line = "0123456789abcdefghijABCDEFGHIJend";
  assert.deepEqual(read(line), [[], "0123456789", 0]);
  assert.deepEqual(read("\r\n"), [[line], line.slice(0, 20), 0]);
  assert.deepEqual(read("1\r\n2\r\n3\r\n"), [["1"], "", 0]);
});

// Links and underline styles, in every reader of the screen and of the lines that have left it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../mod.ts";
import { ansiRow, formatScreen, LiveTerminal, Transcript } from "../../src/formats/mod.ts";
import { chunks, fed } from "./streams.ts";

const URL_A = "https://example.com/a?x=1&y=é";
const URL_B = "file:///tmp/b";
const link = (url, text) => `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x07`;

const LINE = `${link(URL_A, "a\x1b[1m日\x1b[m")}${link(URL_B, "b")} \x1b[4:3mc\x1b[4md\x1b[m`;
const SPANS = [
  { text: "a", width: 1, link: URL_A },
  { text: "日", width: 2, bold: true, link: URL_A },
  { text: "b", width: 1, link: URL_B },
  { text: " ", width: 1 },
  { text: "c", width: 1, underline: true, underlineStyle: "curly" },
  { text: "d", width: 1, underline: true },
];

test("spans have links and underline styles, which ANSI and serialize reproduce", () => {
  const terminal = fed(LINE);
  assert.deepEqual(terminal.styledSnapshot()[0], SPANS);
  assert.deepEqual(fed(ansiRow(SPANS)).styledSnapshot()[0], SPANS);
  assert.deepEqual(fed(terminal.serialize()).styledSnapshot()[0], SPANS);
  const findText = (style) => terminal.find(/\S/, { style }).map(({ text }) => text).join("");
  assert.deepEqual([{ link: URL_A }, { link: false }, { underlineStyle: "curly" }].map(findText), [
    "a日",
    "cd",
    "c",
  ]);
});

test("each SGR code sets or clears the underline style", () => {
  const cases = {
    "21": [true, "double"],
    "4:2": [true, "double"],
    "4:4": [true, "dotted"],
    "4:5;1;58:5:1": [true, "dashed"],
    "4:3;4:1": [true, undefined],
    "4:3;4:9": [true, undefined],
    "4:3;4:0": [undefined, undefined],
    "4:3;24": [undefined, undefined],
    "4:3;0": [undefined, undefined],
  };
  for (const [codes, expected] of Object.entries(cases)) {
    const cell = fed(link(URL_B, `\x1b[${codes}mx`)).cell({ row: 0, col: 0 });
    assert.deepEqual([cell.underline, cell.underlineStyle, cell.link], [...expected, URL_B], codes);
  }
});

test("links move with their cells in an insertion and a resize, and an erase removes them", () => {
  const terminal = fed(`${LINE}\r\x1b[2@\x1b[2P`, { rows: 5, cols: 20 });
  terminal.resize({ rows: 5, cols: 3 });
  terminal.resize({ rows: 5, cols: 20 });
  assert.deepEqual(terminal.styledSnapshot()[0], SPANS);
  terminal.feed("\x1b[H\x1b[Kplain");
  assert.deepEqual(terminal.styledSnapshot()[0], [{ text: "plain", width: 5 }]);
});

test("the revision increases if only the target of a link changes", () => {
  const terminal = fed(link(URL_A, "x"));
  const { revision } = terminal;
  terminal.feed(`\r${link(URL_A, "x")}`);
  assert.equal(terminal.revision, revision);
  terminal.feed(`\r${link(URL_B, "x")}`);
  assert.ok(terminal.revision > revision);
});

test("a transcript has the links of emulated lines and of skipped ones", () => {
  const output = `${LINE}\r\n`.repeat(200) + link(URL_B, "open\r\n".repeat(500));
  for (const chunkLength of [13, Infinity]) {
    const lines = [];
    const transcript = new Transcript({ onLine: (spans) => lines.push(spans) });
    for (const chunk of chunks(output, [chunkLength])) transcript.feed(chunk);
    transcript.end();
    const open = [{ text: "open", width: 4, link: URL_B }];
    assert.deepEqual(lines, [...Array(200).fill(SPANS), ...Array(500).fill(open)]);
  }
});

test("a session's scrollback and serialize have the links that have scrolled off", async () => {
  await using session = await spawn(["sh", "-c", 'yes "$0" | head -n 300', LINE]);
  await session.exited;
  assert.deepEqual(session.scrollback().read().lines, Array(277).fill(SPANS));
  assert.deepEqual(session.history().lines, Array(300).fill("a日b cd"));
  const lines = [];
  const transcript = new Transcript({ onLine: (spans) => lines.push(spans) });
  transcript.feed(session.serialize());
  transcript.end();
  assert.deepEqual(lines, Array(300).fill(SPANS));
});

test("in HTML, only a safe URL becomes an href", () => {
  const toHtml = (url) => formatScreen(fed(link(url, "x\x1b[4:3my")), "html").split("\n").at(-3);
  assert.match(
    toHtml(URL_A),
    /^<a href="https:\/\/example.com\/a\?x=1&amp;y=%C3%A9".*>x<span.*wavy;">y<\/span><\/a>/,
  );
  assert.match(toHtml('mailto:"><b>'), /^<a href="mailto:[^"<>]*" target/);
  for (
    const url of ["javascript:alert(1)", " JaVaScript:1", "data:text/html,x", URL_B, "/a", "//a"]
  ) {
    assert.match(toHtml(url), /^x<span/, url);
  }
});

test("a target above the limit leaves plain text", () => {
  const getLink = (length, size, options) => {
    const terminal = new LiveTerminal(size, options);
    terminal.feed(link("x".repeat(length), "text"));
    return terminal.cell({ row: 0, col: 0 }).link?.length;
  };
  for (const skipUnseen of [true, false]) {
    const lengths = [2083, 2084, 100_000].map((length) =>
      getLink(length, undefined, { skipUnseen })
    );
    assert.deepEqual(lengths, [2083, undefined, undefined]);
  }
  assert.equal(getLink(200, { rows: 1000, cols: 1000 }), undefined);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { chromium } from "playwright-core";
import {
  ansiRow,
  CONTENT_TYPES,
  formatScreen,
  LiveTerminal,
  TEXT_FORMATS,
} from "../../src/formats/mod.ts";
import { findProgram, requirePrograms } from "../support/programs.ts";

function createTerminal(output, size = { rows: 5, cols: 20 }) {
  const terminal = new LiveTerminal(size);
  terminal.feed(output);
  return terminal;
}

test("text is the snapshot, one line per row", () => {
  assert.equal(formatScreen(createTerminal("a\r\n\r\n\x1b[31mb  "), "text"), "a\n\nb\n");
  assert.equal(formatScreen(createTerminal(""), "text"), "");
});

test("json contains the lines, their spans and the terminal's state", () => {
  const terminal = createTerminal("\x1b]2;build\x07ok \x1b[1;31;48;2;0;0;255m漢\x1b[0m");
  assert.deepEqual(JSON.parse(formatScreen(terminal, "json")), {
    lines: ["ok 漢"],
    spans: [[{ text: "ok ", width: 3 }, {
      text: "漢",
      width: 2,
      fg: 1,
      bg: "#0000ff",
      bold: true,
    }]],
    size: { rows: 5, cols: 20 },
    cursor: { row: 0, col: 5 },
    title: "build",
    progress: "",
    altScreen: false,
    revision: terminal.revision,
  });
});

test("maxLines keeps the snapshot's last rows in every format", () => {
  const terminal = createTerminal("FIRST\r\nSECOND\r\nTHIRD\r\n\x1b[44m\x1b[K");
  for (const format of TEXT_FORMATS) {
    const words = formatScreen(terminal, format, { maxLines: 2 }).match(/FIRST|SECOND|THIRD/g);
    assert.deepEqual([...new Set(words)], ["SECOND", "THIRD"], format);
  }
});

test("a last row that holds only colour is drawn", () => {
  assert.equal(
    formatScreen(createTerminal("a\r\n\x1b[44m\x1b[K", { rows: 3, cols: 4 }), "ansi"),
    "a\n\x1b[0;44m    \x1b[0m\n",
  );
});

test("an unknown format is rejected with the known ones", () => {
  assert.throws(() => formatScreen(createTerminal(""), "pdf"), {
    name: "TypeError",
    message: /svg.*pdf/,
  });
});

test("an ANSI row repaints the same spans and leaves the default style", async () => {
  const sgr = fc.constantFrom(
    ...["0", "1", "2", "3", "4", "5", "7", "8", "9", "53", "30", "47", "91", "107"],
    ...["38;5;16", "48;5;255", "38;2;1;2;3", "48;2;0;0;0"],
  );
  const word = fc.constantFrom("a", "b c", "漢", "🚀", "e\u0301");
  const size = { rows: 2, cols: 60 };
  await fc.assert(
    fc.property(fc.array(fc.tuple(sgr, word), { maxLength: 12 }), (parts) => {
      const output = parts.map(([codes, text]) => `\x1b[${codes}m${text}`).join("");
      const [row = []] = createTerminal(output, size).styledSnapshot();
      assert.deepEqual(createTerminal(`${ansiRow(row)}\r\nx`, size).styledSnapshot(), [row, [{
        text: "x",
        width: 1,
      }]]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("HTML carries colours and attributes, and gives wide characters their cells", () => {
  const html = formatScreen(createTerminal("\x1b[1;4;38;2;1;2;3ma\x1b[7mb\x1b[0m漢"), "html");
  assert.match(html, /<span style="color:#010203;font-weight:bold;text-decoration:underline;">a</);
  assert.match(html, /<span style="color:#\w{6};background:#010203;[^"]*">b</);
  assert.match(html, /width:2ch[^>]*>漢</);
});

test("in a browser, columns line up in SVG and HTML", requirePrograms("chromium"), async () => {
  const terminal = createTerminal(
    "\x1b[?2027habcdefgh|\r\n  a  b  |  \x1b[1mc\x1b[0m\r\n漢🚀👨‍👩‍👧<&|\r\ne\u0301ｱ字 ─ü.|",
  );
  await using browser = await chromium.launch({ executablePath: findProgram("chromium") });
  const page = await browser.newPage();
  for (const format of ["svg", "html"]) {
    const body = encodeURIComponent(formatScreen(terminal, format));
    await page.goto(`data:${CONTENT_TYPES[format]},${body}`);
    const lefts = await page.evaluate(() => {
      const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
      const lefts = [];
      for (let node; (node = walker.nextNode());) {
        for (const { index } of node.data.matchAll(/\|/g)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + 1);
          lefts.push(range.getBoundingClientRect().left);
        }
      }
      return lefts;
    });
    assert.equal(lefts.length, 4);
    assert.ok(Math.max(...lefts) - Math.min(...lefts) <= 2, `${format}: ${lefts}`);
  }
});

test("SVG omits concealed text, and draws the cursor only while it is shown", () => {
  const rects = (output) => formatScreen(createTerminal(output), "svg").match(/<rect /g).length;
  assert.doesNotMatch(formatScreen(createTerminal("\x1b[8mhunter2"), "svg"), /hunter2/);
  assert.equal(rects("a") - rects("a\x1b[?25l"), 1);
});

test("a child's text stays text in HTML and SVG", () => {
  const terminal = createTerminal("</pre><script>&amp;]]>\ufffe\uffff\u{10ffff}\ud800x", {
    rows: 2,
    cols: 60,
  });
  for (const format of ["html", "svg"]) {
    const document = formatScreen(terminal, format);
    assert.match(document, /&lt;\/pre&gt;&lt;script&gt;&amp;amp;\]\]&gt;/);
    assert.doesNotMatch(document, /[\ufffe\uffff\u{10ffff}\p{Cs}]/u);
  }
});

test("HTML is drawn in the terminal's theme, with the colours that the program has changed", () => {
  const terminal = new LiveTerminal(undefined, { theme: "light" });
  terminal.feed("\x1b]4;1;#123456\x07\x1b[31mred\x1b[0;7minverse");
  const html = formatScreen(terminal, "html");
  assert.match(html, /color:#000000;background:#ffffff">\n<span style="color:#123456;">red/);
  assert.match(html, /<span style="color:#ffffff;background:#000000;">inverse/);
  terminal.feed("\x1b[6 q");
  const svg = formatScreen(terminal, "svg");
  assert.match(svg, /<rect width="100%" height="100%" fill="#ffffff"/);
  assert.match(svg, /<rect x="90" y="0" width="2" height="18" fill="#000000"\/>.*fill="#123456"/s);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { lineText, spansText, Transcript, transcript } from "../../../src/formats/mod.ts";
import { bytes, chunkLengths, chunks, fuzz, output, sgr, size, word } from "../streams.ts";

const SMALL = { rows: 3, cols: 6 };

function streaming(options = {}) {
  const lines = [];
  const log = new Transcript({ size: SMALL, ...options, onLine: (line) => lines.push(line) });
  const texts = () => [lines.map(spansText), log.pending().map(spansText)];
  return { log, lines, texts };
}

test("every line is kept, with soft wraps joined", () => {
  const lines = Array.from(
    { length: 500 },
    (_, n) => n % 7 === 3 ? "" : `${n} 日本  `.repeat(n % 9) + n,
  );
  for (const end of ["\n", "\r\n", "\r\r\n"]) {
    assert.deepEqual(transcript(`\ufeff${lines.join(end)}${end}${end}`, SMALL), lines);
  }
  assert.deepEqual(transcript(""), []);
});

test("redraws are resolved", () => {
  assert.deepEqual(transcript("1%\r100%\nab\bc\n\ttab"), ["100%", "ac", "\ttab"]);
  assert.deepEqual(transcript("a: 1\nb: 1\n\x1b[2A\x1b[Ja: 2\nb: 2\n"), ["a: 2", "b: 2"]);
  const log = "line\n".repeat(100);
  assert.equal(transcript(`${log}\x1b[2Aedit`, SMALL).join("\n"), `${log.slice(10)}edit\nline`);
});

test("lines that a clear wipes stay", () => {
  for (const clear of ["\x1b[H\x1b[2J\x1b[3J", "\x1b[2J\x1b[H", "\x1b[H\x1b[J", "\x1bc"]) {
    assert.deepEqual(transcript(`a long line\n2\n${clear}3`, SMALL), ["a long line", "2", "3"]);
  }
});

test("lines that scroll out of a region stay", () => {
  assert.deepEqual(transcript("\x1b[3Hbar\x1b[1;2r1\n2\n3\n4", SMALL), ["1", "2", "3", "4", "bar"]);
  assert.deepEqual(transcript("1\n2\x1b[2S", SMALL), ["1", "2"]);
});

test("the alternate screen shows only while it is in use", () => {
  const { log, texts } = streaming();
  log.feed("$ vi\n\x1b[?1049h\x1b[H1\r\n2\r\n3\n4");
  assert.deepEqual(texts(), [[], ["$ vi", "2", "3", " 4"]]);
  log.feed("\x1b[?1049l$");
  assert.deepEqual(texts(), [[], ["$ vi", "$"]]);
});

test("a line is given once it has scrolled off whole, and is pending until then", () => {
  const { log, texts } = streaming();
  log.feed("a\n\nwrapped line\nb\n");
  assert.deepEqual(texts(), [["a"], ["", "wrapped line", "b"]]);
  log.feed("c\n");
  assert.deepEqual(texts(), [["a", "", "wrapped line"], ["b", "c"]]);
  log.end();
  log.end();
  assert.deepEqual(texts(), [["a", "", "wrapped line", "b", "c"], []]);
  assert.throws(() => log.feed("d"), /has ended/);
});

test("spans run across soft wraps", () => {
  const { log, lines } = streaming();
  log.feed("\x1b[31mred red red\x1b[m 日本語    \n");
  log.end();
  assert.deepEqual(lines, [[{ text: "red red red", width: 11, fg: 1 }, {
    text: " 日本語    ",
    width: 11,
  }]]);
});

test("an endless line comes in pieces, with nothing lost", () => {
  const { log, lines } = streaming({ size: undefined, styles: false });
  const text = "0123456789".repeat(250_000);
  log.feed(bytes(text));
  assert.equal(lines.length, 2);
  log.end();
  assert.ok(lines.every(([span]) => span.text.length <= 2 ** 20 + 80));
  assert.ok(lines.map(lineText).join("") === text);
});

test("the pieces of a long line make one line again, wherever it ends", () => {
  for (const extra of [-1, 0, 1, 80, 2000]) {
    const line = `${"012345678 ".repeat(104_863)}${"x".repeat(10 + extra)}`;
    const lines = transcript(`${line}\n${"next\n".repeat(30)}`);
    assert.ok(lines[0] === line && lines[1] === "next" && lines.length === 31, `${extra}`);
  }
});

test("a flood of blank lines is streamed, not held", () => {
  const { log, lines } = streaming();
  log.feed(`${"\n".repeat(50_000)}x`);
  assert.ok(log.pending().length < 1010);
  log.end();
  assert.deepEqual([lines.length, lineText(lines.at(-1))], [50_001, "x"]);
});

test("output that ends inside a character says so", () => {
  assert.deepEqual(transcript(bytes("a…").subarray(0, 3)), ["a\ufffd"]);
});

test("a line that nothing drew over comes back as written", async () => {
  const part = fc.oneof(
    word,
    fc.constantFrom("\x1b[1;31m", "\x1b[m"),
    fc.constantFrom("\t", "\t".repeat(50), " ".repeat(30), "1000010\t"),
  );
  const lines = fc.array(fc.array(part, { maxLength: 20 }), { maxLength: 30, size: "max" });
  await fc.assert(
    fc.property(
      size,
      lines,
      chunkLengths,
      fc.boolean(),
      fc.boolean(),
      (size, parts, lengths, styles, convertEol) => {
        const { log, lines } = streaming({ size, styles, convertEol });
        const output = `${parts.map((line) => `${line.join("")}\r\n`).join("")}end\t `;
        for (const chunk of chunks(bytes(output), lengths)) log.feed(chunk);
        log.end();
        const written = parts.map((line) => line.filter((part) => part[0] !== "\x1b").join(""));
        assert.deepEqual(lines.map(spansText), [...written, "end\t "]);
      },
    ),
    fuzz(200),
  );
});

test("a line that was drawn over reads as on the screen, and joins no fields", () => {
  const wide = { rows: 3, cols: 20 };
  assert.deepEqual(transcript("loading 99%\rdone          \nab\b \b\n", wide), ["done", "a"]);
  assert.deepEqual(transcript("a\tb  \rc\nd\te", wide), ["c       b", "d\te"]);
  assert.deepEqual(transcript("0123456789\r\tx", wide), ["01234567x9"]);
  assert.deepEqual(transcript(`${"1".repeat(20)}\t2\x1b[A\r0`, wide), [`0${"1".repeat(19)} 2`]);
  assert.deepEqual(transcript("\x1b[?1049ha\tb  ", wide), ["a       b"]);
});

test("a tab is as wide as it is in the whole line", () => {
  const { log, lines } = streaming();
  log.feed("\x1b[1m1234567890\x1b[m\tx");
  log.end();
  assert.deepEqual(lines[0].map((span) => span.width), [10, 7]);
});

test("without convertEol a bare LF keeps its column", () => {
  const { log, texts } = streaming({ convertEol: false, styles: false, size: undefined });
  log.feed("ab\nc\r\n".repeat(100));
  log.end();
  assert.deepEqual(texts()[0], Array(100).fill(["ab", "  c"]).flat());
});

test("flush gives each finished line at once, and once", async () => {
  await fc.assert(
    fc.property(
      size,
      fc.array(fc.constantFrom("", "a", "a", "a long wrapped line")),
      chunkLengths,
      (size, lines, lengths) => {
        const { log, texts } = streaming({ size });
        for (const chunk of chunks(`${[...lines, "last"].join("\n")}\nopen`, lengths)) {
          log.feed(chunk);
          log.flush();
        }
        assert.deepEqual(texts(), [[...lines, "last"], ["open"]]);
        log.end();
        assert.deepEqual(texts()[0], [...lines, "last", "open"]);
      },
    ),
    fuzz(200),
  );
});

test("of a block that is redrawn after a flush, the lines that changed come again", () => {
  const { log, lines } = streaming({ size: undefined });
  const flushed = (output, options) => {
    log.feed(output);
    log.flush(options);
    return lines.splice(0).map(spansText);
  };
  assert.deepEqual(flushed("a: 1\nb: 1\nc: 1\n"), ["a: 1", "b: 1", "c: 1"]);
  assert.deepEqual(flushed("\x1b[3A\x1b[Ja: 1\n"), []);
  assert.deepEqual(flushed("b: 2\nc: 1\nfiles: 1"), ["b: 2"]);
  assert.deepEqual(flushed("", { unfinished: true }), ["files: 1"]);
  assert.deepEqual(flushed("\rfiles: 120\n> ", { unfinished: true }), ["files: 120", "> "]);
  assert.deepEqual(flushed("x\n> ", { unfinished: true }), ["> x", "> "]);
  assert.deepEqual(flushed("\n\x1b[H\x1b[2Ja: 1\n"), ["a: 1"]);
});

test("the shortcut for plain lines changes no styled line, with or without convertEol", async () => {
  const plain = fc.array(fc.oneof(word, fc.constantFrom("\t", "\r\n", "\r\n", "\r\n")), {
    minLength: 150,
  });
  const stretch = fc.tuple(fc.oneof(output, sgr, fc.constant("\x1bc")), plain);
  await fc.assert(
    fc.property(
      size,
      fc.array(stretch, { maxLength: 3 }),
      fc.boolean(),
      (size, parts, convertEol) => {
        const data = parts.flat(2).join("");
        // No short chunk takes the shortcut.
        const [whole, cut] = [[data], chunks(data, [32])].map((parts) => {
          const { log, lines } = streaming({ size, convertEol });
          for (const part of parts) log.feed(part);
          log.end();
          return lines;
        });
        assert.deepEqual(whole, cut);
      },
    ),
    fuzz(100),
  );
});

test("spaces that drew over text are no part of a line, also on a row before its last", () => {
  assert.deepEqual(transcript("xxxx\rab  cd\r\x1b[K", { rows: 2, cols: 4 }), ["ab"]);
});

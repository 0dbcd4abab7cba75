// All ways to read a session's output return the same lines, for any mix of output.
// deno-lint-ignore-file no-control-regex
import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import {
  lineText,
  LiveTerminal,
  spansText,
  Transcript,
  transcript,
} from "../../../src/formats/mod.ts";
import { CommandOutput } from "../../../src/session/shell/command_output.ts";
import { createOutput } from "../../support/output.ts";
import { anyBytes, chunkLengths, chunks, fuzz, outputInModes } from "../../terminal/streams.ts";

const size = fc.record({
  rows: fc.integer({ min: 4, max: 9 }),
  cols: fc.integer({ min: 12, max: 30 }),
}, { noNullPrototype: true });
const repeat = (count, create) => Array.from({ length: count }, (_, index) => create(index));
const word = fc.constantFrom(
  "a",
  "bc ",
  "  ",
  "\t",
  "日本",
  "🚀",
  "é",
  "0123456789",
  "\x1b[31mred\x1b[m",
);
const text = fc.array(word, { maxLength: 14 }).map((words) => words.join(""));
const toOutput = (lines) => lines.map((line) => `${line}\r\n`).join("");
const printLines = (lines) => ({ data: toOutput(lines), lines });

/** Each step is a function of a unique label. It has the lines that it leaves in the log. */
const step = fc.oneof(
  { weight: 4, arbitrary: text.map((text) => (id) => printLines([`${id}${text}`])) },
  fc.tuple(fc.integer({ min: 1, max: 400 }), text).map(([count, text]) => (id) =>
    printLines(repeat(count, (index) => `${id}${index}${index % 3 ? "" : text}`))
  ),
  fc.nat(3).map((count) => (id) => printLines([...repeat(count, () => ""), id])),
  fc.nat(60).map((count) => (id) => ({
    data: `${repeat(count, (index) => `\r~${index}%  `).join("")}\r\x1b[K${id}\r\n`,
    lines: [id],
  })),
  fc.nat(20).map((count) => (id) => ({
    data: `~\r\n~\r\n${repeat(count, (n) => `\x1b[2A\x1b[J~${n}\r\n~\r\n`).join("")}` +
      `\x1b[2A\x1b[J${id}a\r\n${id}b\r\n`,
    lines: [`${id}a`, `${id}b`],
  })),
  fc.constantFrom("\x1b[H\x1b[2J", "\x1b[2J\x1b[3J\x1b[H", "\x1b[1;1f\x1b[J", "\x1bc")
    .map((clear) => (id) => ({ data: `${clear}${id}\r\n`, lines: [id] })),
  fc.nat(30).map((count) => () => ({
    data: `\x1b[?1049h\x1b[H${"~editor\r\n".repeat(count)}\x1b[?1049l`,
    lines: [],
  })),
  size.map((size) => () => ({ size, lines: [] })),
);
const script = fc.array(step, { maxLength: 14, size: "max" })
  .map((steps) => steps.map((create, index) => create(`#${index}.`)));

/** Plays `steps`, and calls `onChunk` after each chunk. */
function play(steps, target, lengths, onChunk = () => {}) {
  for (const { data, size } of steps) {
    if (size) target.resize(size);
    for (const chunk of chunks(new TextEncoder().encode(data ?? ""), lengths)) {
      target.feed(chunk);
      onChunk();
    }
  }
}

function readScrollback(scrollback) {
  const lines = [];
  while (scrollback.behind > 0) lines.push(...scrollback.read().lines);
  return lines;
}

test("every reader returns each line once and in order, for any chunks and read times", async () => {
  const readInterval = fc.constantFrom(1, 7, Infinity);
  const property = fc.property(
    size,
    script,
    chunkLengths,
    readInterval,
    (size, steps, lengths, interval) => {
      // Blank lines have no label, so those of two tall frames would count as unchanged rows.
      const frameCount = steps.filter(({ data }) => data?.includes("\x1b[3J")).length;
      fc.pre(frameCount < 2 || steps.every(({ lines }) => !lines.includes("")));
      const expected = steps.flatMap(({ lines }) => lines).map((line) =>
        line.replace(/\x1b\[\d*m/g, "")
      );
      const session = createOutput({ size });
      const { terminal, output } = session;
      const [reader, scrollback] = [session.reader(), session.scrollback()];
      const command = new CommandOutput(output.log);
      command.startRange();
      const [read, scrolled] = [[], []];
      let chunkCount = 0;
      for (const step of steps) {
        const target = {
          feed: (chunk) => output.feed(chunk),
          resize: (size) => terminal.resize(size),
        };
        play([step], target, lengths, () => {
          if (++chunkCount % interval !== 0) return;
          terminal.snapshot();
          scrolled.push(...readScrollback(scrollback));
        });
        if (interval !== Infinity) read.push(...reader.read().lines);
      }
      command.endRange();

      assert.deepEqual(session.history(), { lines: expected, dropped: false });
      assert.deepEqual(session.history({ maxLines: 11 }).lines, expected.slice(-11));
      assert.deepEqual([...read, ...reader.read().lines], expected);
      assert.deepEqual(session.reader().read().lines, expected);
      assert.equal(command.take().text, expected.join("\n"));

      scrolled.push(...readScrollback(scrollback));
      const scrolledTexts = scrolled.map(spansText).filter((line) => !line.startsWith("~"));
      assert.deepEqual(scrolledTexts, expected.slice(0, scrolledTexts.length));
      const wholeLineCount = terminal.rows().filter((row) => !row.wrapped).length;
      assert.ok(scrolledTexts.length + wholeLineCount >= expected.length);

      const transcribed = [];
      const log = new Transcript({ size, onLine: (line) => transcribed.push(spansText(line)) });
      play(steps, log, lengths);
      log.end();
      assert.deepEqual(transcribed, expected);

      // A restored screen has spaces where the original had tabs.
      const serialized = session.serialize({ scrollback: Infinity });
      const collapse = (line) => line.replace(/\s+/g, "");
      assert.deepEqual(transcript(serialized, terminal.size).map(collapse), expected.map(collapse));
      const restored = new LiveTerminal(terminal.size);
      restored.feed(serialized);
      assert.deepEqual(restored.rows(), terminal.rows());
    },
  );
  const resize = (cols) => ({ size: { rows: 4, cols }, lines: [] });
  const clear = { data: "\x1b[H\x1b[2Jnew\r\n", lines: ["new"] };
  // Trailing spaces that wrap onto a row of their own.
  const examples = [[resize(13), resize(12)], [resize(13), clear], [resize(14), clear]].map((
    steps,
  ) => [{ rows: 4, cols: 12 }, [printLines(["0123456789abc  "]), ...steps], [1], 1]);
  await fc.assert(property, { ...fuzz(150), examples });
});

test("skipping changes no line, style or width of any output", async () => {
  const encoded = outputInModes.map((text) => new TextEncoder().encode(text));
  const parts = fc.array(fc.oneof(anyBytes, encoded), { maxLength: 3 });
  const property = fc.property(size, parts, chunkLengths, (size, parts, lengths) => {
    const [skipping, emulating] = [true, false].map((skipUnseen) => {
      const session = createOutput({ size, skipUnseen });
      const command = new CommandOutput(session.output.log);
      command.startRange();
      for (const part of parts) {
        for (const chunk of chunks(part, skipUnseen ? lengths : [Infinity])) {
          session.output.feed(chunk);
        }
      }
      session.feed("\x18.");
      const { terminal, history, scrollback } = session;
      return [history(), readScrollback(scrollback()), command.take(), terminal.styledSnapshot()];
    });
    assert.deepEqual(skipping, emulating);
  });
  await fc.assert(property, fuzz(300));
});

test("a resize with a wrapped line half scrolled off can be serialized", () => {
  const numbers = repeat(45, (index) => index + 1);
  const lines = [numbers.join("-"), ...numbers.slice(0, 22).map(String)];
  const session = createOutput().feed(toOutput(lines));
  session.terminal.resize({ rows: 24, cols: 100 });
  const restored = new LiveTerminal(session.terminal.size);
  restored.feed(session.serialize());
  assert.deepEqual(restored.snapshot(), session.terminal.snapshot());
  assert.deepEqual(transcript(session.serialize(), restored.size), lines);
  assert.deepEqual(session.scrollback().read().lines.map(lineText), lines.slice(0, 1));
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { assertExact, lookEvery } from "../assert_exact.ts";
import {
  anyBytes,
  bytes,
  chunkLengths,
  fuzz,
  observed,
  output,
  outputInModes,
  size,
} from "../streams.ts";

test("skipping is exact on generated output", async () => {
  const data = fc.oneof(output, output.map(bytes), anyBytes);
  await fc.assert(fc.property(size, data, chunkLengths, lookEvery, assertExact), fuzz(1000));
});

test("skipping is exact in every mode and scroll region", async () => {
  // The modes come in a chunk of their own: what follows them in one chunk is not skipped.
  const lengths = fc.constant([24, 4096]);
  await fc.assert(fc.property(size, outputInModes, lengths, lookEvery, assertExact), fuzz(1000));
});

test("skipping is exact when more comes than is held between two looks", async () => {
  await fc.assert(
    fc.property(size, outputInModes, (size, text) => {
      const flood = text.padEnd(140_000, text.slice(24) || "x");
      assertExact(size, flood, [24, 9000], Infinity);
    }),
    { ...fuzz(25), endOnFailure: true },
  );
});

test("skipping is exact in origin mode", () => {
  const output = `\x1b[2;9r\x1b[?6h${"\x1b[Gframe".repeat(20)}`;
  assertExact({ rows: 9, cols: 9 }, output, [11, 4096], 2);
});

test("sequences that only look like a reset do not end the pen", () => {
  for (const sgr of ["38;5;0m", "38;2;0;0;0m", "4:0m", "01m", "0:1;3m"]) {
    assertExact({ rows: 2, cols: 9 }, `\x1b[7ma\x1b[${sgr}${"line\r\n".repeat(20)}`, [4096], 1);
  }
});

test("a colour set long before the visible lines still applies", () => {
  const { terminal } = observed({ rows: 2, cols: 10 });
  terminal.feed("\x1b[1;44m");
  for (let line = 0; line < 50_000; line++) terminal.feed(`\x1b[31m${line}\x1b[39m\r\n`);
  assert.deepEqual(terminal.styledSnapshot()[0][0], {
    text: "49999",
    width: 5,
    fg: 1,
    bg: 4,
    bold: true,
  });
});

test("a query after held output is answered at once, from the true screen", () => {
  const { terminal, events } = observed({ rows: 5, cols: 10 });
  terminal.feed("line\r\n".repeat(1000) + "abc\x1b[6");
  terminal.feed("n");
  assert.deepEqual(events, ["\x1b[5;4R"]);
});

test("a short frame leaves the end of a longer one before it", () => {
  const { terminal } = observed();
  terminal.feed("\rshort".repeat(50) + "\ra much longer frame" + "\rshort".repeat(50));
  assert.deepEqual(terminal.snapshot(), ["shorth longer frame"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { transcript } from "../../../../src/formats/mod.ts";
import { fitsDefaultSize } from "../../../../src/terminal/transcript/guess_size/default_fit.ts";
import { fuzz } from "../../streams.ts";

test("a progress bar below long lines needs no guess", () => {
  const frame = "\x1b[2K\x1b[1A\x1b[2K\x1b[G\x1b[32mtask\x1b[m\n10%\r20%";
  assert.ok(fitsDefaultSize(`${"x".repeat(200)}\r\n\n${frame.repeat(50)}`));
});

test("a log that fits the default size reads the same on a larger terminal", async () => {
  const moves = ["A", "12A", "F", "3D", "30C", "70G", "K", "31m"].map((end) => `\x1b[${end}`);
  const texts = ["ab", "x".repeat(39), "漢".repeat(20), "\n".repeat(12), ..."\r\n\n\b\t"];
  const logs = fc.array(fc.constantFrom(...moves, ...texts), { maxLength: 16, size: "max" });
  const shown = (log, size) => transcript(log, size).map((line) => line.replace(/\s+/g, ""));
  await fc.assert(
    fc.property(logs, (parts) => {
      const log = parts.join("");
      fc.pre(fitsDefaultSize(log));
      assert.deepEqual(shown(log, { rows: 24, cols: 80 }), shown(log, { rows: 100, cols: 400 }));
    }),
    fuzz(100),
  );
});

import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { spawn } from "../../../mod.ts";
import { createOutput } from "../../support/output.ts";
import {
  CURRENT_RELEASES_PATH,
  getCurrentRelease,
  requirePrograms,
} from "../../support/programs.ts";
import { spawnBash, spawnSettled } from "../../support/sessions.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { fuzz } from "../../terminal/streams.ts";

const createNumbers = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, at) => `${from + at}`);

/** A program that prints what it is sent, with `printf`'s escapes, and echoes nothing. */
async function spawnPrinter(options?) {
  const script = 'stty -echo; while IFS= read -r line; do printf "$line"; done';
  const session = await spawnSettled(["bash", "-c", script], options);
  const print = async (text) => {
    await session.submit(text.replaceAll("\n", "\\n").replaceAll("\r", "\\r"));
    await session.settle();
  };
  return Object.assign(session, { print });
}

const assertNoMatch = (reader, what, options = {}) =>
  assert.rejects(reader.waitFor(what, { ...options, timeout: 0 }), { code: "timeout" });

test("each reader gets each line once, scrolled off or not", async () => {
  await using session = await spawnPrinter();
  await session.print("before\n");
  const [first, second] = [session.reader(), session.reader({ from: "now" })];
  assert.deepEqual([first.hasUnread, second.hasUnread], [true, false]);
  assert.deepEqual(first.read(), { lines: ["before"], dropped: false });
  await session.print(`${createNumbers(1, 60).join("\n")}\n`);
  for (const reader of [first, second]) {
    assert.equal(reader.hasUnread, true);
    assert.deepEqual(reader.read(), { lines: createNumbers(1, 60), dropped: false });
    assert.deepEqual([reader.hasUnread, reader.read().lines], [false, []]);
  }
  await session.print("\\033[1m\\033[?25l");
  assert.equal(first.hasUnread, false);
});

test("a changed line is returned again whole, and soft wraps are joined", async () => {
  await using session = await spawnPrinter({ size: { rows: 3, cols: 10 } });
  const reader = session.reader();
  const read = async (text) => (await session.print(text), reader.read().lines);
  assert.deepEqual(await read("files: 1"), ["files: 1"]);
  assert.deepEqual(await read("\rfiles: 12\n\n"), ["files: 12"]);
  assert.deepEqual(await read("x".repeat(45)), ["", "x".repeat(45)]);
  assert.deepEqual(await read("\nend"), ["end"]);
});

test("next counts the lines on the screen, and can omit the alternate screen", async () => {
  await using session = await spawnPrinter({ size: { rows: 5, cols: 20 } });
  const reader = session.reader();
  await session.print(createNumbers(1, 9).join("\n"));
  assert.deepEqual(await reader.next(), {
    lines: createNumbers(1, 9),
    onScreen: 5,
    dropped: false,
  });
  await session.print("\nlast\n\\033[?1049h\\033[Heditor");
  const main = await reader.next({ altScreen: false });
  assert.deepEqual(main, { lines: ["last"], onScreen: 0, dropped: false });
  await session.print("\nstatus");
  assert.deepEqual(reader.read().lines, ["status"]);
  await session.print("\\033[?1049lstatus");
  assert.deepEqual(reader.read().lines, ["status"]);
});

test("dropped reports omitted lines", async () => {
  await using bash = await spawnBash({ historyBytes: 1_000_000 });
  const [tail, whole, late] = [1, 2, 3].map(() => bash.reader({ from: "now" }));
  await bash.submit("seq 100000");
  await bash.settle();
  assert.deepEqual(tail.read({ maxLines: 3 }).lines.slice(0, 2), ["99999", "100000"]);
  assert.deepEqual(tail.read({ maxLines: 3 }), { lines: [], dropped: false });
  const all = await whole.next();
  assert.deepEqual([all.lines.slice(1, -1), all.dropped], [createNumbers(1, 100_000), false]);
  await bash.submit("seq 100000");
  await bash.settle();
  assert.equal(tail.read({ maxLines: 3 }).dropped, true);
  const { lines, dropped } = late.read();
  assert.deepEqual([lines.at(-2), dropped], ["100000", true]);
});

test("waitFor consumes matches in order, and read continues after them", async () => {
  await using session = await spawnPrinter({ size: { rows: 5, cols: 40 } });
  const reader = session.reader();
  await session.print(`${"tick\n".repeat(8)}a=1 a=2\nrest\n`);
  for (let count = 0; count < 8; count++) await reader.waitFor("tick");
  await assertNoMatch(reader, "tick");
  assert.deepEqual((await reader.waitFor(/a=(\d)/, { peek: true })).groups, ["1"]);
  assert.deepEqual((await reader.waitFor(/a=(\d)/)).position, { row: 2, col: 0 });
  const { index, line, groups } = await reader.waitFor(["rest", /a=(\d)/]);
  assert.deepEqual({ index, line, groups }, { index: 1, line: "a=1 a=2", groups: ["2"] });
  assert.deepEqual(reader.read().lines, ["rest"]);
  await assertNoMatch(reader, /\S/);
});

test("fresh is after the reader's cursor and after the last input, without its echo", async () => {
  await using bash = await spawnBash();
  const reader = bash.reader();
  await bash.submit("echo unread");
  await bash.settle();
  await bash.submit("read -s; echo done; read -s; echo done");
  await bash.settle();
  await assertNoMatch(reader, /unread|done/, { fresh: true });
  await bash.press("Enter");
  assert.equal((await reader.waitFor("done", { fresh: true })).line, "done");
  await assertNoMatch(reader, "done", { fresh: true });
  await bash.press("Enter");
  await reader.waitFor("done", { fresh: true });
});

test(
  "each wait under tsc -w is for the next build",
  requirePrograms(getCurrentRelease("tsc")),
  async () => {
    using directory = createTempDirectory();
    // An atomic replacement: tsc could otherwise compile the truncated file.
    const save = (code) => {
      writeFileSync(join(directory.path, "a.tmp"), code);
      renameSync(join(directory.path, "a.tmp"), join(directory.path, "a.ts"));
    };
    save("let a: number = 1;");
    const compilerOptions = { noEmit: true, lib: ["es5"], types: [], skipLibCheck: true };
    writeFileSync(join(directory.path, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    await using tsc = await spawn([getCurrentRelease("tsc"), "-w"], {
      cwd: directory.path,
      env: { PATH: CURRENT_RELEASES_PATH },
    });
    const reader = tsc.reader();
    // A failed build also prints "Found 1 error in a.ts" before this line.
    const summary = /Found (\d+) errors?\. Watching/;
    const waitForErrorCount = async () =>
      (await reader.waitFor(summary, { fresh: true })).groups[0];
    assert.equal(await waitForErrorCount(), "0");
    for (const [value, count] of [["'x'", "1"], ["'yy'", "1"], ["2222", "0"]]) {
      await assertNoMatch(reader, "Found");
      save(`let a: number = ${value};`);
      assert.equal(await waitForErrorCount(), count);
    }
  },
);

test("invalid options are rejected", async () => {
  await using cat = await spawn(["cat"]);
  assert.throws(() => cat.reader({ from: "end" }), /"start" or "now"/);
  assert.throws(() => cat.reader().read({ lines: 1 }), /Did you mean "maxLines"/);
  await assert.rejects(cat.reader().waitFor("x", { gone: true }), /Unknown option "gone"/);
});

test("lines are read as written, and matched as displayed", async () => {
  await using session = await spawnPrinter({ size: { rows: 3, cols: 40 } });
  const reader = session.reader();
  await session.print("all:\\n\\tcc 日本\\ta.c  \\n");
  assert.deepEqual(reader.read().lines, ["all:", "\tcc 日本\ta.c  "]);
  await session.print("1\n2\n3\n");
  await assertNoMatch(reader, "a.c");
  assert.deepEqual(reader.read().lines, ["1", "2", "3"]);
  await session.reader().waitFor(/^ {8}cc 日本 a.c$/);
});

test("each line is returned once, for any chunk boundaries and read times", async () => {
  const line = fc.string({
    unit: fc.constantFrom("a", "b ", "日", "\t", "\x1b[31m"),
    maxLength: 30,
  });
  const step = fc.array(line, { maxLength: 9 });
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    const { output, reader: createReader } = createOutput({ size: { rows: 5, cols: 12 } });
    const reader = createReader();
    for (const lines of steps) {
      const written = lines.map((text) => `${text}.`);
      for (const byte of new TextEncoder().encode(written.map((text) => `${text}\r\n`).join(""))) {
        output.feed(Uint8Array.of(byte));
      }
      assert.equal(reader.hasUnread, lines.length > 0);
      assert.deepEqual(reader.read().lines, written.map((text) => text.replaceAll("\x1b[31m", "")));
    }
  });
  await fc.assert(property, fuzz(200));
});

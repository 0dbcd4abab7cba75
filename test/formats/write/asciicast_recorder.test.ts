import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../../../mod.ts";
import { AsciicastRecorder } from "../../../src/formats/mod.ts";
import { requirePrograms } from "../../support/programs.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

const bytes = (text) => new TextEncoder().encode(text);

test("records the size, whole characters and resizes, in order", async () => {
  const lines = [];
  const recorder = new AsciicastRecorder((line) => lines.push(JSON.parse(line)), {
    size: { rows: 10, cols: 40 },
    title: "demo",
  });
  for (const byte of bytes("\ufeff🚀")) recorder.onStdoutBytes(Uint8Array.of(byte));
  recorder.onResize({ rows: 5, cols: 20 });
  recorder.onStdoutBytes(bytes("é").subarray(0, 1));
  await recorder.end();
  const [{ timestamp, ...header }, ...events] = lines;
  assert.deepEqual(header, { version: 2, width: 40, height: 10, title: "demo" });
  assert.ok(Number.isInteger(timestamp));
  assert.deepEqual(events.map((event) => event.slice(1)), [
    ["o", "\ufeff"],
    ["o", "🚀"],
    ["r", "20x5"],
    ["o", "\ufffd"],
  ]);
  assert.ok(events.every(([time], index) => time >= (events[index - 1]?.[0] ?? 0)));
});

test("an asynchronous writer gets one line at a time and applies backpressure", async () => {
  const gate = Promise.withResolvers();
  const lines = [];
  const recorder = new AsciicastRecorder((line) => (lines.push(line), gate.promise));
  const pending = recorder.onStdoutBytes(bytes("a"));
  await null;
  assert.equal(lines.length, 1);
  gate.resolve();
  await pending;
  assert.equal(lines.length, 2);
});

test("a failed write is reported", async () => {
  const recorder = new AsciicastRecorder(() => Promise.reject(new Error("disk full")));
  await assert.rejects(recorder.onStdoutBytes(bytes("a")), /disk full/);
  await assert.rejects(recorder.end(), /disk full/);
});

test("asciinema plays a recording", requirePrograms("asciinema"), async () => {
  using directory = createTempDirectory();
  const path = join(directory.path, "demo.cast");
  const observer = new AsciicastRecorder((line) => appendFileSync(path, line));
  observer.onResize({ rows: 30, cols: 100 });
  await run(["printf", "\\033[32mgrün 🚀\\033[0m"], { observer });
  await observer.end();
  const played = await run(["asciinema", "play", path], {
    env: { ASCIINEMA_CONFIG_HOME: directory.path, LC_ALL: "C.UTF-8" },
  });
  assert.ok(played.success, played.stdout);
  assert.ok(played.stdout.includes("\x1b[32mgrün 🚀\x1b[0m"), played.stdout);
});

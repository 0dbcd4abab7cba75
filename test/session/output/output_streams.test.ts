import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { OutputStreams } from "../../../src/session/output/output_streams.ts";

const MiB = 2 ** 20;

test("stalled readers share one buffer, and each still receives every byte", async () => {
  const streams = new OutputStreams();
  const readers = Array.from({ length: 100 }, () => streams.open());
  const { rss } = process.memoryUsage();
  const chunk = new Uint8Array(MiB);
  for (let index = 1; index <= 10; index++) streams.push(chunk.fill(index));
  streams.end();
  assert.ok(process.memoryUsage().rss - rss < 100 * MiB);
  for (const reader of readers.slice(0, 2)) {
    const chunks = await Array.fromAsync(reader);
    assert.deepEqual(chunks.map((bytes) => bytes.at(-1)), [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    for (const bytes of chunks) bytes.fill(0);
  }
});

test("a reader that falls too far behind errors, and the others continue", async () => {
  const streams = new OutputStreams();
  const [stalled, active] = [streams.open().getReader(), streams.open().getReader()];
  for (let index = 0; index < 20; index++) {
    streams.push(new Uint8Array(MiB));
    assert.equal((await active.read()).value.length, MiB);
  }
  await assert.rejects(stalled.read(), RangeError);
  streams.end();
  assert.ok((await active.read()).done);
});

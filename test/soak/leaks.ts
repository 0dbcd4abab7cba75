import assert from "node:assert/strict";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { listChildren, listDescriptors, listOpenedSince } from "../pty/processes.ts";

/** Returns this process's descriptors, and its memory in MB after a garbage collection. */
export async function measureResources() {
  for (let round = 0; round < 3; round++) {
    await sleep(100);
    globalThis.Bun ? Bun.gc(true) : gc();
  }
  // Bun opens an event loop of its own for its first synchronous subprocess.
  listChildren();
  const { heapUsed, external, rss } = process.memoryUsage();
  return { descriptors: listDescriptors(), heap: (heapUsed + external) / 1e6, rss: rss / 1e6 };
}

/** Fails if a child, a descriptor or memory has leaked since `before`. Returns the growth, as text. */
export async function assertNoLeaks(before, { heap = 5, rss = 100 } = {}) {
  const now = await measureResources();
  assert.deepEqual(listChildren(), []);
  assert.deepEqual(listOpenedSince(before.descriptors), []);
  const change = (key) => `${key} ${before[key].toFixed(1)} -> ${now[key].toFixed(1)} MB`;
  assert.ok(now.heap - before.heap < heap, change("heap"));
  assert.ok(now.rss - before.rss < rss, change("rss"));
  return `${change("heap")}, ${change("rss")}`;
}

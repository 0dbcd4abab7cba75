import assert from "node:assert/strict";
import { test } from "node:test";
import { LIMITS } from "../../../src/service/limits.ts";
import { ScreenLog } from "../../../src/service/sessions/screen_log.ts";
import { LiveTerminal } from "../../../src/terminal/live_terminal.ts";

/** How many of `count` snapshots of a changing screen are still known after the last. */
function countRetained(terminal, count) {
  const log = new ScreenLog(terminal);
  const snapshots = Array.from({ length: count }, (_, index) => {
    terminal.feed(`\x1b[H${index}`);
    return log.capture();
  });
  assert.equal(log.capture(), snapshots.at(-1));
  assert.equal(log.find(snapshots.at(-1).revision), snapshots.at(-1));
  return snapshots.filter(({ revision }) => log.find(revision)).length;
}

test("baselines are bounded in number", () => {
  assert.equal(countRetained(new LiveTerminal(), 200), LIMITS.baselineCount);
});

test("baselines are bounded in size", () => {
  const terminal = new LiveTerminal({ rows: 400, cols: 1000 });
  terminal.feed("x".repeat(400_000));
  assert.equal(countRetained(terminal, 5), 2);
});

test("a stream does not evict another reader's baseline", () => {
  const terminal = new LiveTerminal();
  const log = new ScreenLog(terminal);
  const baseline = log.capture();
  for (let count = 0; count < 200; count++) {
    terminal.feed(`\r${count}`);
    log.capture("stream");
  }
  assert.equal(log.find(baseline.revision), baseline);
});

import assert from "node:assert/strict";
import { closeSync, openSync } from "node:fs";
import { test } from "node:test";
import { writeNonblocking } from "../../../src/pty/io/host_terminal.ts";
import { linuxOnly } from "../processes.ts";

test("a write to a full disk reports the disk, not the terminals", linuxOnly, () => {
  const fd = openSync("/dev/full", "w");
  assert.throws(() => writeNonblocking(fd, Uint8Array.of(1)), {
    code: "ENOSPC",
    message: "Cannot write: No space left on device (ENOSPC).",
  });
  closeSync(fd);
});

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { ModeTracker } from "../../../src/cli/io/mode_tracker.ts";

/** Output and the expected reset, with `^` for ESC. */
const CASES = [
  ["plain é ^[2J^[3;4H^[u^[?u^[?4m^[?1048h", ""],
  ["^[?1004h^[?2031;2048h^[?7l^[4h", "^[4l^[?1004l^[?2031l^[?2048l^[?7h"],
  ["^[?25l^[?1000h^[?1000l^[?25h^[?2004l", ""],
  ["^[1;38:2::1:2:3m", "^[0m"],
  ["^[31m^[m^[2;9r^[r^[5 q^[0 q^[>4;2m^[>4m^=^>^(0^(B\x0e\x0f", ""],
  ["^[2;9r^[5 q^[>4;2m^=^(0\x0e", "^7^[r^8^[0 q^[>4m^>^(B\x0f"],
  ["^]8;;https://a.example/\x07link", "^]8;;^\\"],
  ["^]8;id=1;https://a.example/^\\link^]8;;^\\", ""],
  ["^[>1u^[>3u^[<u", "^[<1u"],
  ["^[>1u^[<9u^[=5u^[=0u", ""],
  ["^[=5;1u^[?1049h^[>1u^[>1u^[?6h", "^[?6l^[<2u^[?1049l^[=0;1u"],
  ["^[?1049h^[>1u^[?1049l", "^[?1049h^[<1u^[?1049l"],
  ["^[?47h^[?1049l", ""],
  ["^[?1049;1003h^[>1u^c", ""],
];

test("the reset restores exactly the changed modes, for every chunk size", () => {
  for (const [output, expected] of CASES) {
    const bytes = Buffer.from(output.replaceAll("^", "\x1b"));
    for (let size = 1; size <= bytes.length; size++) {
      const tracker = new ModeTracker();
      for (let offset = 0; offset < bytes.length; offset += size) {
        tracker.feed(bytes.subarray(offset, offset + size));
      }
      assert.equal(tracker.getResetSequence().replaceAll("\x1b", "^"), expected, output);
    }
  }
});

test("a flood of distinct modes takes bounded memory", () => {
  const tracker = new ModeTracker();
  for (let mode = 0; mode < 50_000; mode++) tracker.feed(Buffer.from(`\x1b[?${mode}h`));
  assert.ok(tracker.getResetSequence().length < 20_000);
});

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import * as fc from "fast-check";
import { spawn } from "../../mod.ts";
import { requirePrograms } from "../support/programs.ts";
import { getProjectPath, getScriptCommand } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertExact, lookEvery } from "./assert_exact.ts";
import { fuzz } from "./streams.ts";

const SIZE = { rows: 24, cols: 80 };

/** Drives a program, then checks that skipping is exact on all that it wrote. */
async function drive(command, steps = (session) => session.exited) {
  using home = createTempDirectory();
  const recording = [];
  {
    await using session = await spawn(command, {
      size: SIZE,
      cwd: home.path,
      env: {
        HOME: home.path,
        LANG: "C.UTF-8",
        LC_ALL: undefined,
        CI: undefined,
        NO_COLOR: undefined,
      },
      observer: { onStdoutBytes: (chunk) => void recording.push(chunk) },
    });
    await steps(session);
  }
  const data = new Uint8Array(Buffer.concat(recording)).subarray(0, 100_000);
  assert.ok(data.length > 200, new TextDecoder().decode(data));
  const lengths = fc.array(fc.integer({ min: 40, max: 5000 }), { minLength: 3 });
  await fc.assert(
    fc.property(lengths, lookEvery, (...cuts) => assertExact(SIZE, data, ...cuts)),
    { ...fuzz(5), endOnFailure: true },
  );
}

test("vim learns the terminal's version and background", requirePrograms("vim"), () => {
  const show = "[v:termresponse[2:], v:termrbgresp[2:22]]";
  const command = ["vim", "-nR", "-i", "NONE", "-u", "DEFAULTS", getProjectPath("deno.json")];
  return drive([
    ...command,
    ...["-c", `call timer_start(20, {-> setline(1, join(${show}))}, {'repeat': -1})`],
    ...["-c", "set noreadonly"],
  ], async (vim) => {
    await vim.waitFor(">0;276;0c 11;rgb:0000/0000/0000");
    assert.ok(vim.terminal.inAltScreen);
  });
});

test("tmux learns the terminal's name", requirePrograms("tmux"), () => {
  const pane =
    "seq 300; until tmux display -p 'is #{client_termtype}' | grep livepty; do :; done; cat";
  const settings = ["set", "-g", "exit-unattached", "on"];
  return drive(
    ["tmux", "-S", "socket", "-f", "/dev/null", "new", pane, ";", ...settings],
    (tmux) => {
      return tmux.waitFor("is livepty");
    },
  );
});

test(
  "fish edits a line of wide characters",
  requirePrograms("fish"),
  () =>
    drive(["fish", "--no-config", "--private"], async (fish) => {
      await fish.waitFor(/[>#]$/m);
      await fish.type("echo 日本 (math 6 x 7)");
      await fish.press("Home", "End", "Enter");
      await fish.waitFor(/^日本 42$/m);
    }),
);

test(
  "htop draws its screen",
  requirePrograms("htop"),
  () => drive(["htop"], (htop) => htop.waitFor(/F1Help.*F10Quit/)),
);

test("an Ink program's redraws leave only its last frame", () =>
  drive(getScriptCommand("bench/workloads/ink_tasks.ts"), async (ink) => {
    await ink.exited;
    const lines = ink.terminal.snapshot();
    assert.equal(lines[0], `╭${"─".repeat(78)}╮`);
    assert.match(lines[12], /^│✔ Building package 11: 100% +│$/);
    assert.equal(lines.length, 14);
  }));

test("skipping is exact on coloured grep", () =>
  drive(["grep", "-rn", "--color=always", "e", getProjectPath("src/terminal")]));

test("skipping is exact on a progress bar", () =>
  drive(getScriptCommand("bench/workloads/progress_bar.ts")));

test("skipping is exact on CJK and emoji", () =>
  drive(getScriptCommand("bench/workloads/unicode_log.ts")));

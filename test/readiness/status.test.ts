import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../mod.ts";
import { linuxOnly } from "../pty/processes.ts";
import { getCurrentRelease } from "../support/programs.ts";
import { spawnBash } from "../support/sessions.ts";
import { waitUntil } from "../support/wait_until.ts";
import { onLinux, WAITING } from "./assertions.ts";

test("status detects a change that produces no output", linuxOnly, async () => {
  await using bash = await spawnBash();
  assert.deepEqual(await bash.status(), WAITING);
  await bash.submit("read -t 0.3 x; sleep 500");
  await bash.settle();
  await waitUntil(async () => /^sleep .* is asleep$/.test((await bash.status()).reason));
  await bash.close();
  assert.deepEqual(await bash.status(), { state: "exited", evidence: "exit" });
});

test(
  "status needs no earlier settle for a program that polls",
  onLinux(getCurrentRelease("fzf")),
  async () => {
    await using fzf = await spawn(["sh", "-c", `seq 3 | "$0"`, getCurrentRelease("fzf")]);
    await fzf.waitFor("3/3");
    await waitUntil(async () => (await fzf.status()).state === "waiting");
  },
);

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { spawn } from "../../mod.ts";
import { linuxOnly } from "../pty/processes.ts";
import { findProgram, getCurrentRelease, requirePrograms } from "../support/programs.ts";
import { spawnBash, spawnSettled } from "../support/sessions.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertBusy, WAITING } from "./assertions.ts";

/** A program that prints these reports, and then becomes `next`. */
const spawnReporter = (reports, next) =>
  spawn([
    "sh",
    "-c",
    `printf '${reports.map((r) => `\\033]7501;${r}\\007`).join("")}ok'; exec ${next}`,
  ]);

test("a report of work overrides kernel evidence until its program exits", linuxOnly, async () => {
  await using bash = await spawnBash();
  for (const report of ["7501;state=working:app=test", "9;4;1;50"]) {
    await bash.submit(`sh -c 'printf "\\033]${report}\\007reported"; exec cat'`);
    await bash.waitFor(/^reported/, { fresh: true });
    await assertBusy(bash, /reports that it is working/);
    await bash.press("Ctrl+C");
    assert.deepEqual(await bash.settle(), WAITING);
  }
});

test("a report of work ends at the next prompt and at clearOsc", linuxOnly, async () => {
  await using bash = await spawnBash();
  const report = String.raw`printf '\e]7501;state=working\areported'`;
  await bash.submit(report);
  assert.deepEqual(await bash.settle(), WAITING);
  await bash.submit(`clear; ${report}; read x`);
  await bash.waitFor(/^reported$/);
  await assertBusy(bash, /reports that it is working/);
  bash.terminal.clearOsc();
  assert.deepEqual(await bash.settle(), WAITING);
});

test(
  "a report of work ends at the prompt of a shell with a version in its name",
  linuxOnly,
  async () => {
    using directory = createTempDirectory();
    symlinkSync(findProgram("bash"), `${directory.path}/bash-5.2`);
    await using bash = await spawnSettled([`${directory.path}/bash-5.2`, "--norc"], {
      env: { HISTFILE: "" },
    });
    await bash.submit(String.raw`printf '\e]9;4;1;50\a'`);
    assert.deepEqual(await bash.settle(), WAITING);
  },
);

test("a report of waiting counts only if made after the last input", linuxOnly, async () => {
  await using session = await spawnReporter(["state=blocked:kind=permission"], "cat");
  assert.deepEqual(await session.settle(), {
    ...WAITING,
    evidence: "status",
    asks: "permission",
  });
  await session.type("y");
  assert.deepEqual(await session.settle(), WAITING);
});

test("a report of waiting does not count if nothing reads", async () => {
  await using session = await spawnReporter(["state=blocked:kind=auth"], "sleep 500");
  await assertBusy(session, /^sleep \(pid \d+\) is asleep$/);
});

test(
  "a report of waiting counts once the next frame is drawn",
  requirePrograms(getCurrentRelease("node")),
  async () => {
    const script = String.raw`process.stdin.on("data", () => {
    process.stdout.write("\x1b]7501;state=idle\x07");
    setTimeout(console.log, 30, "drawn");
  })`;
    await using session = await spawnSettled([getCurrentRelease("node"), "-e", script]);
    await session.submit("go");
    assert.equal((await session.settle()).evidence, "status");
    assert.deepEqual(session.terminal.snapshot(), ["go", "drawn"]);
  },
);

test("a subtask that is done, or another that is cleared, does not end the work", async () => {
  for (
    const reports of [["state=working", "state=done:id=a"], [
      "state=working:id=builder",
      "state=clear:id=build",
    ]]
  ) {
    await using session = await spawnReporter(reports, "cat");
    await session.waitFor("ok");
    await assertBusy(session, /reports that it is working/);
  }
});

test("clearing a task clears its subtasks", async () => {
  await using session = await spawnReporter(
    ["state=working:id=build/a", "state=clear:id=build"],
    "cat",
  );
  assert.equal((await session.settle()).state, "waiting");
});

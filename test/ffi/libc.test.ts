import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { getReport } from "../pty/processes.ts";
import { getProjectPath, getScriptCommand, runtime } from "../support/runtime.ts";

const SCRIPT = "test/ffi/hosts/first_run.ts";
const EXPECTED_REPORT = {
  openedByImport: 0,
  openedByRun: true,
  state: "waiting",
  lines: ["hello", "hello"],
};

test("libc is opened by the first run, not by the import", async () => {
  assert.deepEqual(await getReport(getScriptCommand(SCRIPT)), EXPECTED_REPORT);
});

for (const system of [["win32", "x64"], ["freebsd", "x64"], ["linux", "riscv64"]]) {
  test(`on ${system.join(" ")} the import works, and a run says what is needed`, async () => {
    const { message } = await getReport(getScriptCommand(SCRIPT, ...system));
    assert.match(message, new RegExp(`on ${system.join(" ")}: it needs Linux or macOS.*WSL`));
  });
}

if (runtime === "node") {
  test("a Node without FFI says what to use", async () => {
    const { message } = await getReport([
      process.execPath,
      "--no-experimental-ffi",
      getProjectPath(SCRIPT),
    ]);
    assert.match(message, /without FFI.*Node 26.*Deno or Bun/);
  });
}

if (runtime === "deno") {
  const deno = (...flags) =>
    getReport([process.execPath, "run", "--no-prompt", ...flags, getProjectPath(SCRIPT)]);

  test("--allow-ffi --allow-env is enough", async () => {
    assert.deepEqual(await deno("--allow-ffi", "--allow-env"), EXPECTED_REPORT);
  });

  for (
    const [missing, ...flags] of [["ffi", "--allow-env"], ["env", "--allow-ffi"], [
      "ffi",
      "--allow-env",
      "--allow-ffi=/usr/lib",
    ], ["env", "--allow-ffi", "--allow-env=PATH"]]
  ) {
    test(`with [${flags}], a run names the ${missing} permission`, async () => {
      const { message } = await deno(...flags);
      assert.match(message, new RegExp(`${missing} permission.*--allow-ffi --allow-env`));
    });
  }
}

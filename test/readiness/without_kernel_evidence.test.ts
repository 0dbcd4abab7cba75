// On macOS these tests use the real system. On Linux they hide what macOS does not show.
import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { openShell, run } from "../../mod.ts";
import { simulateSystem } from "../support/other_systems.ts";
import { requirePrograms } from "../support/programs.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

const withPython = requirePrograms("python3");
const hideKernelEvidence = () => process.platform === "linux" ? simulateSystem("blind") : undefined;
const runPython = (script, options) =>
  run(["python3", "-c", script], { timeout: 60_000, ...options });

test("a command with no prompt is busy until it ends", withPython, async () => {
  using _system = hideKernelEvidence();
  using home = createTempDirectory();
  await using shell = await openShell({ shell: "bash", env: { HOME: home.path } });
  for (const suffix of ["", " | cat"]) {
    const line = `python3 -c 'import time; time.sleep(1.5); print("slept")'${suffix}`;
    const { state, output } = await shell.exec(line);
    assert.deepEqual([state, output], ["done", "slept"]);
  }
  assert.equal((await shell.exec(`python3 -c 'input("Name: ")'`)).state, "waiting");
});

test("onWaiting neither kills nor types into a command with no prompt", withPython, async () => {
  using _system = hideKernelEvidence();
  const runs = ["fail", "eof"].flatMap((onWaiting) =>
    ["", "Downloading", String.raw`Press Ctrl+C to stop\n`].map(async (text) => {
      const script = `import select, time; print("${text}", end="", flush=True); time.sleep(6)\n` +
        "exit(len(select.select([0], [], [], 0)[0]))";
      assert.equal((await runPython(script, { onWaiting })).exitCode, 0, `${onWaiting}: ${text}`);
    })
  );
  await Promise.all(runs);
});

test("onWaiting acts on a prompt", withPython, async () => {
  using _system = hideKernelEvidence();
  const script = `input("Overwrite? ")`;
  assert.equal((await runPython(script, { onWaiting: "fail" })).question, "Overwrite?");
  assert.match((await runPython(script, { onWaiting: "eof" })).stdout, /EOFError/);
});

test("supplied input reaches a reader with no prompt", withPython, async () => {
  using _system = hideKernelEvidence();
  const { stdout } = await runPython("print(input() + input())", { input: { bytes: "a\nb\n" } });
  assert.match(stdout, /ab\r\n$/);
});

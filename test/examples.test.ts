import assert from "node:assert/strict";
import { test } from "node:test";
import { run, transcript } from "../mod.ts";
import { requirePrograms } from "./support/programs.ts";
import { getProjectPath, getScriptCommand, getTestCommand, runtime } from "./support/runtime.ts";

test("the agent loop answers a question and a password", async () => {
  const { stdoutBytes, exitCode } = await run(
    getScriptCommand("examples/agent_loop.ts"),
  );
  const lines = transcript(stdoutBytes);
  assert.equal(exitCode, 0, lines.join("\n"));
  assert.match(
    lines.join("\n"),
    /notes.txt.*\?\ny\n[^]*Password:\n11 characters\n[^]*cleaned up/,
  );
  assert.equal(lines.filter((line) => line === "[exit 0]").length, 4);
});

test("the test of a TUI passes", requirePrograms("vim"), async () => {
  const command = getTestCommand("examples/tui.test.ts");
  // The package's own name would lead Node to its last build.
  if (runtime === "node") command.splice(1, 0, "--conditions=bun");
  const { stdoutBytes, exitCode } = await run(command, {
    cwd: getProjectPath(),
    env: { NODE_TEST_CONTEXT: undefined, LIVEPTY_TIMEOUT: "30000" },
  });
  assert.match(transcript(stdoutBytes).join("\n"), /\b1 pass|\bpass 1/);
  assert.equal(exitCode, 0);
});

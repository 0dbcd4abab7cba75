import assert from "node:assert/strict";
import { test } from "node:test";
import { execute, linuxOnly } from "../pty/processes.ts";
import { getProjectPath, getScriptCommand, runtime } from "../support/runtime.ts";

const CONTRACT = "test/node_pty/contract.cjs";

async function assertContract(command) {
  const { code, stdout, stderr } = await execute(command);
  assert.equal(code, 0, stdout + stderr);
  const results = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(results.filter(({ error }) => error), []);
  assert.equal(results.at(-1).name, "fork and createTerminal are aliases of spawn");
}

test("livepty satisfies the contract, through require", linuxOnly, async () => {
  await assertContract(getScriptCommand(CONTRACT, getProjectPath("src/node_pty/mod.ts")));
});

if (runtime === "node") {
  test("node-pty satisfies the contract", linuxOnly, async () => {
    await assertContract(getScriptCommand(CONTRACT, "node-pty"));
  });
}

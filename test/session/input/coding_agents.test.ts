import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../../mod.ts";
import { isolateCommand, requireAgent } from "../../support/coding_agents.ts";
import { getScriptCommand } from "../../support/runtime.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";

for (const name of ["codex", "pi"]) {
  test(
    `Enter submits in ${name}, and settle waits for a slow model`,
    requireAgent(name),
    async () => {
      using home = createTempDirectory();
      const script = getScriptCommand("test/session/programs/drive_agent.ts", name, home.path);
      const { exitCode, stdout } = await run(isolateCommand(script));
      assert.equal(exitCode, 0, stdout);
    },
  );
}

import assert from "node:assert/strict";
import { assertPrints, getOutcome, testShell } from "../../../support/shells.ts";

for (const shell of ["fish", "fish 4"]) {
  testShell(
    shell,
    "Ctrl+C ends a read, and a command whose marker was lost",
    "",
    async (session) => {
      for (const line of ["read x", "functions -e _livepty_prompt"]) {
        assert.equal((await session.exec(line)).state, "waiting");
        await session.press("Ctrl+C");
        assert.equal((await session.result()).state, "done");
      }
    },
  );

  const POSTEXEC = "function noise --on-event fish_postexec; echo noise; end";
  testShell(shell, "what a postexec handler prints is not output", POSTEXEC, async (session) => {
    await assertPrints(session, "echo a", "a");
    assert.ok(session.terminal.snapshot().includes("noise"));
  });

  const ABBREVIATIONS = "abbr -a k 'echo expanded'; abbr -a c++ 'echo plus'";
  testShell(shell, "abbreviations expand as if they were typed", ABBREVIATIONS, async (session) => {
    await assertPrints(session, "k x", "expanded x");
    await assertPrints(session, "k", "expanded");
    await assertPrints(
      session,
      "echo é😀 k 'k '; k (k y)\nc++ z",
      "é😀 k k \nexpanded expanded y\nplus z",
    );
  });

  testShell(shell, "a lone abbreviation expands too", "", async (session) => {
    await assertPrints(session, "echo none yet", "none yet");
    await session.exec("abbr -a k 'echo expanded'");
    await assertPrints(session, "k x", "expanded x");
  });

  testShell(shell, "a command that sets no status succeeds", "", async (session) => {
    for (const line of ["set x 1", "true &"]) {
      await session.exec("false");
      assert.deepEqual(getOutcome(await session.exec(line)).slice(0, 2), ["done", 0], line);
    }
  });
}

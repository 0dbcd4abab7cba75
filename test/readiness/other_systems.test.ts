import assert from "node:assert/strict";
import { test } from "node:test";
import { linuxOnly } from "../pty/processes.ts";
import { simulateSystem } from "../support/other_systems.ts";
import { getCurrentRelease } from "../support/programs.ts";
import { spawnBash, spawnSettled } from "../support/sessions.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertBusy, onLinux, submitAndSettle } from "./assertions.ts";

for (const system of ["blind", "gvisor", "childless", "noSockDiag"]) {
  test(
    `work is busy and prompts are waiting: ${system}`,
    onLinux(getCurrentRelease("node")),
    async () => {
      using _system = simulateSystem(system);
      await using bash = await spawnBash();
      assert.deepEqual(await submitAndSettle(bash, "sleep 0.4; echo done"), ["done", "$"]);
      await bash.submit("sh -c 'while :; do :; done; :'");
      await assertBusy(bash, /^sh .* is running$/);
      await bash.press("Ctrl+C");
      assert.equal((await bash.settle()).state, "waiting");
      for (const reader of ["read x", "head -n 1"]) {
        await submitAndSettle(bash, reader);
        assert.equal((await submitAndSettle(bash, "line")).at(-1), "$");
      }
      await submitAndSettle(bash, "sleep 500 &");
      await submitAndSettle(bash, `NODE_REPL_HISTORY= ${getCurrentRelease("node")}`);
      const line = "await new Promise((done) => setTimeout(done, 500, 42))";
      assert.deepEqual(await submitAndSettle(bash, line), ["42", ">"]);
    },
  );
}

test("under Yama, tmux's server and its panes are still inspected", onLinux("tmux"), async () => {
  using _system = simulateSystem("yama");
  using directory = createTempDirectory();
  const command = "tmux -S socket -f /dev/null new env PS1=$ dash ; set destroy-unattached on"
    .split(" ");
  await using tmux = await spawnSettled(command, { cwd: directory.path });
  assert.deepEqual(await submitAndSettle(tmux, "sleep 0.7; echo done"), ["done", "$"]);
  for (const reader of ["read x", "head -n 1"]) {
    await submitAndSettle(tmux, reader);
    assert.equal((await submitAndSettle(tmux, "line")).at(-1), "$");
  }
});

test(
  "under hidepid, a hidden program's prompt is waiting and its work busy",
  linuxOnly,
  async () => {
    using _system = simulateSystem("hidepid");
    using directory = createTempDirectory();
    await using bash = await spawnBash({ cwd: directory.path });
    await submitAndSettle(bash, "ln -s $BASH su");
    await bash.submit(`./su -c 'read -s -p Password: x; echo; sleep 0.5; echo done'`);
    assert.deepEqual(await bash.settle(), {
      state: "waiting",
      evidence: "kernel",
      asks: "password",
    });
    assert.deepEqual(await submitAndSettle(bash, "secret"), ["done", "$"]);
  },
);

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { run, spawn } from "../../../mod.ts";
import { requirePrograms } from "../../support/programs.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { getProcessState, LAUNCHERS, linuxOnly } from "../processes.ts";

const LINES = "echo start; echo LAST; exit 1";
const bash = (script) => ["bash", "-c", script];
const PYTHON = `import os, subprocess
tee = subprocess.Popen(["tee", "log"], stdin=subprocess.PIPE)
os.write(tee.stdin.fileno(), b"start\\nLAST\\n")
os._exit(1)`;

const NODE = `const { spawn } = require("node:child_process");
const tee = spawn("tee", ["log"], { stdio: ["pipe", 1, 2] });
tee.stdin.write("start\\nLAST\\n", () => process.exit(1));`;

const FILTERED = {
  "tee": bash(`exec > >(tee log) 2>&1; ${LINES}`),
  "a pipeline": bash(`exec > >(cat | sort -fr | tee log); ${LINES}`),
  "a filter that starts late": bash(`exec > >(sleep 0.2; tee log); ${LINES}`),
  "a slow loop": bash(`exec > >(while read l; do sleep 0.1; echo $l; done | tee log); ${LINES}`),
  "a named pipe": ["sh", "-c", `mkfifo p; tee log < p & exec > p; ${LINES}`],
  "a filter that a job keeps open": bash(`exec > >(tee log); sleep 600 & ${LINES}`),
  "a filter in another process group": bash(
    `timeout 600 bash -c 'exec > >(sleep 0.1; tee log); ${LINES}'; exit $?`,
  ),
  "a filter in another session": [
    "setsid",
    "--wait",
    ...bash(`exec > >(sleep 0.1; tee log); ${LINES}`),
  ],
  "zsh's tee": ["zsh", "-c", `exec > >(tee log); ${LINES}`],
  "Python's tee": ["python3", "-c", PYTHON],
  "Node's tee": ["node", "-e", NODE],
};

for (const launcher of LAUNCHERS) {
  describe(launcher, linuxOnly, () => {
    for (const [name, command] of Object.entries(FILTERED)) {
      test(`the last lines pass through ${name}`, requirePrograms(command[0]), async () => {
        await Promise.all(Array.from({ length: name === "tee" ? 10 : 2 }, async () => {
          using dir = createTempDirectory();
          const { stdout, exitCode } = await run(command, { launcher, cwd: dir.path });
          const log = readFileSync(`${dir.path}/log`, "utf8");
          // Deno stands in for a missing node, and first erases the line.
          const text = stripVTControlCharacters(stdout);
          assert.deepEqual([text, log, exitCode], ["start\r\nLAST\r\n", "start\nLAST\n", 1]);
        }));
      });
    }
  });
}

describe("the end of a child", linuxOnly, () => {
  test("a session waits for its filter too", async () => {
    await using session = await spawn(bash(`exec > >(sleep 0.1; cat); ${LINES}`));
    assert.deepEqual(await session.exited, { exitCode: 1, signal: null });
    assert.deepEqual(session.terminal.snapshot(), ["start", "LAST"]);
  });

  test("a filter that has closed the terminal is waited for", async () => {
    using dir = createTempDirectory();
    await run(bash(`exec > >(exec &> log; sleep 0.1; cat); ${LINES}`), { cwd: dir.path });
    assert.equal(readFileSync(`${dir.path}/log`, "utf8"), "start\nLAST\n");
  });

  const asRoot = process.getuid() === 0 ? requirePrograms("su") : { skip: "needs root" };
  test("a filter under su is waited for", asRoot, async () => {
    const script = `exec > >(sleep 0.1; cat); ${LINES}`;
    const command = ["su", "-s", "/bin/bash", "nobody", "-c", script];
    const { stdout, heldOpen } = await run(command, { cwd: "/" });
    assert.deepEqual([stdout, heldOpen], ["start\r\nLAST\r\n", undefined]);
  });

  test("a slow observer costs a filter none of its output", async () => {
    const observer = { onStdoutBytes: () => sleep(20) };
    const { stdout } = await run(bash("exec > >(cat); sleep 600 & seq 30000"), { observer });
    assert.equal(stdout.split("\r\n").length, 30_001);
  });

  for (const job of ["sleep 600", "echo | sleep 600", "sleep 600 | cat", "yes | cat > /dev/null"]) {
    test(`"${job} &" is reported, and then gets the hangup`, async () => {
      await using session = await spawn(bash(`${job} & echo $!`));
      assert.deepEqual(await session.exited, { exitCode: 0, signal: null, heldOpen: true });
      await waitUntil(() => !getProcessState(Number(session.terminal.snapshot()[0])));
    });
  }

  test("a job that is stopped gets the hangup too", async () => {
    const stopped = "until ps -o stat= -p $! | grep -q T; do :; done";
    const { stdout } = await run(bash(`sh -c 'kill -STOP $$; sleep 600' & ${stopped}; echo $!`));
    await waitUntil(() => !getProcessState(Number(stdout)));
  });

  test("a job in another session is reported", async () => {
    const job = "sh -c 'kill -USR1 $PPID; exec sleep 600'";
    const script = `trap 'echo $!; exit' USR1; setsid ${job} & wait`;
    const { stdout, heldOpen } = await run(bash(script));
    process.kill(Number(stdout), "SIGKILL");
    assert.equal(heldOpen, true);
  });

  test("the forked child of another launch is not reported", async () => {
    for (let round = 0; round < 10; round++) {
      await using session = await spawn(["cat"]);
      const other = run(["true"], { launcher: "forkpty" });
      session.kill("SIGKILL");
      assert.deepEqual(await session.exited, { exitCode: null, signal: "SIGKILL" });
      await other;
    }
  });

  test("a job that has closed the terminal is not reported", async () => {
    const job = "sh -c 'exec <&- >&- 2>&-; kill -USR1 $PPID; exec sleep 600'";
    const script = `trap '' HUP; trap 'echo $!; exit' USR1; ${job} & wait`;
    const { stdout, heldOpen } = await run(bash(script));
    process.kill(Number(stdout), "SIGKILL");
    assert.equal(heldOpen, undefined);
  });

  test("close ends a filter that is being waited for", async () => {
    const session = await spawn(bash("exec > >(echo $BASHPID; exec sleep 600); exit 3"));
    const { text } = await session.waitFor(/\d+/);
    await waitUntil(() => !getProcessState(session.pid));
    await session.close();
    assert.equal((await session.exited).exitCode, 3);
    assert.equal(getProcessState(Number(text)), undefined);
  });
});

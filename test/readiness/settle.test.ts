import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../mod.ts";
import { linuxOnly } from "../pty/processes.ts";
import { requirePrograms } from "../support/programs.ts";
import { getFixturePath, getSettledScreen, spawnBash, spawnSettled } from "../support/sessions.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { assertBusy, onLinux, WAITING } from "./assertions.ts";

test("silent work is busy until it ends", linuxOnly, async () => {
  await using bash = await spawnBash();
  await bash.submit("sleep 1; echo done");
  assert.deepEqual(await bash.settle(), WAITING);
  assert.deepEqual(bash.terminal.snapshot().slice(1), ["done", "$"]);
});

test("a job that does not read the terminal is busy", linuxOnly, async () => {
  await using bash = await spawnBash();
  const reasons = {
    "sleep 500 | cat": /^sleep \(pid \d+\) is asleep$/,
    "while :; do :; done": /^bash .* is running$/,
    "yes": /^yes .* is (running|writing)$/,
  };
  for (const [line, reason] of Object.entries(reasons)) {
    await bash.submit(line);
    await assertBusy(bash, reason);
    await bash.press("Ctrl+C");
    assert.deepEqual(await bash.settle(), WAITING);
  }
});

test("a sleep is still busy after it was stopped and continued", linuxOnly, async () => {
  await using bash = await spawnBash();
  await bash.submit("sh -c 'echo asleep; exec sleep 500'");
  await bash.waitFor(/^asleep/);
  await bash.press("Ctrl+Z");
  assert.deepEqual(await bash.settle(), WAITING);
  await bash.submit("fg");
  await assertBusy(bash, /is asleep/);
});

test("a background job does not keep the prompt busy", linuxOnly, async () => {
  await using bash = await spawnBash();
  await bash.submit("sleep 500 &");
  assert.deepEqual(await bash.settle(), WAITING);
});

test(
  "a read is waiting, and a read without echo asks for a password",
  onLinux("python3"),
  async () => {
    await using bash = await spawnBash();
    const password = { ...WAITING, asks: "password" };
    const cases = [
      ["read x", WAITING],
      ["echo | head -n 1 /dev/tty", WAITING],
      ["read -t 60 x", WAITING],
      ["read -s x", password],
      ["python3 -c 'import getpass; getpass.getpass()'", password],
    ];
    for (const [line, expected] of cases) {
      await bash.submit(line);
      assert.deepEqual(await bash.settle(), expected, line);
      await bash.submit("answer");
      assert.deepEqual(await bash.settle(), WAITING);
    }
  },
);

for (const workKind of ["spinner", "timer", "child"]) {
  test(
    `a program that reads keys during a ${workKind} settles after it`,
    onLinux("node"),
    async () => {
      await using session = await spawnSettled(["node", getFixturePath("late_answer.mjs")]);
      await session.submit(workKind);
      assert.deepEqual(await getSettledScreen(session), [workKind, "answered"]);
    },
  );
}

test(
  "a program behind a slow relay settles after its reply",
  requirePrograms("python3"),
  async () => {
    const command = [
      "python3",
      getFixturePath("relay.py"),
      "0.1",
      "env",
      "PS1=$ ",
      "bash",
      "--norc",
    ];
    await using session = await spawn(command, { env: { HISTFILE: "" } });
    await session.waitFor("$ ");
    await session.submit("echo $((6 * 7))");
    assert.notEqual((await session.settle()).evidence, "quiet");
    assert.deepEqual(session.terminal.snapshot().slice(1), ["42", "$"]);
  },
);

test("work in a detached server is busy until it ends", onLinux("python3"), async () => {
  await using session = await spawnSettled(["python3", getFixturePath("front_end.py"), "both"]);
  for (const work of ["sleep 0.7", "timeout 0.7 sh -c 'while :; do :; done'", "true"]) {
    await session.submit(`${work}; echo done`);
    assert.equal((await getSettledScreen(session)).at(-1), "done", work);
  }
  await session.submit("exec >&2; sleep 0.3; echo ended");
  assert.equal((await getSettledScreen(session)).at(-1), "ended");
});

test("a detached background job does not keep its parent busy", onLinux("python3"), async () => {
  for (const [output, evidence] of [["shown", "kernel"], ["piped", "quiet"]]) {
    await using session = await spawnSettled(["python3", getFixturePath("front_end.py"), output]);
    await session.submit("while kill -0 $PPID; do sleep 1; done");
    assert.equal((await session.settle()).evidence, evidence, output);
  }
});

test("silent work inside tmux is busy until it ends", onLinux("tmux"), async () => {
  using directory = createTempDirectory();
  const command = "tmux -S socket -f /dev/null new sh ; set destroy-unattached on".split(" ");
  await using tmux = await spawnSettled(command, { cwd: directory.path });
  await tmux.submit("sleep 0.7; echo $((6 * 7))");
  assert.ok((await getSettledScreen(tmux)).includes("42"));
});

test(
  "a REPL that sleeps inside tmux is busy until it ends",
  onLinux("tmux", "python3"),
  async () => {
    using directory = createTempDirectory();
    const command = "tmux -S socket -f /dev/null new python3 ; set destroy-unattached on".split(
      " ",
    );
    await using tmux = await spawnSettled(command, { cwd: directory.path });
    await tmux.submit("import time; time.sleep(0.7); 6 * 7");
    assert.ok((await getSettledScreen(tmux)).includes("42"));
  },
);

test("an Escape settles after the program's escape timeout", onLinux("vim"), async () => {
  await using vim = await spawnSettled([
    "vim",
    "--clean",
    "-n",
    "+set ttimeoutlen=400",
    "+startinsert",
  ]);
  assert.match(vim.terminal.snapshot().at(-1), /INSERT/);
  await vim.press("Escape");
  assert.doesNotMatch((await getSettledScreen(vim)).at(-1), /INSERT/);
});

test("an exit is reported after the last output", async () => {
  await using session = await spawn(["seq", "50000"]);
  assert.deepEqual(await session.settle(), { state: "exited", evidence: "exit" });
  assert.equal(session.terminal.snapshot().at(-1), "50000");
});

test("a wait can be aborted, and invalid options are rejected", async () => {
  await using session = await spawn(["sleep", "500"]);
  await assert.rejects(session.settle({ signal: AbortSignal.timeout(10) }), {
    name: "TimeoutError",
  });
  await assert.rejects(session.settle({ quiet: -1 }), /^RangeError: quiet/);
});

test("a script that reads is busy while its child may draw", linuxOnly, async () => {
  await using bash = await spawnBash();
  await bash.submit("sh -c '(sleep 0.4; echo late) | cat & read x'");
  assert.equal((await getSettledScreen(bash)).at(-1), "late");
  await bash.press("Enter");
  await bash.submit("sh -c 'while :; do sleep 0.05; done >/dev/null 2>&1 & read x'");
  assert.deepEqual(await bash.settle(), WAITING);
});

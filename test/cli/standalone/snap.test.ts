import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { requirePrograms } from "../../support/programs.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox, isRunning } from "../sandbox.ts";

test(
  "snap prints the screens of top, vim and less",
  requirePrograms("top", "vim", "less"),
  async () => {
    await using box = createSandbox();
    const lines = Array.from({ length: 50 }, (_, index) => `line ${index + 1}\n`);
    writeFileSync(`${box.path}/a.txt`, lines.join(""));
    const [top, vim, less] = await Promise.all([
      box.livepty(["snap", "--", "top"]),
      box.livepty(["snap", "--size", "4x40", "--", "vim", "--clean", "-n", "a.txt"]),
      box.livepty(["snap", "--size", "4x40", "--press", "Space", "less", "a.txt"], {
        env: { LESS: "" },
      }),
    ]);
    assert.match(top.stdout, /PID +(USER|COMMAND)/);
    assert.match(vim.stdout, /^line 1\nline 2\nline 3\n.* 50L/);
    assert.deepEqual(less, { code: 0, stdout: "line 4\nline 5\nline 6\n:\n", stderr: "" });
  },
);

test("actions are repeated, in the order given, and settle in between", async () => {
  await using box = createSandbox();
  const script = 'read a; sleep 0.3; echo "1:$a"; read b; echo "2:$b $NAME"; read c';
  const { stdout } = await box.livepty([
    ...["snap", "--json", "--env", "NAME=x=y", "--record", "a.cast"],
    ...["--type", "on", "--submit", "e", "--type", "twx", "--press", "Backspace o Enter"],
    ...["--", "sh", "-c", script],
  ]);
  const { lines, state } = JSON.parse(stdout);
  assert.deepEqual(lines, ["one", "1:one", "two", "2:two x=y"]);
  assert.equal(state, "waiting");
  assert.equal((await box.livepty(["render", "a.cast"])).stdout, `${lines.join("\n")}\n`);
});

test("--wait needs no prompt, and is not ended by the echo of --submit", async () => {
  await using box = createSandbox();
  const script = 'echo up; read a; sleep 0.6; echo "got $a"; sleep 100';
  const actions = ["--wait", "up", "--submit", "it", "--wait", "it"];
  const result = await box.livepty(["snap", ...actions, "--", "sh", "-c", script]);
  assert.deepEqual(result, { code: 0, stdout: "up\nit\ngot it\n", stderr: "" });
});

test("a wait that fails still prints the screen", async () => {
  await using box = createSandbox();
  const [ended, busy] = await Promise.all([
    box.livepty(["snap", "--wait", "never", "--", "echo", "hello"]),
    box.livepty(["snap", "--timeout", "50ms", "--", "sleep", "100"]),
  ]);
  assert.deepEqual([ended.code, ended.stdout], [1, "hello\n"]);
  assert.match(ended.stderr, /never/);
  assert.equal(busy.code, 124);
});

test("a signal ends snap and its program", async () => {
  await using box = createSandbox();
  using snap = box.start([
    "snap",
    "--",
    "sh",
    "-c",
    "trap '' HUP; echo $$ >p; mv p pid; sleep 100",
  ]);
  await waitUntil(() => existsSync(`${box.path}/pid`));
  snap.signal("SIGINT");
  assert.equal((await snap.ended).code, 130);
  assert.equal(await isRunning(readFileSync(`${box.path}/pid`, "utf8").trim()), false);
});

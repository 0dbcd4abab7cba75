import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { linuxOnly } from "../../pty/processes.ts";
import { requirePrograms } from "../../support/programs.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox, FROM_SOURCE } from "../sandbox.ts";

test("run provides a terminal, keeps colours in a pipe and exits with the child's code", async () => {
  await using box = createSandbox();
  const script = String.raw`test -t 1 && printf '\033[31m%s\033[0m\n' "$(stty size)"; exit 7`;
  assert.deepEqual(await box.livepty(["run", "--size", "30x100", "sh", "-c", script]), {
    code: 7,
    stdout: "\x1b[31m30 100\x1b[0m\r\n",
    stderr: "",
  });
  assert.equal((await box.livepty(["run", "--", "sh", "-c", "kill -9 $$"])).code, 137);
});

test("a real-time signal exits with 128 plus its number", linuxOnly, async () => {
  await using box = createSandbox();
  assert.equal((await box.livepty(["run", "--", "bash", "-c", "kill -36 $$"])).code, 164);
});

test("a script's filter is waited for, and a background job is reported", async () => {
  await using box = createSandbox();
  const script = "exec > >(tee log) 2>&1; echo start; echo LAST; exit 1";
  assert.deepEqual(await box.livepty(["run", "--", "bash", "-c", script]), {
    code: 1,
    stdout: "start\r\nLAST\r\n",
    stderr: "",
  });
  assert.equal(readFileSync(`${box.path}/log`, "utf8"), "start\nLAST\n");
  const left = await box.livepty(["run", "--", "sh", "-c", "trap '' HUP; sleep 1000 & echo $!"]);
  process.kill(parseInt(left.stdout));
  assert.match(left.stderr, /background process/);
});

test("under nohup a hangup is ignored", async () => {
  await using box = createSandbox();
  const script = "touch began; until [ -e go ]; do sleep 0.02; done; echo done";
  // On a terminal, nohup also makes stdin unreadable.
  await using shell = await box.onTerminal(`
    nohup "\${LIVEPTY[@]}" run -- sh -c '${script}' >out 2>&1 &
    until [ -e began ]; do sleep 0.02; done; kill -HUP $!; touch go; wait $!; echo "=$?"; cat out`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot().filter((line) => !/^nohup/.test(line)), [
    "=0",
    "done",
  ]);
});

test("an argument that is not UTF-8 is passed on, or rejected", linuxOnly, async () => {
  await using box = createSandbox();
  await using shell = await box.onTerminal(String.raw`
    a=$'caf\xe9'; show='printf %s "$0$B" | od -An -tx1'
    livepty run --env "B=$a" -- sh -c "$show" "$a" </dev/null
    livepty start a --wait 63 -- sh -c "$show" "$a" >/dev/null; livepty screen a
    livepty send a --type "$a" 2>&1 | grep -o 'not UTF-8'`);
  await shell.exited;
  assert.deepEqual(shell.terminal.snapshot().map((line) => line.trim()), [
    "63 61 66 e9 63 61 66 e9",
    "63 61 66 e9",
    "not UTF-8",
  ]);
});

test("--stdin gives the program our stdin as it is, or none", async () => {
  await using box = createSandbox();
  const count = async (source) =>
    (await box.livepty(["run", "--stdin", source, "wc", "-c"], { input: "a\r\n\x03" })).stdout;
  assert.deepEqual([(await count("inherit")).trim(), (await count("null")).trim()], ["4", "0"]);
});

test("--on-waiting fail ends a program at a prompt that the input does not answer", async () => {
  await using box = createSandbox();
  const args = [
    "run",
    "--on-waiting",
    "fail",
    "sh",
    "-c",
    "read a; printf 'Sure, %s? ' $a; read b",
  ];
  const ended = await box.livepty(args, { input: "ann\n" });
  using open = box.start(args);
  open.child.stdin.write("ann\n");
  for (const { code, stderr } of [ended, await open.ended]) {
    assert.equal(code, 123);
    assert.match(stderr, /for input: Sure, ann\?\n$/);
  }
});

test("--prefix prints finished lines, and --kill-signal is what a timeout sends", async () => {
  await using box = createSandbox();
  const script = String.raw`printf '1%%\r99%%\n\033[31mred\033[0m\nlast'`;
  const { stdout } = await box.livepty(["run", "--prefix", "a| ", "sh", "-c", script]);
  assert.equal(stdout, "a| 99%\na| \x1b[0;31mred\x1b[0m\na| last\n");
  const args = ["--timeout", "1s", "--kill-signal", "INT", "sh", "-c"];
  const ended = await box.livepty(["run", ...args, "trap 'echo INT; exit' INT; sleep 100"]);
  assert.deepEqual([ended.code, ended.stdout], [124, "INT\r\n"]);
});

test("a launch that fails leaves an older recording, and one that works replaces it", async () => {
  await using box = createSandbox();
  const old = "an older recording\n".repeat(100);
  for (const command of [["run"], ["snap"], ["start", "a"]]) {
    writeFileSync(`${box.path}/a.cast`, old);
    const record = (...words) => box.livepty([...command, "--record", "a.cast", "--", ...words]);
    assert.equal((await record("no-such-program")).code, 127);
    assert.equal(readFileSync(`${box.path}/a.cast`, "utf8"), old);
    await record("echo", "new");
    assert.equal((await box.livepty(["render", "a.cast"])).stdout, "new\n");
  }
});

test("a stalled reader applies backpressure to the child, and loses nothing", async () => {
  await using box = createSandbox();
  using run = box.start(["run", "--", "sh", "-c", "touch began; seq 400000; touch ended"]);
  run.child.stdout.pause();
  await waitUntil(() => existsSync(`${box.path}/began`));
  await box.livepty(["run", "--", "seq", "400000"]);
  assert.equal(existsSync(`${box.path}/ended`), false);
  run.child.stdout.resume();
  const expected = Array.from({ length: 400_000 }, (_, index) => `${index + 1}\r\n`).join("");
  assert.ok((await run.ended).stdout === expected);
});

test("a non-blocking stdout gets every byte once", requirePrograms("python3"), async () => {
  const unblock = "import os, sys; os.set_blocking(1, False); os.execv(sys.argv[1], sys.argv[1:])";
  await using box = createSandbox({ program: ["python3", "-c", unblock, ...FROM_SOURCE] });
  await using shell = await box.onTerminal(`
    count() { { sleep 0.5; head -c 2000000; } | tr -d '\\r' | cksum; }
    seq 99999 | tee log | cksum; livepty run -- seq 99999 | count; livepty render log | count`);
  await shell.exited;
  const [expected, ...sums] = shell.terminal.snapshot();
  assert.deepEqual(sums, [expected, expected]);
});

test("a timeout ends the child, also behind a stalled reader", async () => {
  await using box = createSandbox();
  const script = "trap 'touch ended; exit' TERM; yes & wait";
  using run = box.start(["run", "--timeout", "1s", "--", "sh", "-c", script]);
  run.child.stdout.pause();
  await waitUntil(() => existsSync(`${box.path}/ended`));
  run.child.stdout.resume();
  const { code, stderr } = await run.ended;
  assert.deepEqual([code, stderr], [
    124,
    "livepty: the program was killed after a timeout of 1000 ms.\n",
  ]);
});

test("signals are passed on", async () => {
  await using box = createSandbox();
  await Promise.all(["INT", "TERM", "HUP"].map(async (name) => {
    const script = `trap 'echo got ${name}; exit 3' ${name}; echo up; while :; do sleep 1; done`;
    using run = box.start(["run", "--", "sh", "-c", script]);
    await waitUntil(() => run.output.stdout.includes("up"));
    run.signal(`SIG${name}`);
    const { code, stdout } = await run.ended;
    assert.deepEqual([code, stdout.includes(`got ${name}`)], [3, true]);
  }));
});

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { os } from "../../../ffi/os.ts";
import { run, spawn } from "../../../mod.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createCollector, getProcessState, linuxOnly } from "../processes.ts";

const TEXT = Array.from({ length: 10_000 }, (_, index) => `${index + 100_000},`).join("");

function createCatCommand(text = TEXT) {
  const dir = createTempDirectory();
  writeFileSync(`${dir.path}/text`, text);
  return { ...dir, command: ["cat", `${dir.path}/text`] };
}

test("70 KB printed just before exit arrives whole, alone and 50 at a time", async () => {
  using cat = createCatCommand();
  const check = async () => assert.ok((await run(cat.command)).stdout === TEXT);
  for (let round = 0; round < 100; round++) await check();
  for (let round = 0; round < 4; round++) {
    await Promise.all(Array.from({ length: 50 }, check));
  }
});

test("a slow observer gets every byte, one chunk at a time", async () => {
  using cat = createCatCommand();
  let [seen, busy] = ["", false];
  async function onStdoutBytes(chunk) {
    assert.equal(busy, false);
    busy = true;
    // Only the first few are slow, since how many chunks there are is up to the kernel.
    await setTimeout(seen.length < 8192 || seen.length > 60_000 ? 200 : 1);
    seen += Buffer.from(chunk);
    busy = false;
  }
  const { stdout } = await run(cat.command, { observer: { onStdoutBytes } });
  assert.ok(seen === TEXT && stdout === TEXT);
});

test("a session's last output is on the screen when exited resolves", async () => {
  using cat = createCatCommand(`${TEXT}\nthe end`);
  await Promise.all(Array.from({ length: 20 }, async () => {
    await using session = await spawn(cat.command);
    await session.exited;
    assert.equal(session.terminal.snapshot().at(-1), "the end");
  }));
});

test("every byte value passes through", async () => {
  const bytes = Uint8Array.from({ length: 256 * 300 }, (_, index) => index % 256);
  using cat = createCatCommand(bytes);
  const result = await run(["sh", "-c", 'stty -opost; exec "$@"', "sh", ...cat.command]);
  assert.deepEqual(result.stdoutBytes, bytes);
});

test("a grandchild that holds the terminal does not hang run", async () => {
  const { stdout, success } = await run(["sh", "-c", "trap '' HUP; sleep 600 & echo $!"]);
  assert.ok(success && getProcessState(Number(stdout)));
  process.kill(Number(stdout), "SIGKILL");
});

test("a grandchild that floods the terminal does not hang run", async () => {
  const observer = createCollector();
  const script = "trap '' HUP; yes & sleep 0.02; echo \"<$!>\"";
  assert.ok((await run(["sh", "-c", script], { observer })).success);
  const pid = Number(observer.text.match(/<(\d+)>/)[1]);
  await waitUntil(() => !getProcessState(pid));
});

test("a flood starves neither timers nor another terminal", async () => {
  const flood = new AbortController();
  const options = { signal: flood.signal, output: { captureStdout: false } };
  const floods = [run(["yes"], options), run(["yes"], options)];
  for (let round = 0; round < 5; round++) await setTimeout(1);
  assert.equal((await run(["echo", "served"])).stdout, "served\r\n");
  flood.abort();
  for (const { cancelled } of await Promise.all(floods)) assert.ok(cancelled);
});

// Each repetition fills a million cells, so the kernel holds far more than can be drawn.
test("closing skips the emulation of a slow backlog, but loses none of its bytes", async () => {
  const text = `${"x\x1b[999999b".repeat(800)}the end`;
  using cat = createCatCommand(text);
  const observer = createCollector();
  const size = { rows: 1000, cols: 1000 };
  const session = await spawn(cat.command, { size, observer, gracePeriod: 0 });
  await waitUntil(() => !getProcessState(session.pid));
  await session.close();
  assert.ok(observer.text === text);
  assert.ok(!session.terminal.snapshot().join("").includes("the end"));
});

for (const method of ["onStdoutBytes", "onStdoutLine", "onLine"]) {
  test(`a rejection of ${method} rejects the run, also after the child's exit`, async () => {
    const observer = { [method]: () => setTimeout(50).then(() => assert.fail("rejected")) };
    for (const script of ["echo a; exec sleep 600", "echo a; echo b", "printf a"]) {
      await assert.rejects(run(["sh", "-c", script], { observer }), { message: "rejected" });
    }
  });
}

test("a rejection of onResize terminates the session", async () => {
  const observer = { onResize: () => Promise.reject(new Error("rejected")) };
  await using session = await spawn(["cat"], { observer });
  session.resize({ rows: 5, cols: 9 });
  await assert.rejects(session.exited, { message: "rejected" });
});

test("an asynchronous onStdoutLine can await the session", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const onStdoutLine = async () => resolve(await session.exited);
  await using session = await spawn(["sh", "-c", "read x; echo a"], { observer: { onStdoutLine } });
  await session.write("\n");
  assert.equal((await promise).exitCode, 0);
});

test("the timeout of a run also applies to an onStdoutLine that never settles", async () => {
  const observer = { onStdoutLine: () => new Promise(() => {}) };
  const { stdout } = await run(["sh", "-c", "echo a"], { observer, timeout: 1000, gracePeriod: 0 });
  assert.equal(stdout, "a\r\n");
});

// The child prints what the macOS kernel would echo.
test("the echo of a typed EOF is removed on a system that has one", linuxOnly, async () => {
  os.eofEcho = "^D\b\b";
  try {
    const script = "cat; printf 'a^D\\b\\bb^D\\b\\b'";
    const { stdout } = await run(["sh", "-c", script], { input: { bytes: "\x04" } });
    assert.equal(stdout, "ab^D\b\b");
  } finally {
    os.eofEcho = "";
  }
});

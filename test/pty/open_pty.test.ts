import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openPty, SpawnError } from "../../src/pty/mod.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";
import { createCollector, execute, getProcessState } from "./processes.ts";

/** A terminal, with what it has printed as `output`. */
async function open(script, options = {}) {
  const output = createCollector();
  const onData = (bytes) => output.onStdoutBytes(bytes);
  const pty = await openPty(script && ["sh", "-c", script], { onData, ...options });
  return Object.assign(pty, { output });
}

test("it reports the child's id, the device and the exit", async () => {
  await using pty = await open("echo $$; tty; exit 3");
  assert.deepEqual(await pty.exited, { exitCode: 3, signal: null });
  assert.equal(pty.output.text, `${pty.pid}\r\n${pty.path}\r\n`);
});

test("a query is passed on, and only the caller answers it", async () => {
  await using pty = await open("stty -echo; printf '\\033[c'; read x; echo \"<$x>\"");
  await pty.output.match(/\[c/);
  await pty.write("mine\r");
  await pty.exited;
  assert.equal(pty.output.text, "\x1b[c<mine>\r\n");
});

test("write passes on every byte, and a line that the kernel will truncate", async () => {
  using dir = createTempDirectory();
  const bytes = Uint8Array.from({ length: 300_000 }, (_, index) => index % 256);
  const script = `read x; stty raw -echo -iexten; echo ready; head -c ${bytes.length} > typed`;
  await using pty = await open(script, { cwd: dir.path });
  pty.setModes({ echo: false });
  assert.equal(await pty.write(`${"x".repeat(5000)}\x15\r`), true);
  await pty.output.match(/ready/);
  assert.equal(await pty.write(bytes), true);
  await pty.exited;
  assert.ok(readFileSync(`${dir.path}/typed`).equals(bytes));
});

test("the size has pixels, and follows both resize and the program", async () => {
  const size = { rows: 30, cols: 100, pixelWidth: 800, pixelHeight: 600 };
  const script = "trap 'stty size; exit' WINCH; echo ready; while :; do sleep 0.01; done";
  await using pty = await open(script, { size });
  assert.deepEqual(pty.size, size);
  await pty.output.match(/ready/);
  assert.throws(() => pty.resize({ ...size, pixelwidth: 1 }), /Did you mean "pixelWidth"/);
  pty.resize({ rows: 10, cols: 20, pixelWidth: 160 });
  assert.deepEqual(pty.size, { rows: 10, cols: 20, pixelWidth: 160, pixelHeight: 0 });
  await pty.output.match(/10 20/);
  await using other = await open("stty rows 5; cat");
  await waitUntil(() => other.size.rows === 5);
});

test("the modes follow the program, and can be set", async () => {
  await using pty = await open("read x; stty -echo; echo ready; cat");
  assert.deepEqual(pty.modes, { echo: true, canonical: true });
  pty.write("\r");
  await pty.output.match(/ready/);
  assert.deepEqual(pty.modes, { echo: false, canonical: true });
  pty.setModes({ canonical: false });
  pty.write("no end of line");
  await pty.output.match(/no end of line/);
});

test("foreground names the job that a shell runs, also once its leader has gone", async () => {
  await using pty = await open("exec bash --norc", { env: { HISTFILE: "" } });
  await waitUntil(() => pty.foreground()?.name === "bash");
  assert.equal(pty.foreground().pid, pty.pid);
  pty.write("true | sleep 600\r");
  await waitUntil(() => pty.foreground()?.name === "sleep");
  pty.write("\x03");
  await waitUntil(() => pty.foreground()?.name === "bash");
});

test("pause suspends a flood, and resume loses none of it", async () => {
  await using pty = await open("seq 100000");
  pty.pause();
  await execute(["sleep", "0.05"]);
  assert.deepEqual([pty.output.text, !!getProcessState(pty.pid)], ["", true]);
  pty.resume();
  await pty.exited;
  assert.equal(pty.output.text.split("\r\n").length, 100_001);
});

test("output that is paused at the exit is kept for resume or close", async () => {
  for (const release of ["resume", "close"]) {
    await using pty = await open("echo last");
    pty.pause();
    await waitUntil(() => !pty.modes);
    assert.equal(pty.output.text, "");
    pty[release]();
    await pty.exited;
    assert.equal(pty.output.text, "last\r\n");
  }
});

test("a terminal with no child serves programs that open its path", async () => {
  await using pty = await open(null, { size: { rows: 7, cols: 9 } });
  assert.deepEqual([pty.pid, pty.foreground()], [undefined, undefined]);
  pty.write("typed\r");
  const script = 'exec <>"$0" >&0; read x; stty size; echo "<$x>"';
  assert.equal((await execute(["sh", "-c", script, pty.path])).code, 0);
  await pty.output.match(/typed\r\n7 9\r\n<typed>/);
  await pty.close();
  assert.deepEqual(await pty.exited, { exitCode: null, signal: null });
});

test("kill, close and an abort end the child, and all is harmless afterwards", async () => {
  const stop = new AbortController();
  const endings = [
    ["SIGTERM", (pty) => pty.kill()],
    ["SIGINT", (pty) => pty.kill("INT")],
    ["SIGHUP", (pty) => pty.close()],
    ["SIGHUP", () => stop.abort()],
  ];
  for (const [signal, end] of endings) {
    await using pty = await openPty(["cat"], { signal: stop.signal });
    end(pty);
    assert.equal((await pty.exited).signal, signal);
    pty.resize({ rows: 1, cols: 1 });
    pty.kill();
    const later = [await pty.write("x"), pty.size, pty.modes, pty.foreground()];
    assert.deepEqual(later, [false, undefined, undefined, undefined]);
  }
});

test("an error of onData closes the terminal, and is what exited rejects with", async () => {
  for (const command of [["cat"], null]) {
    const onData = (bytes) => assert.fail(Buffer.from(bytes).toString());
    await using pty = await openPty(command, { onData });
    pty.write("x");
    await assert.rejects(pty.exited, { message: "x" });
  }
});

test("invalid arguments are rejected, with hints for node-pty's options", async () => {
  const cases = [
    [{ cols: 120 }, /"cols".*"size": \{ rows, cols \}/],
    [{ uid: 65534 }, /"uid".*another user.*setpriv/],
    [{ name: "xterm" }, /TERM/],
    [{ ondata() {} }, /Did you mean "onData"/],
    [{ observer: {} }, /onData/],
    [{ onData: "log" }, /onData must be a function/],
    [{ size: { rows: 1, cols: 1, pixelWidth: 70_000 } }, /pixelWidth/],
  ];
  for (const [options, message] of cases) {
    await assert.rejects(openPty(["true"], options), { code: "invalid", message });
  }
  await assert.rejects(openPty("bash"), /an array/);
  await assert.rejects(openPty(["livepty-no-such-program"]), SpawnError);
  await using pty = await openPty(null);
  assert.throws(() => pty.write(7), TypeError);
  assert.throws(() => pty.kill("SIGNONE"), TypeError);
  assert.throws(() => pty.setModes({ raw: true }), TypeError);
});

test("the caller has the terminal before its first output, beside another that is busy", async () => {
  await using other = await open("cat");
  for (let round = 0; round < 50; round++) {
    let pty = undefined;
    const seen = [];
    const opening = openPty(["echo"], { onData: () => seen.push(pty !== undefined) });
    for (const _ of Array(5)) await Promise.resolve(void other.write("x"));
    pty = await opening;
    await pty.exited;
    assert.deepEqual([...new Set(seen)], [true]);
  }
});

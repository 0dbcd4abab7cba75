import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { run, spawn } from "../../../mod.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { createCollector, getReport, getScenarioCommand, linuxOnly } from "../processes.ts";

const line = (length) => "0123456789é".repeat(length).slice(0, length);

/** Starts a script, and waits until it prints "ready". */
async function startUntilReady(script, options = {}) {
  const observer = createCollector();
  const session = await spawn(["sh", "-c", script], { observer, ...options });
  await observer.match(/ready/);
  return session;
}

test("long lines typed to a reader in canonical mode arrive whole", async () => {
  using dir = createTempDirectory();
  const lines = [10_000, 1, 1023, 1024, 4094, 4095, 4096, 8190].map((n) => "x".repeat(n));
  const text = `${[...lines, line(10_000)].join("\n")}\n`;
  const options = { cwd: dir.path, input: { bytes: `${text}\x04` } };
  assert.ok((await run(["sh", "-c", "cat > typed"], options)).success);
  assert.ok(readFileSync(`${dir.path}/typed`, "utf8") === text);
});

test("a long line typed in many calls arrives whole", async () => {
  using dir = createTempDirectory();
  await using session = await startUntilReady("echo ready; cat > typed", { cwd: dir.path });
  for (let part = 0; part < 10; part++) await session.type(line(1000));
  await session.write("\n\x04");
  await session.exited;
  assert.ok(readFileSync(`${dir.path}/typed`, "utf8") === `${line(1000).repeat(10)}\n`);
});

test("write rejects a line that the kernel would truncate, and sends none of it", async () => {
  using dir = createTempDirectory();
  await using session = await startUntilReady("echo ready; cat > typed", { cwd: dir.path });
  await assert.rejects(session.write(`first\n${line(10_000)}\n`), RangeError);
  await session.write("second\n\x04");
  await session.exited;
  assert.equal(readFileSync(`${dir.path}/typed`, "utf8"), "second\n");
});

// A line must be rejected exactly if the kernel would truncate it.
const EDITS = {
  "Backspace": ["é漢x\x7f\x7f", "é"],
  "Backspace on an empty line": ["\x7f\x7fa", "a"],
  "Ctrl+W": ["one two-é_3  \x17", "one two-"],
  "Ctrl+U": ["gone\x15a", "a"],
  "Ctrl+V": ["\x16\x7f\x16\x15", "\x7f\x15"],
  "Ctrl+S and Ctrl+Q": ["a\x13\x11", "a"],
};

for (const [name, [keys, kept]] of Object.entries(EDITS)) {
  test(`write counts a line as the kernel does after ${name}`, linuxOnly, async () => {
    using dir = createTempDirectory();
    await using session = await startUntilReady("stty -echo; echo ready; cat > typed", {
      cwd: dir.path,
    });
    const rest = "x".repeat(4095 - Buffer.byteLength(kept));
    await session.write(keys);
    await assert.rejects(session.write(`${rest}x\n`), { name: "RangeError", code: "invalid" });
    await session.write(`${rest}\x7fy\n\x04`);
    await session.exited;
    assert.ok(readFileSync(`${dir.path}/typed`, "utf8") === `${kept}${rest.slice(1)}y\n`);
  });
}

test("2 MB wait for a child that is not reading, and then arrive in order", async () => {
  using dir = createTempDirectory();
  const bytes = Uint8Array.from({ length: 2_000_000 }, (_, index) => index % 251);
  const script = "stty raw -echo -iexten; echo ready; until [ -e go ]; do sleep 0.01; done; " +
    `head -c ${bytes.length} > typed`;
  await using session = await startUntilReady(script, { cwd: dir.path });
  let written = false;
  const writing = session.write(bytes).then(() => written = true);
  assert.equal((await run(["echo", "served"])).stdout, "served\r\n");
  assert.equal(written, false);
  await run(["touch", `${dir.path}/go`]);
  await Promise.all([writing, session.exited]);
  assert.ok(readFileSync(`${dir.path}/typed`).equals(bytes));
});

test("pending input costs nothing while it waits", async () => {
  assert.deepEqual(await getReport(getScenarioCommand("pending")), {
    wentIdle: true,
    written: false,
  });
});

test("a run ends though its input was never read", async () => {
  const { success } = await run(["true"], { input: { bytes: "line\n".repeat(400_000) } });
  assert.ok(success);
});

const unread = "a line that nobody reads\n";
const interrupts = {
  press: (session) => session.press("Ctrl+C"),
  "press, after another key": (session) => session.press("Escape", "Ctrl+C"),
  type: (session) => session.type("\x03"),
  write: (session) => session.write("\x03"),
};

// The kernel stops looking at input once 4 KB are unread, and takes no more after some 64 KB.
for (const bytes of [100, 10_000, 2_000_000]) {
  test(`Ctrl+C interrupts despite ${bytes} bytes that the program does not read`, async () => {
    for (const [name, interrupt] of Object.entries(interrupts)) {
      for (const mode of ["icanon", "-icanon"]) {
        await using session = await startUntilReady(`stty ${mode}; echo ready; exec sleep 600`);
        const sent = [session.paste(unread.repeat(bytes / unread.length)), session.type("more")];
        await Promise.all([...sent, interrupt(session)]);
        assert.equal((await session.exited).signal, "SIGINT", `${name}, ${mode}`);
      }
    }
  });
}

test("none of the input before a Ctrl+C reaches the program after it", async () => {
  const script = "trap 'echo caught; exec head -1' INT; echo ready; while :; do sleep 0.01; done";
  await using session = await startUntilReady(`stty -echo; ${script}`);
  await Promise.all([session.paste(unread.repeat(20_000)), session.press("Ctrl+C")]);
  await session.waitFor("caught");
  await session.submit("afterwards");
  await session.exited;
  assert.deepEqual(session.history().lines, ["ready", "caught", "afterwards"]);
});

test("Ctrl+C interrupts despite query replies that the program does not read", async () => {
  const ask = "yes \"$(printf '\\033[c')\" | head -20000 | tr -d '\\n'";
  await using session = await startUntilReady(
    `stty -icanon -echo; ${ask}; echo ready; exec sleep 600`,
  );
  await session.press("Ctrl+C");
  assert.equal((await session.exited).signal, "SIGINT");
});

test("where Ctrl+C is a key like any other, the input before it is kept", async () => {
  using dir = createTempDirectory();
  const text = `${"x".repeat(200_000)}\x03`;
  const script = `stty raw -echo; echo ready; sleep 0.3; head -c ${text.length} > typed`;
  await using session = await startUntilReady(script, { cwd: dir.path });
  await Promise.all([session.type(text.slice(0, -1)), session.press("Ctrl+C")]);
  await session.exited;
  assert.ok(readFileSync(`${dir.path}/typed`, "utf8") === text);
});

test("a Ctrl+C that Ctrl+V escapes drops nothing", async () => {
  using dir = createTempDirectory();
  const script = "stty -echo; echo ready; until [ -e go ]; do sleep 0.01; done; cat -v";
  await using session = await startUntilReady(script, { cwd: dir.path });
  await session.type("one\ntwo");
  await session.press("Ctrl+V", "Ctrl+C", "Enter", "Ctrl+D");
  await run(["touch", `${dir.path}/go`]);
  await session.exited;
  assert.deepEqual(session.terminal.snapshot(), ["ready", "one", "two^C"]);
});

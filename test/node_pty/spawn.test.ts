// The guarantees that go beyond node-pty's. contract.cjs has the shared behaviour.
import assert from "node:assert/strict";
import { once } from "node:events";
import process from "node:process";
import { test } from "node:test";
import pty, { open, spawn } from "../../src/node_pty/mod.ts";
import {
  getProcessState,
  getReport,
  getScenarioCommand,
  linuxOnly,
  listChildren,
  listDescriptors,
  listOpenedSince,
} from "../pty/processes.ts";
import { waitUntil } from "../support/wait_until.ts";

/** Resolves with the terminal's output at its exit. */
function readToExit(terminal) {
  let text = "";
  terminal.onData((chunk) => text += chunk);
  return new Promise((resolve) => terminal.onExit(() => resolve(text)));
}

const countLines = (text) => text.split("\r\n").length - 1;

test("the default export has the named exports", () => {
  assert.deepEqual(pty, { spawn, open, fork: spawn, createTerminal: spawn });
});

test("no output is lost at the exit", async () => {
  const outputs = Array.from({ length: 40 }, () => readToExit(spawn("seq", ["12000"])));
  for (const text of await Promise.all(outputs)) assert.equal(countLines(text), 12_000);
});

test("output that is paused at the exit is delivered on resume", async () => {
  for (const lineCount of [1, 11_000]) {
    const terminal = spawn("seq", [`${lineCount}`]);
    const output = readToExit(terminal);
    terminal.pause();
    await waitUntil(() => !getProcessState(terminal.pid));
    terminal.resume();
    assert.equal(countLines(await output), lineCount);
  }
});

test("a paused terminal applies backpressure", async () => {
  const terminal = spawn("yes");
  const output = readToExit(terminal);
  terminal.pause();
  await waitUntil(() => getProcessState(terminal.pid) === "S" && terminal.readableLength > 0);
  terminal.kill();
  assert.ok((await output).length < 2_000_000);
});

test("no descriptor and no zombie remains", async () => {
  await readToExit(spawn("sleep", ["0.1"]));
  const before = listDescriptors();
  const endings = [
    (terminal) => terminal.kill(),
    (terminal) => terminal.destroy(),
    (terminal) => terminal.pause().destroy(),
    (terminal) => terminal.write("\x04"),
  ];
  await Promise.all(endings.flatMap((end) =>
    ["cat", "no-such-program"].map((file) => {
      const terminal = spawn(file);
      end(terminal);
      return readToExit(terminal);
    })
  ));
  const { master, slave } = open();
  master.destroy();
  await once(slave, "close");
  assert.deepEqual([listOpenedSince(before), listChildren()], [[], []]);
});

test("a child inherits no other terminal", linuxOnly, async () => {
  const other = spawn("cat");
  assert.equal(await readToExit(spawn("sh", ["-c", "ls -1 /proc/$$/fd; :"])), "0\r\n1\r\n2\r\n");
  other.kill();
  await readToExit(other);
});

test("an undefined variable is omitted, and a NUL is rejected", async () => {
  const env = { UNSET: undefined };
  assert.doesNotMatch(await readToExit(spawn("/usr/bin/env", [], { env })), /UNSET/);
  assert.throws(() => spawn("true", [], { env: { A: "1\0B=2" } }), /NUL/);
});

test(
  "uid alone applies, and root's groups are dropped",
  { skip: process.getuid() !== 0 },
  async () => {
    const script = "echo $(id -u) $(id -G)";
    const getIds = (ids) => readToExit(spawn("sh", ["-c", script], { cwd: "/", ...ids }));
    assert.equal(await getIds({ uid: 65534, gid: 65533 }), "65534 65533\r\n");
    assert.equal(await getIds({ uid: 65534 }), "65534 0\r\n");
  },
);

test("as with node-pty, a child that ignores SIGHUP outlives the host", async () => {
  const pid = await getReport(getScenarioCommand("nodePtyNohup"));
  assert.ok(getProcessState(pid));
  process.kill(pid, "SIGKILL");
});

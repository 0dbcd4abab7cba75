import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { onLinux } from "../../readiness/assertions.ts";
import { requirePrograms } from "../../support/programs.ts";
import { spawnSettled } from "../../support/sessions.ts";

// As in btop 1.2, a thread reads each key into one variable, which the main thread polls.
const POLLING_PROGRAM = `import os, threading, time, tty
tty.setraw(0)
key = None
def read():
    global key
    while True: key = os.read(0, 1)
threading.Thread(target=read).start()
while True:
    time.sleep(0.02)
    if key: received, key = key, None; os.write(1, received)`;

test("every key reaches a program that polls for keys", onLinux("python3"), async () => {
  await using session = await spawnSettled(["python3", "-c", POLLING_PROGRAM]);
  await session.press(..."abcdef");
  await session.waitFor("abcdef");
});

test("keyDelay separates the keys of press, type and submit", requirePrograms("node"), async () => {
  const keyDelay = 40;
  const script = `process.stdin.setRawMode(true).pipe(process.stdout); console.log("ready")`;
  await using session = await spawnSettled(["node", "-e", script], { keyDelay });
  const startTime = performance.now();
  await session.press("a", "b");
  await session.type("cé");
  await session.submit("ef");
  assert.ok(performance.now() - startTime >= 6 * keyDelay);
  await session.waitFor("abcéef");
  await assert.rejects(spawn(["cat"], { keyDelay: -1 }), /^RangeError: keyDelay/);
});

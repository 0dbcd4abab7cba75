import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox } from "../sandbox.ts";

/** Part of a script, which continues once the file exists. */
const awaitFile = (file) => `until [ -e ${file} ]; do sleep 0.02; done;`;

test("wait accepts a text or the next prompt, and times out with 124 and the reason", async () => {
  await using box = createSandbox();
  const script = "echo up; sleep 1000; echo ready; read a";
  await box.livepty(["start", "job", "--wait", "up", "--", "bash", "-c", `trap : INT; ${script}`]);
  const busy = await box.livepty(["wait", "job", "--timeout", "100ms"]);
  assert.equal(busy.code, 124);
  assert.match(busy.stdout, /^state: busy.*sleep/);
  const missed = await box.livepty(["wait", "job", "ready", "--timeout", "10ms"]);
  assert.equal(missed.code, 124);
  assert.match(missed.stdout, /^state: busy.*\nscreen.*:\n 1\| up\n/);
  await box.livepty(["send", "job", "--press", "Ctrl+C"]);
  for (const texts of [[], ["ready"]]) {
    const { code, stdout } = await box.livepty(["wait", "job", ...texts]);
    assert.deepEqual([code, stdout.split("\n")[0]], [0, "state: waiting for input"]);
  }
});

test("wait accepts alternatives, patterns, what is fresh or gone, and a change", async () => {
  await using box = createSandbox();
  const script = `echo Found 1 error; ${awaitFile("a")} echo Found 22 errors; ${
    awaitFile("b")
  } clear
    echo again; ${awaitFile("c")} echo more; sleep 1000`;
  await box.livepty(["start", "tsc", "--wait", "Found", "--", "sh", "-c", script]);
  const wait = (...args) => box.livepty(["wait", "tsc", ...args]);
  const match = async (...args) => JSON.parse((await wait("--json", ...args)).stdout).match;
  const touch = (name) => writeFileSync(`${box.path}/${name}`, "");
  assert.equal((await match("never", "1 error")).index, 1);
  assert.equal((await wait("--fresh", "Found", "--timeout", "10ms")).code, 124);
  touch("a");
  assert.equal((await match("--fresh", "--regex", "Found \\d+")).line, "Found 22 errors");
  assert.equal((await wait("--gone", "Found", "--timeout", "10ms")).code, 124);
  touch("b");
  assert.equal((await wait("--gone", "Found")).code, 0);
  await wait("again");
  assert.equal((await wait("--change", "--timeout", "10ms")).code, 124);
  touch("c");
  assert.match((await wait("--change")).stdout, /more/);
  assert.equal((await wait("--regex", "(")).code, 2);
});

test("a wait for text in a shell ends with the command", async () => {
  await using box = createSandbox();
  await box.livepty(["start", "sh", "--no-startup-files"]);
  await box.livepty(["exec", "sh", "--timeout", "0", "sleep 0.5; false"]);
  const { code, stderr } = await box.livepty(["wait", "sh", "never"]);
  assert.equal(code, 1);
  assert.match(stderr, /ended with code 1/);
});

test("ls and wait --any report which session waits for input", async () => {
  await using box = createSandbox();
  const start = (name, script) =>
    box.livepty(["start", name, "--wait", "up", "--", "bash", "-c", `echo up; ${script}`]);
  await start("busy", "exec sleep 1000");
  await start("asks", `${awaitFile("go")} read -sp 'Password: '`);
  assert.equal((await box.livepty(["wait", "--any", "--timeout", "10ms"])).code, 124);
  writeFileSync(`${box.path}/go`, "");
  await waitUntil(async () => /^asks .*password.*/m.test((await box.livepty(["ls"])).stdout));
  assert.match((await box.livepty(["ls"])).stdout, /^busy +busy.*sleep[^]*^asks .*unread/m);
  for (const names of [[], ["busy", "asks"]]) {
    const { code, stdout } = await box.livepty(["wait", "--any", ...names]);
    assert.equal(code, 0);
    assert.match(stdout, /^session: asks\nstate: waiting for a password/);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers";
import { createLocalService } from "../../support/local_service.ts";
import { waitUntil } from "../../support/wait_until.ts";

const id = "a";
const timeout = 30_000;
const launch = (service, id, script, wait) =>
  service.call("launch", {
    id,
    command: ["sh", "-c", script],
    timeout,
    actions: wait && [{ wait }],
  });

/** Builds at each SIGUSR1, as a watcher does at each edit. */
const WATCHER = `n=0; build() { n=$((n+1)); printf '\\033[H\\033[2Jbuild %s: 0 errors\\n' $n; }
  trap build USR1; build; while :; do sleep 600 & wait; done`;

test("a fresh wait is for the next build, even one that ended before the call", async () => {
  await using service = createLocalService();
  await launch(service, id, WATCHER, "errors");
  const wait = (input) => service.call("wait", { id, text: "errors", fresh: true, ...input });
  await assert.rejects(wait({ timeout: 20 }), { code: "timeout" });
  await service.call("signal", { id, signal: "SIGUSR1" });
  await service.call("waitFor", { id, text: "build 2" });
  const { match, output, state } = await wait({ text: ["failed", { regex: "(\\d+) errors" }] });
  assert.deepEqual([match.line, match.index, match.groups], ["build 2: 0 errors", 1, ["0"]]);
  assert.deepEqual([state, output.lines], ["busy", ["build 2: 0 errors"]]);

  await assert.rejects(service.call("wait", { id, change: true, timeout: 20 }), {
    code: "timeout",
  });
  const waits = [{ change: true }, { text: "build 2", gone: true }]
    .map((input) => service.call("wait", { id, ...input }));
  await service.call("signal", { id, signal: "SIGUSR1" });
  for (const { update } of await Promise.all(waits)) assert.match(update.lines[0], /^build 3/);
});

test("a fresh wait ignores what a snapshot has shown, which stays unread", async () => {
  await using service = createLocalService();
  await launch(service, id, WATCHER, "errors");
  await service.call("signal", { id, signal: "SIGUSR1" });
  await service.call("waitFor", { id, text: "2: 0 errors\n" });
  await service.call("snapshot", { id, seen: true });
  const waiting = service.call("wait", { id, text: "errors", fresh: true });
  await service.call("signal", { id, signal: "SIGUSR1" });
  assert.deepEqual((await waiting).output.lines, ["build 2: 0 errors", "build 3: 0 errors"]);
});

test("a wait for text gives the true state", async () => {
  await using service = createLocalService();
  await launch(service, id, "printf 'Name? '; read a");
  assert.equal((await service.call("wait", { id, text: "Name?" })).state, "waiting");
});

test("a wait for text ends with the shell's command, and shows its output", async () => {
  await using service = createLocalService();
  await service.call("start", { id, shell: "bash", startupFiles: false });
  const actions = [{ submit: "seq 40; false" }, { wait: "listening" }];
  await assert.rejects(service.call("input", { id, actions, brief: true }), ({ code, details }) => {
    assert.ok(
      ["exit code: 1", "1", "40"].every((line) => details.reply.brief.lines.includes(line)),
    );
    return code === "ended";
  });
});

test("each reader has its own cursor, which a cancelled request does not advance", async () => {
  await using service = createLocalService();
  await launch(service, id, "echo one; read a; echo two; cat");
  const read = async (reader, options) =>
    (await service.call("read", { id, reader }, options)).lines;
  await service.call("send", { id, submit: "go" });
  await service.call("waitFor", { id, text: "two" });
  await assert.rejects(read(undefined, { signal: AbortSignal.abort() }), { code: "unavailable" });
  assert.deepEqual(await read("other"), ["one", "go", "two"]);
  assert.deepEqual(await read(), ["go", "two"]);
  assert.deepEqual([await read(), await read("other")], [[], []]);
});

test("waitAny returns a changed session first, and skips a reported exit", async () => {
  await using service = createLocalService();
  const any = async (input) => (await service.call("waitAny", input)).id;
  await assert.rejects(any({}), { code: "not_found" });
  await service.call("launch", { id: "idle", shell: "bash", startupFiles: false });
  await launch(service, "done", "true");
  await launch(
    service,
    "slow",
    "trap 'kill $!; echo Sure?; read a' USR1; sleep 600 & echo up; wait",
    "up",
  );
  await assert.rejects(any({ timeout: 20 }), { code: "timeout", message: /busy: slow/ });
  const pending = service.call("waitAny", {});
  await service.call("signal", { id: "slow", signal: "SIGUSR1" });
  const step = await pending;
  assert.deepEqual([step.id, step.state, step.output.lines], ["slow", "waiting", ["Sure?"]]);
  assert.equal(await any({}), "slow");
  assert.equal(await any({ ids: ["done"] }), "done");
  await assert.rejects(any({ fresh: true }), { code: "not_found" });
  await service.call("send", { id: "idle", submit: "echo $((6 * 7))" });
  await service.call("waitFor", { id: "idle", text: "42" });
  await service.call("settle", { id: "idle" });
  assert.equal(await any({}), "idle");
});

test("a listing distinguishes a shell at its prompt from one that asks", async () => {
  await using service = createLocalService();
  await service.call("start", { id, shell: "bash", startupFiles: false });
  async function after(command) {
    await service.call("exec", { id, command });
    const { state, idle, line, program, lastExitCode, unread } = await service.call("inspect", {
      id,
    });
    return [state, idle, line, program, lastExitCode, unread];
  }
  assert.deepEqual(await after("false"), ["waiting", true, "", "bash", 1, false]);
  assert.deepEqual(await after("read -p 'Go on? '"), [
    "waiting",
    false,
    "Go on?",
    "bash",
    1,
    false,
  ]);
});

test("a launch that is cancelled leaves nothing, and one whose wait fails names its session", async () => {
  await using service = createLocalService();
  const input = { command: ["cat"], actions: [{ wait: "never" }] };
  const controller = new AbortController();
  const cancelled = service.call("launch", input, { signal: controller.signal });
  const named = await waitUntil(() => service.sessions.list()[0]);
  controller.abort();
  await assert.rejects(cancelled, { code: "unavailable" });
  assert.deepEqual([named.exit.signal, service.sessions.size], ["SIGHUP", 0]);
  const { details } = await service.call("launch", { ...input, timeout: 0 }).catch((error) =>
    error
  );
  assert.equal((await service.call("inspect", { id: details.id })).exit, null);
});

test("a wait for a change ends at a build that redraws an identical screen", async () => {
  await using service = createLocalService();
  await launch(service, id, WATCHER.replace("n+1", "1"), "errors");
  await assert.rejects(service.call("wait", { id, change: true, timeout: 20 }), /for a change/);
  await service.call("signal", { id, signal: "SIGUSR1" });
  const { output } = await service.call("wait", { id, change: true });
  assert.deepEqual(output.lines, ["build 1: 0 errors"]);
});

test("reading a long history yields to the event loop, in every form", async () => {
  await using service = createLocalService();
  await launch(service, id, String.raw`seq 450000; printf '\033[?1049hend'; sleep 600`, "end");
  async function callAndAssertYield(name, input) {
    let hasYielded = false;
    setImmediate(() => hasYielded = true);
    const reply = await service.call(name, { id, ...input });
    assert.ok(hasYielded, name);
    return reply;
  }
  for (const maxLines of [0, 400_000]) {
    for (const name of ["history", "read"]) {
      const { lines } = await callAndAssertYield(name, {
        maxLines,
        maxChars: 0,
        reader: `r${maxLines}`,
      });
      assert.deepEqual([lines.includes("1"), lines.at(-1)], [maxLines === 0, "end"]);
    }
  }
  assert.match((await callAndAssertYield("serialize", { scrollback: 1e6 })).data, /^1\r\n2\r\n/);
});

test("a shell's background output does not come before another session's question", async () => {
  await using service = createLocalService();
  await service.call("launch", { id, shell: "bash", startupFiles: false, timeout });
  await service.call("exec", { id, command: "(while sleep 0.02; do echo tick; done) &" });
  await launch(service, "b", "printf 'One? '; read a; printf 'Two? '; read a");
  await service.call("send", { id: "b", submit: "" });
  await service.call("settle", { id: "b" });
  await waitUntil(async () => (await service.call("inspect", { id })).unread);
  assert.equal((await service.call("waitAny", {})).id, "b");
});

test("a wait in a shell matches neither an earlier command nor the echo of its own", async () => {
  await using service = createLocalService();
  await service.call("launch", { id, shell: "bash", startupFiles: false, timeout });
  await service.call("exec", { id, command: "echo ready" });
  assert.ok((await service.call("wait", { id, text: "ready" })).match);
  await service.call("exec", { id, command: "sleep 0.2; false && echo ready", timeout: 0 });
  await assert.rejects(service.call("wait", { id, text: "ready" }), { code: "ended" });
  await service.call("send", { id, submit: "sleep 0.2; echo ready $((6 * 7)); sleep 600" });
  assert.equal((await service.call("wait", { id, text: "ready" })).match.line, "ready 42");
  assert.equal((await service.call("wait", { id, text: "ready" })).match.line, "ready 42");
});

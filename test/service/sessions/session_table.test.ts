import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { localHost } from "../../../mod.ts";
import { createLocalService } from "../../support/local_service.ts";
import { waitUntil } from "../../support/wait_until.ts";

const cat = { command: ["cat"] };

test("a finished session stays readable until newer ones evict it", async () => {
  await using service = createLocalService({ maxFinished: 2 });
  await service.call("start", { id: "running", ...cat });
  for (const id of ["a", "b", "c"]) {
    await service.call("start", { id, command: ["sh", "-c", `echo ${id}; exit 5`] });
    await service.call("wait", { id });
  }
  const { sessions } = await service.call("list", {});
  assert.deepEqual(
    sessions.map(({ id, exit }) => [id, exit?.exitCode]),
    [["running", undefined], ["b", 5], ["c", 5]],
  );
  assert.deepEqual((await service.call("snapshot", { id: "b" })).lines, ["b"]);
  await assert.rejects(service.call("start", { id: "b", ...cat }), /finished/);
});

test("of racing starts under one name, one wins", async () => {
  await using service = createLocalService();
  const start = () =>
    service.call("start", { id: "a", ...cat }).then(() => "ok", ({ code }) => code);
  assert.deepEqual(await Promise.all([start(), start(), start()]), ["ok", "exists", "exists"]);
});

test("running sessions and runs count toward the limit, failed and finished ones do not", async () => {
  await using service = createLocalService({ maxSessions: 2 });
  await assert.rejects(service.call("start", { command: ["no-such-program"] }), {
    code: "spawn_failed",
  });
  await service.call("start", { id: "done", command: ["true"] });
  await service.call("wait", { id: "done" });
  await service.call("start", { id: "a", ...cat });
  const controller = new AbortController();
  const run = service.call("run", cat, { signal: controller.signal });
  await assert.rejects(service.call("start", cat), { code: "too_many" });
  controller.abort();
  assert.equal((await run).cancelled, true);
  await service.call("stop", { id: "a" });
  await service.call("start", cat);
  await service.call("start", cat);
  await assert.rejects(service.call("run", cat), { code: "too_many" });
});

test("onEmpty is called when the last session is removed, or fails to start", async () => {
  let calls = 0;
  await using service = createLocalService({ onEmpty: () => calls++ });
  await assert.rejects(service.call("start", { command: ["no-such-program"] }));
  assert.equal(calls, 1);
  for (const id of ["a", "b"]) await service.call("start", { id, ...cat });
  await service.call("stop", { id: "a" });
  assert.equal(calls, 1);
  await service.call("stop", { id: "b" });
  assert.equal(calls, 2);
});

test("close ends sessions, runs and pending launches", async () => {
  await using service = createLocalService();
  const started = await service.call("start", cat);
  const run = service.call("run", cat);
  const starting = service.call("start", cat);
  await service.close();
  for (const { pid } of [started, await starting]) assert.throws(() => process.kill(pid, 0));
  assert.equal((await run).cancelled, true);
  await assert.rejects(service.call("start", cat), { code: "unavailable" });
});

test("a host can observe one session by its id", async () => {
  const seen = [];
  const spawn = (command, options, id) =>
    localHost.spawn(command, {
      ...options,
      observer: { onStdoutLine: (line) => seen.push([id, line]) },
    });
  await using service = createLocalService({ host: { ...localHost, spawn } });
  await service.call("start", { id: "a", command: ["echo", "hi"] });
  await waitUntil(() => seen.length);
  assert.deepEqual(seen, [["a", "hi"]]);
});

test("replace stops the old session first, even at the limit, and never empties the table", async () => {
  let emptyCount = 0;
  await using service = createLocalService({ maxSessions: 1, onEmpty: () => emptyCount++ });
  const old = await service.call("start", { id: "a", ...cat, replace: true });
  const { pid } = await service.call("start", { id: "a", ...cat, replace: true });
  assert.throws(() => process.kill(old.pid, 0));
  assert.deepEqual([(await service.call("inspect", { id: "a" })).pid, emptyCount], [pid, 0]);
});

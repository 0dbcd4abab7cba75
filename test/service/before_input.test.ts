import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { startApiServer } from "../support/api_server.ts";
import { waitUntil } from "../support/wait_until.ts";

test("beforeInput sees every command and input of every route, but no secret", async () => {
  const seen = [];
  const beforeInput = async ({ id = "", kind, text }) =>
    await seen.push(`${id} ${kind} ${text}`.trim());
  await using server = await startApiServer({ host: localHost, beforeInput });
  await server.post("/run", { command: ["head", "-1"], stdin: { base64: btoa("piped") } });
  await server.post("/sessions/a/launch", {
    shell: "bash",
    startupFiles: false,
    actions: [{ submit: ": one" }],
  });
  await server.post("/sessions/a/input", {
    actions: [{ text: ": t" }, { paste: "wo" }, { keys: ["Enter"] }],
  });
  await server.post("/sessions/a/send", { write: ": three\r" });
  await server.post("/sessions/a/settle");
  await server.post("/sessions/a/exec", { command: "read -sp Password:; read -sp Password:" });
  await server.post("/sessions/a/input", { secret: "hunter2" });
  using client = await server.attach("a");
  for (const [number, data] of ["hunter3\r", "ls"].entries()) {
    client.send({ type: "input", data, number });
    await waitUntil(() => client.ofType("taken")[number]);
    await waitUntil(async () => (await server.get("/sessions/a")).body.idle);
  }
  await server.post("/sessions/a/signal", { signal: "SIGHUP" });
  assert.deepEqual(seen, [
    "spawn head -1",
    "write piped",
    "a shell bash",
    "a submit : one",
    "a type : t",
    "a paste wo",
    "a press Enter",
    "a write : three",
    "a exec read -sp Password:; read -sp Password:",
    "a secret",
    "a secret",
    "a write ls",
    "a signal SIGHUP",
  ]);
});

test("a rejected request sends nothing, and has the hook's message", async () => {
  function beforeInput({ text }) {
    if (text.includes("never")) throw new Error("Not that word.");
    return text !== "no";
  }
  await using server = await startApiServer({ host: localHost, beforeInput });
  assert.equal((await server.post("/sessions/b", { command: ["echo", "never"] })).status, 403);
  await server.post("/sessions/a", { command: ["cat"] });
  const { status, body } = await server.post("/sessions/a/input", {
    actions: [{ text: "one" }, { submit: "never" }],
  });
  assert.deepEqual([status, body.error.code], [403, "forbidden"]);
  assert.match(body.error.message, /"submit".*Not that word\.$/);
  using client = await server.attach("a");
  for (const data of ["no", "yes"]) client.send({ type: "input", data });
  await waitUntil(() => client.mirror.snapshot().length > 0);
  assert.deepEqual([client.mirror.snapshot(), client.ofType("error")[0].code], [
    ["yes"],
    "forbidden",
  ]);
  assert.equal(server.api.sessionCount, 1);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../../mod.ts";
import { startApiServer } from "../../support/api_server.ts";
import { waitUntil } from "../../support/wait_until.ts";

/** Longer than the time for which any key locks a session. */
const PAST_KEY_INTERVAL_MS = 2000;

/** A shell, with an agent on HTTP and a person on a WebSocket. */
async function openSharedShell() {
  const server = await startApiServer({ host: localHost });
  const post = async (route, body) => (await server.post(`/sessions/a/${route}`, body)).body;
  await post("launch", { shell: "bash", startupFiles: false, timeout: 30_000 });
  const person = await server.attach("a");
  let number = 0;
  async function type(data) {
    person.send({ type: "input", data, number: ++number });
    await waitUntil(() => person.ofType("taken").length === number);
  }
  return { post, person, type, [Symbol.asyncDispose]: server[Symbol.asyncDispose] };
}

test("an agent's input waits for a person's line, and its reply says that a person typed", async () => {
  await using shell = await openSharedShell();
  await shell.type("echo HUMAN ");
  const { error } = await shell.post("exec", {
    command: "echo AGENT",
    timeout: PAST_KEY_INTERVAL_MS,
  });
  assert.equal(error.code, "busy");
  assert.match(error.message, /a person was still typing/);
  const pending = shell.post("input", { submit: "echo AGENT", brief: "lines" });
  await shell.type("done\r");
  const { personTyped, brief: { lines } } = await pending;
  assert.ok(
    personTyped && lines.includes("HUMAN done") && lines.includes("AGENT"),
    lines.join("\n"),
  );
  assert.ok(lines.some((line) => line.startsWith("[A person typed")));
  assert.equal((await shell.post("exec", { command: "true" })).personTyped, undefined);
});

test("an agent's Ctrl+C does not interrupt a password that is half typed", async () => {
  await using shell = await openSharedShell();
  await shell.post("exec", { command: 'read -sp "Password: " p; echo "${#p}"' });
  await shell.type("hun");
  assert.equal(
    (await shell.post("input", { keys: ["Ctrl+C"], timeout: PAST_KEY_INTERVAL_MS })).error.code,
    "busy",
  );
  await shell.type("ter2\r");
  await shell.post("settle");
  const { output, personTyped } = await shell.post("result");
  assert.deepEqual([output.trim(), personTyped], ["7", true]);
});

test("a single-key answer does not keep the lock, and release ends it", async () => {
  await using shell = await openSharedShell();
  await shell.post("exec", { command: "read -n1 -p 'Sure? '; echo" });
  await shell.type("y");
  assert.equal((await shell.post("exec", { command: "echo $REPLY" })).output, "y");
  await shell.post("exec", { command: "echo Press any key; read -sn1" });
  await shell.type(" ");
  assert.equal((await shell.post("exec", { command: "echo free" })).output, "free");
  await shell.type("unfinished");
  shell.person.send({ type: "release" });
  assert.equal((await shell.post("exec", { command: "echo mine" })).output, "mine");
});

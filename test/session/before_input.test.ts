import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { test } from "node:test";
import { openShell, spawn } from "../../mod.ts";

test("beforeInput sees each input of a shell once, without the secret, and can reject it", async () => {
  const seen = [];
  function beforeInput({ kind, text }) {
    seen.push(`${kind} ${text}`.trim());
    if (text === "throw") throw new Error("Not that.");
    return text !== "x=2";
  }
  await using shell = await openShell({ shell: "bash", startupFiles: false, beforeInput });
  await shell.exec("x=1; read -sp Password:");
  await shell.submitSecret("hunter2");
  await shell.result();
  await assert.rejects(shell.exec("x=2"), { name: "SessionError", code: "refused" });
  await assert.rejects(shell.submit("x=2"), { code: "refused" });
  await assert.rejects(shell.write(new TextEncoder().encode("throw")), /Not that/);
  assert.equal((await shell.exec("echo $x")).output, "1");
  assert.deepEqual(seen, [
    "exec x=1; read -sp Password:",
    "secret",
    "exec x=2",
    "submit x=2",
    "write throw",
    "exec echo $x",
  ]);
});

test("an asynchronous beforeInput does not reorder input", async () => {
  const beforeInput = ({ text }) => text === "a" ? delay(20) : text !== "no";
  await using session = await spawn(["cat"], { beforeInput });
  await Promise.allSettled([
    session.type("a"),
    session.type("no"),
    session.paste("b"),
    session.press("c", "."),
  ]);
  assert.equal((await session.waitFor(".")).line, "abc.");
  await assert.rejects(spawn(["cat"], { beforeInput: "no" }), {
    name: "TypeError",
    message: /^beforeInput/,
  });
});

test("beforeInput also covers the shell that adopt returns", async () => {
  const seen = [];
  const beforeInput = ({ text }) => seen.push(text);
  await using session = await spawn(["sh"], { beforeInput, env: { PS1: "$ ", ENV: "" } });
  const shell = await session.adopt();
  await shell.exec("true");
  await shell.submit("false");
  assert.deepEqual(seen, ["true", "false"]);
});

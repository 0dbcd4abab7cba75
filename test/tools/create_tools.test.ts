import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { connect } from "../../src/client/mod.ts";
import { createTools } from "../../src/tools/mod.ts";
import { startApiServer, TOKEN } from "../support/api_server.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";

const openShell = (options) =>
  localHost.openShell({ ...options, shell: "bash", startupFiles: false });
const host = { ...localHost, openShell };

/** The tools on a local or a remote host, with a function that calls one by name. */
async function openTools(location, options = {}) {
  const server = location === "remote" ? await startApiServer({ host }) : undefined;
  const tools = createTools({
    host: server ? connect({ url: server.url, token: TOKEN }) : host,
    ...options,
  });
  const call = (name, ...args) => tools.find((tool) => tool.name === name).execute(...args);
  return {
    call,
    exec: (command, options) => call("exec", { command }, options),
    async [Symbol.asyncDispose]() {
      await using _server = server;
      await tools[Symbol.asyncDispose]();
      assert.equal(server?.api.sessionCount ?? 0, 0);
    },
  };
}

for (const location of ["local", "remote"]) {
  test(`${location}: replies are bounded, and the omitted text can be read`, async () => {
    await using tools = await openTools(location);
    const text = await tools.exec("seq 300000");
    assert.ok(text.length < 16_500);
    const [, last, from] = /\n(\d+)\n\[.*"from": (\d+)\]\n[^]*\n300000$/.exec(text);
    assert.ok(
      (await tools.call("read", { id: "shell", from: Number(from) })).startsWith(
        `${Number(last) + 1}\n`,
      ),
    );
    assert.ok((await tools.call("exec", { command: "seq 1000", maxChars: 100 })).length < 250);
  });

  test(`${location}: parallel commands for one shell run in order`, async () => {
    await using tools = await openTools(location);
    const texts = await Promise.all(
      [1, 2, 3, 4].map((n) => tools.exec(`sleep 0.05; x+=${n}; echo $x`)),
    );
    assert.deepEqual(texts.map((text) => text.split("\n").at(-1)), ["1", "12", "123", "1234"]);
  });

  test(`${location}: an abort interrupts the running command, and drops a queued one`, async () => {
    using directory = createTempDirectory();
    await using tools = await openTools(location);
    await tools.exec(`cd ${directory.path}`);
    const controller = new AbortController();
    const running = tools.exec("sh -c 'touch started; exec sleep 600'", {
      signal: controller.signal,
    });
    const queued = tools.exec("touch queued", { abortSignal: controller.signal });
    const next = tools.exec("echo $?; ls");
    await waitUntil(() => existsSync(`${directory.path}/started`));
    controller.abort(new Error("Stop."));
    await Promise.all([running, queued].map((promise) => assert.rejects(promise, /Stop\./)));
    assert.match(await next, /^state: done, exit code 0\n[^]*130\nstarted$/);
  });

  test(`${location}: a shell that has exited is replaced, with a note`, async () => {
    await using tools = await openTools(location);
    assert.match(await tools.exec("x=1; exit 3"), /^state: exited with code 3/);
    assert.match(
      await tools.exec('echo "x=$x"'),
      /^\[The shell had exited.*\nstate: done[^]*\nx=$/,
    );
    await tools.call("start", { id: "other", cwd: "/", env: { KEPT: "yes" } });
    await tools.call("exec", { id: "other", command: "exit" });
    assert.match(
      await tools.call("exec", { id: "other", command: "echo $KEPT $PWD" }),
      /\nyes \/$/,
    );
    assert.match(await tools.call("start", { command: ["cat"] }), /^id: \w+\nstate: waiting/);
  });

  test(`${location}: beforeInput can reject, and a failure is text for the model`, async () => {
    const beforeInput = ({ text }) => !text.includes("rm ");
    await using tools = await openTools(location, { beforeInput });
    await tools.exec("true");
    assert.match(await tools.exec("rm nothing"), /^error: beforeInput rejected "exec"/);
    const actions = [{ submit: "rm nothing" }];
    assert.match(
      await tools.call("send", { id: "shell", actions }),
      /^error: beforeInput rejected "submit"/,
    );
    assert.match(await tools.call("exec", { comand: "ls" }), /^error: .*comand/);
    assert.match(await tools.call("screen", { id: "typo" }), /^error: There is no session "typo"/);
    assert.match(await tools.call("view", {}), /^http:\/\/127\.0\.0\.1:\d+\//);
  });
}

test("each tool has a self-contained JSON Schema", async () => {
  await using tools = createTools();
  for (const { name, description, inputSchema } of tools) {
    assert.ok(description && inputSchema.type === "object", name);
    assert.doesNotMatch(JSON.stringify(inputSchema), /\$ref/, name);
  }
  assert.match(await tools[0].execute({ command: ["echo", "hi"], timeout: 30_000 }), /\nhi$/);
  assert.throws(() => createTools({ host: "localhost" }), { name: "TypeError", message: /^host/ });
});

test("two agents on one server have separate default shells", async () => {
  await using server = await startApiServer({ host });
  const remote = connect({ url: server.url, token: TOKEN });
  await using first = createTools({ host: remote });
  await using second = createTools({ host: remote });
  const exec = (tools, command) => tools.find(({ name }) => name === "exec").execute({ command });
  await exec(first, "x=1");
  assert.match(await exec(second, 'echo "x=$x"'), /\nx=$/);
});

test("commands lists what ran, and returns one command's output", async () => {
  await using tools = await openTools("local");
  for (const command of ["cd /", "echo one; false", "read"]) await tools.exec(command);
  assert.match(
    await tools.call("commands"),
    /^cwd: .*\n0 {2}exit 0 .* cd \/\ncwd: \/\n1 {2}exit 1 {2}[\d.]+ s {2}echo one; false\n2 {2}unfinished .* read$/,
  );
  assert.equal(await tools.call("commands", { index: 1 }), "one");
});

test("adopt works in a program's session, whose exit is not replaced by a local shell", async () => {
  await using tools = await openTools("local");
  await tools.call("start", {
    id: "a",
    command: ["sh"],
    env: { PS1: "$ ", ENV: "" },
    timeout: 30_000,
  });
  assert.match(await tools.call("exec", { id: "a", command: "true" }), /^error: .*adopt it/);
  assert.match(
    await tools.call("adopt", { id: "a", command: "false" }),
    /^state: done, exit code 1/,
  );
  await tools.call("exec", { id: "a", command: "exit" });
  assert.match(await tools.call("exec", { id: "a", command: "true" }), /^error: /);
});

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { localHost } from "../../mod.ts";
import { createSandbox } from "../cli/sandbox.ts";
import { READ_TOKEN, requestRawStatus, startApiServer, TOKEN } from "../support/api_server.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { waitUntil } from "../support/wait_until.ts";
import { connect } from "./connect.ts";

const PASSWORD = "c0rrect h&rse=é";
const ASK = `read -sp '<b>Password: ' p; echo; echo "length \${#p}"`;
const MODERN = { versionNegotiation: { mode: "auto" } };
const URL_ELICITATION = { capabilities: { elicitation: { url: {} } } };
const getText = ({ content: [{ text }] }) => text;
const submitForm = (url, headers) =>
  fetch(url, { method: "POST", headers, body: new URLSearchParams({ password: PASSWORD }) });

/** The SDK's client on `/mcp` of a new server. `traffic` records every request and response body. */
async function connectOverHttp(options = {}) {
  const home = createTempDirectory();
  const openShell = (shell) =>
    localHost.openShell({ ...shell, shell: "bash", startupFiles: false, cwd: home.path });
  const server = await startApiServer({ host: { ...localHost, openShell } });
  const traffic = [];
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
      async fetch(url, init) {
        const response = await fetch(url, init);
        traffic.push(init.body, await response.clone().text());
        return response;
      },
    }),
  );
  return {
    client,
    server,
    traffic,
    touch: (name) => writeFileSync(`${home.path}/${name}`, ""),
    call: async (name, input) => getText(await client.callTool({ name, arguments: input })),
    async [Symbol.asyncDispose]() {
      using _home = home;
      await client.close();
      await server[Symbol.asyncDispose]();
    },
  };
}

for (const [era, options] of Object.entries({ 2025: {}, 2026: MODERN })) {
  test(`/mcp serves the server's sessions to a client of ${era}`, async () => {
    await using mcp = await connectOverHttp(options);
    await mcp.call("exec", { command: "x=42" });
    assert.equal(await mcp.call("exec", { command: "echo $x" }), "state: done, exit code 0\n42");
    assert.equal((await mcp.server.get("/sessions/shell")).body.finished, 2);
    assert.equal(await mcp.call("view", { id: "shell" }), `${mcp.server.url}/#session=shell`);
    assert.match(
      await mcp.call("exec", { command: ASK }),
      /^state: waiting for a password\n[^[]*$/,
    );
    const picture = await mcp.client.callTool({
      name: "screen",
      arguments: { id: "shell", format: "png" },
    });
    assert.equal(picture.content[0].mimeType, "image/png");
  });
}

test("/mcp requires the write token, and a local Host and Origin", async () => {
  await using server = await startApiServer({ host: localHost });
  const post = async (init) => (await server.post("/mcp", {}, init)).status;
  assert.equal(await post({ token: "" }), 401);
  assert.equal(await post({ token: READ_TOKEN }), 403);
  assert.equal(await post({ headers: { origin: "https://other.example" } }), 403);
  const headers = { host: "other.example", authorization: `Bearer ${TOKEN}` };
  assert.equal(await requestRawStatus(server.url, "POST /mcp", headers), 403);
});

test("every tool has a title and all four annotations", async () => {
  await using mcp = await connectOverHttp();
  const { tools } = await mcp.client.listTools();
  const listNames = (hint) =>
    tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
  assert.ok(
    tools.every(({ title, annotations }) => title && Object.keys(annotations).length === 4),
  );
  assert.deepEqual(listNames("readOnlyHint"), ["wait", "read", "screen", "commands", "list"]);
  assert.deepEqual(listNames("destructiveHint"), ["start", "send", "exec", "adopt", "stop"]);
  assert.deepEqual(listNames("openWorldHint"), ["start", "send", "exec", "adopt"]);
});

test("a long build that meets a password prompt is one call, and the password is in no message", async () => {
  const tasks = new TasksClientExtension();
  await using mcp = await connectOverHttp({ ...MODERN, ...URL_ELICITATION, extensions: [tasks] });
  const command =
    `echo compiling; until [ -e go ]; do sleep 0.02; done; ${ASK}; echo "was $p"; (exit 3)`;
  const { kind, task } = await tasks.callTool({ name: "exec", arguments: { command } });
  assert.equal(kind, "task");
  mcp.touch("go");
  const { result } = await tasks.waitFor(task.taskId, {
    pollIntervalMs: 20,
    async onUpdate({ inputRequests = {} }) {
      for (const [key, { params }] of Object.entries(inputRequests)) {
        await tasks.update(task.taskId, { [key]: { action: "accept" } });
        assert.match(await (await fetch(params.url)).text(), /<b>bash<\/b>[^]*&lt;b&gt;Password:/);
        assert.equal((await submitForm(params.url)).status, 200);
        await assert.rejects(submitForm(params.url), "the page is single-use");
      }
    },
  });
  assert.match(
    getText(result),
    /^state: done, exit code 3\ncompiling\n<b>Password:\n[^]*\nlength \d+\nwas \[password\]$/,
  );
  assert.doesNotMatch(mcp.traffic.join(), /c0rrect/);
});

test("a task ends at a prompt, and cancelling one interrupts its command", async () => {
  const tasks = new TasksClientExtension();
  await using mcp = await connectOverHttp({ ...MODERN, extensions: [tasks] });
  const start = (name, input) => tasks.callTool({ name, arguments: input });
  const finish = async ({ kind, task, result }) =>
    getText(
      kind === "task" ? (await tasks.waitFor(task.taskId, { pollIntervalMs: 20 })).result : result,
    );
  await tasks.cancel((await start("exec", { command: "touch up; sleep 600" })).task.taskId);
  await waitUntil(async () => (await mcp.server.get("/sessions/shell")).body.lastExitCode === 130);

  const command = "until [ -e go ]; do sleep 0.02; done; read -p 'Sure? '";
  assert.match(await finish(await start("exec", { command, timeout: 0 })), /^state: busy/);
  const waiting = await start("wait", { id: "shell" });
  assert.equal(waiting.kind, "task");
  mcp.touch("go");
  assert.match(await finish(waiting), /^state: waiting for input\n[^]*Sure\?/);
});

test("a page rejects other sites and paths, outlasts the call, and expires with its prompt", async () => {
  await using mcp = await connectOverHttp({ ...MODERN, ...URL_ELICITATION });
  const urls = [];
  let action = "accept";
  mcp.client.setRequestHandler(
    "elicitation/create",
    ({ params }) => (urls.push(params.url), { action }),
  );
  async function waitForPage() {
    let text = await mcp.call("exec", { command: ASK, timeout: 100 });
    while (!text.startsWith("state: waiting")) text = await mcp.call("exec", { timeout: 100 });
    return text;
  }
  assert.match(await waitForPage(), /has not entered it yet/);
  assert.match(await mcp.call("wait", { id: "shell", timeout: 100 }), /has not entered it yet/);
  assert.equal(urls.length, 1);
  assert.equal((await submitForm(urls[0], { origin: "https://other.example" })).status, 403);
  assert.equal(
    await requestRawStatus(urls[0], `GET ${new URL(urls[0]).pathname}`, { host: "other.example" }),
    403,
  );
  assert.equal((await submitForm(new URL("/other", urls[0]))).status, 404);
  await mcp.call("send", { id: "shell", actions: [{ keys: ["Ctrl+C"] }] });
  await mcp.server.post("/sessions/shell/exec", { command: ASK });
  assert.equal((await submitForm(urls[0])).status, 409, "it was for the previous command");
  await mcp.server.post("/sessions/shell/input", { keys: ["Ctrl+C"] });

  action = "decline";
  assert.match(await waitForPage(), /^state: waiting for a password[^]*declined/);
  await mcp.call("wait", { id: "shell" });
  assert.equal(urls.length, 2, "the user is not asked twice");
});

for (const [era, options] of Object.entries({ 2025: {}, 2026: MODERN })) {
  test(`over stdio, a client of ${era} without tasks gets a page for each password`, async () => {
    await using box = createSandbox();
    await using mcp = await connect({
      cwd: box.path,
      env: box.env,
      options: { ...options, ...URL_ELICITATION },
    });
    mcp.client.setRequestHandler("elicitation/create", async ({ params }) => {
      await (await submitForm(params.url)).text();
      return { action: "accept" };
    });
    const text = await mcp.call("exec", { command: `echo start; ${ASK}; ${ASK}` });
    assert.match(text, /^state: done, exit code 0\nstart\n[^]*length \d+\n[^]*length \d+$/);
    assert.equal(text.match(/^state:/gm).length, 1);
  });
}

test("with --shared, sessions outlive the client and the command line sees them", async () => {
  await using box = createSandbox();
  const options = { cwd: box.path, env: { ...box.env, FROM_CLIENT: "yes" }, args: ["--shared"] };
  {
    await using mcp = await connect(options);
    assert.equal(await mcp.call("list"), "No sessions.");
    await mcp.call("exec", { command: "x=42" });
  }
  assert.equal(
    (await box.livepty(["exec", "shell", "echo $x $FROM_CLIENT ${PWD##*/}"])).stdout,
    "42 yes work\n",
  );
  await using mcp = await connect(options);
  assert.match(await mcp.call("exec", { command: "echo $x" }), /\n42$/);
});

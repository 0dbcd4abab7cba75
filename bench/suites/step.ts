// A step (send a line, wait, read the result) through the library, the tools, MCP and HTTP.
import { execFileSync } from "node:child_process";
import process from "node:process";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { openShell, spawn } from "../../mod.ts";
import { createTools } from "../../src/tools/mod.ts";
import { connect } from "../../test/mcp/connect.ts";
import { TOKEN } from "../../test/support/api_server.ts";
import { getProjectPath } from "../../test/support/runtime.ts";
import { getShellPath, openShellIn } from "../../test/support/shells.ts";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import {
  compareDurations,
  measureMs,
  quantile,
  type Row,
  scaleCount,
  type Suite,
} from "../harness.ts";
import { startServer } from "../http/start_server.ts";
import { BASH, compareStep, type Repl } from "../step/compare_step.ts";

type CallTool = (name: string, input: Record<string, unknown>) => Promise<string>;

export default [
  measureBash,
  measureRepls,
  measureExec,
  measureFishExec,
  measureTools,
  measureMcpOverStdio,
  measureMcpOverHttp,
  measureHttp,
  measureSettleCpu,
] satisfies Suite;

async function compareSessionStep(name: string, repl: Repl): Promise<Row> {
  using home = createTempDirectory();
  await using session = await spawn(repl.command, { env: { HOME: home.path } });
  await session.settle();
  return await compareStep(`a step in ${name}`, async (line) => {
    await session.submit(line);
    await session.settle();
    return session.terminal.snapshot().join("\n");
  }, repl);
}

async function compareToolStep(work: string, callTool: CallTool): Promise<Row> {
  await callTool("start", { id: "sh", command: BASH.command });
  return await compareStep(work, (submit) => callTool("send", { id: "sh", actions: [{ submit }] }));
}

async function* measureBash(): AsyncIterable<Row> {
  const row = await compareSessionStep("bash", BASH);
  yield row;
  using home = createTempDirectory();
  const output = execFileSync("node", [
    getProjectPath("bench/step/tuistory.mjs"),
    JSON.stringify(BASH),
  ], { encoding: "utf8", env: { ...process.env, HOME: home.path } });
  yield { ...row, against: "tuistory", theirs: quantile(JSON.parse(output), 0.5) };
}

async function* measureRepls(): AsyncIterable<Row> {
  yield await compareSessionStep("python", { command: ["python3", "-q"], line: "N * 7" });
  yield await compareSessionStep("sqlite3", { command: ["sqlite3"], line: "select N * 7;" });
}

async function* measureExec(): AsyncIterable<Row> {
  using home = createTempDirectory();
  await using shell = await openShell({ shell: "bash", env: { HOME: home.path } });
  yield await compareStep("`exec` in bash", async (line) => (await shell.exec(line)).output);
}

/** The baseline pastes the same line into a fish that has no shell integration. */
async function* measureFishExec(): AsyncIterable<Row> {
  using home = createTempDirectory();
  await using shell = await openShellIn(home.path, "fish 4");
  await using plain = await spawn([getShellPath("fish 4")], {
    cwd: home.path,
    env: { HOME: home.path },
  });
  await plain.settle();
  yield await compareDurations(
    "`exec` in fish 4",
    () => shell.exec("echo hello"),
    "a step in fish 4",
    () => plain.write("\x1b[200~echo hello\x1b[201~\r").then(() => plain.settle()),
    100,
  );
}

async function* measureTools(): AsyncIterable<Row> {
  await using tools = createTools();
  yield await compareToolStep(
    "a step through `createTools`",
    (name, input) => tools.find((tool) => tool.name === name)!.execute(input),
  );
}

async function* measureMcpOverStdio(): AsyncIterable<Row> {
  await using mcp = await connect();
  yield await compareToolStep("a step through MCP over stdio", mcp.call);
}

async function* measureMcpOverHttp(): AsyncIterable<Row> {
  await using server = await startServer();
  const client = new Client({ name: "bench", version: "1.0.0" });
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => client.close());
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${server.api.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
    }),
  );
  yield await compareToolStep("a step through MCP over HTTP", async (name, input) => {
    const { content } = await client.callTool({ name, arguments: input });
    return (content[0] as { text: string }).text;
  });
}

async function* measureHttp(): AsyncIterable<Row> {
  await using server = await startServer();
  const { api } = server;
  await api.post("/sessions/sh/launch", { command: BASH.command });
  yield await compareStep(
    "a step through the HTTP API",
    async (submit) =>
      JSON.stringify((await api.post("/sessions/sh/input", { submit })).body.update),
  );
}

async function* measureSettleCpu(): AsyncIterable<Row> {
  await using session = await spawn(["sleep", "100"]);
  // The first second includes garbage collection and compilation for the earlier measurements.
  await session.settle({ timeout: scaleCount(1000) });
  const before = process.cpuUsage();
  const elapsedMs = await measureMs(() => session.settle({ timeout: scaleCount(2000) }));
  const { user, system } = process.cpuUsage(before);
  const work = "CPU while `settle` waits for a busy program";
  yield { work, unit: "% of a core", ours: (user + system) / 10 / elapsedMs };
}

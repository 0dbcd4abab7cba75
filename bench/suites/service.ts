// MCP and the HTTP API with long replies, many sessions and a concurrent flood.
import assert from "node:assert/strict";
import { connect } from "../../test/mcp/connect.ts";
import {
  compareDurations,
  measureMs,
  measureSideBySide,
  quantile,
  type Row,
  scaleCount,
  type Suite,
} from "../harness.ts";
import { startServer } from "../http/start_server.ts";
import { BASH } from "../step/compare_step.ts";

export default [
  measureMcpReplies,
  measureSnapshots,
  measureLargeRead,
  measureManySessions,
] satisfies Suite;

/** Rejects if the status is not 2xx, so that an error response is never timed as a result. */
async function checkResponse<Body>(
  request: Promise<{ status: number; body: Body }>,
): Promise<Body> {
  const { status, body } = await request;
  if (status >= 300) {
    assert.fail(`Expected a 2xx status, but got ${status}: ${JSON.stringify(body)}`);
  }
  return body;
}

async function* measureMcpReplies(): AsyncIterable<Row> {
  await using mcp = await connect();
  await mcp.call("start", { id: "sh", command: BASH.command });
  const submitLine = (submit: string) => mcp.call("send", { id: "sh", actions: [{ submit }] });
  for (const [lineCount, roundCount] of [[60, 50], [200_000, 3]]) {
    const command = `seq -f 'line %g of a build log' ${scaleCount(lineCount)}`;
    yield await compareDurations(
      `an MCP step that prints ${lineCount.toLocaleString("en")} lines`,
      () => submitLine(command),
      "the same on the alternate screen",
      () => submitLine(`printf '\\e[?1049h'; ${command}; printf '\\e[?1049l'`),
      roundCount,
    );
  }
  yield await compareDurations(
    "an MCP wait for a regular expression",
    () => mcp.call("wait", { id: "sh", text: "(\\w+ )+of a \\w+ log$", regex: true }),
    "a wait for literal text",
    () => mcp.call("wait", { id: "sh", text: "of a build log" }),
    50,
  );
}

async function* measureSnapshots(): AsyncIterable<Row> {
  await using server = await startServer();
  const { api, bare } = server;
  const command = ["sh", "-c", "ls -l /usr/bin | head -40; cat"];
  await checkResponse(api.post("/sessions/full/launch", { command }));
  const path = "/sessions/full/snapshot";
  const getSnapshot = () => checkResponse(api.get(path));
  await bare.post("/", await getSnapshot(), { method: "PUT" });
  yield await compareDurations(
    "an HTTP snapshot",
    getSnapshot,
    "a hono route with the same body",
    () => checkResponse(bare.get(path)),
    500,
  );

  await checkResponse(
    api.post("/sessions/flood", { command: ["yes", "a line of an endless log"] }),
  );
  const samples = [];
  const deadline = performance.now() + scaleCount(2000);
  do samples.push(await measureMs(getSnapshot)); while (performance.now() < deadline);
  const work = "p99 of an HTTP snapshot while another session floods";
  yield { work, unit: "ms", ours: quantile(samples, 0.99) };
}

async function* measureLargeRead(): AsyncIterable<Row> {
  await using server = await startServer();
  const { api } = server;
  const command = ["sh", "-c", `seq -f 'line %g' ${scaleCount(1e6)}; cat`];
  await checkResponse(api.post("/sessions/log", { command }));
  await checkResponse(api.post("/sessions/log/settle"));
  async function measureLongestRequestMs(): Promise<number> {
    let [isReading, longestMs] = [true, 0];
    const read = api.post("/sessions/log/read", { reader: crypto.randomUUID() })
      .finally(() => isReading = false);
    while (isReading) {
      longestMs = Math.max(longestMs, await measureMs(() => api.get("/healthz")));
    }
    await checkResponse(read);
    return longestMs;
  }
  const work = "longest `/healthz` request during a `read` of a full history";
  yield { work, unit: "ms", ...await measureSideBySide(3, { ours: measureLongestRequestMs }) };
}

async function* measureManySessions(): AsyncIterable<Row> {
  await using server = await startServer();
  const { api } = server;
  for (let index = 0; index < scaleCount(200); index++) {
    await checkResponse(api.post(`/sessions/s${index}/launch`, { command: BASH.command }));
  }
  const requests = {
    "`GET /sessions`": () => api.get("/sessions"),
    "`POST /wait`": () => api.post("/wait"),
  };
  for (const [name, sendRequest] of Object.entries(requests)) {
    const median = await measureSideBySide(15, {
      ours: () => measureMs(() => checkResponse(sendRequest())),
    });
    yield { work: `${name}, 200 idle sessions`, unit: "ms", ...median };
  }
}

// `deno run -A bench/agent/password_build.ts [SECONDS]`: runs a build of two minutes that ends at a
// password prompt through `livepty mcp`, with the SDK's client, and counts the model's tool calls.
import assert from "node:assert/strict";
import process from "node:process";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { createSandbox } from "../../test/cli/sandbox.ts";
import { connect } from "../../test/mcp/connect.ts";

const PASSWORD = "open sesame";
const [seconds = "120"] = process.argv.slice(2);
const command = `echo compiling; sleep ${
  Number(seconds)
}; read -sp 'Password: ' p; echo installed \${#p}`;

await using box = createSandbox();
const tasks = new TasksClientExtension();
await using _mcp = await connect({
  cwd: box.path,
  env: box.env,
  options: {
    versionNegotiation: { mode: "auto" },
    capabilities: { elicitation: { url: {} } },
    extensions: [tasks],
  },
});

const startedAt = performance.now();
const { task } = await tasks.callTool({ name: "exec", arguments: { command } });
const { result } = await tasks.waitFor(task.taskId, {
  async onUpdate({ inputRequests = {} }) {
    for (const [key, { params }] of Object.entries(inputRequests)) {
      await tasks.update(task.taskId, { [key]: { action: "accept" } });
      // This request is the user's browser.
      await fetch(params.url, {
        method: "POST",
        body: new URLSearchParams({ password: PASSWORD }),
      });
    }
  },
});
const [{ text }] = result.content;
assert.match(text, /^state: done, exit code 0\n[^]*installed 11$/);
const elapsedSeconds = ((performance.now() - startedAt) / 1000).toFixed(1);
console.log(`${text}\n\n1 tool call, ${text.length} characters, ${elapsedSeconds} s`);

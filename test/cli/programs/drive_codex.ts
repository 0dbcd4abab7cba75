// Drives Codex on a mock model through the command line. It runs isolated.
import assert from "node:assert/strict";
import { setUpAgent, startMockModel } from "../../support/coding_agents.ts";
import { createSandbox } from "../sandbox.ts";

using model = await startMockModel();
await using box = createSandbox();
const { command, options: { env } } = setUpAgent("codex", model.url, box.path);
const variables = Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
await box.livepty(["start", "a", "--timeout", "60s", ...variables, "--", ...command]);

const ways = [(text) => ["--submit", text], (text) => ["--type", text, "--press", "Enter"]];
for (const [index, actions] of ways.entries()) {
  const wait = ["--wait", `The sum is 1${index}.`];
  const { code, stdout } = await box.livepty(["send", "a", ...actions(`add 10 ${index}`), ...wait]);
  assert.equal(code, 0, stdout);
  await box.livepty(["wait", "a"]);
}

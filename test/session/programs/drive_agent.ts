// Drives a coding agent on a mock model, and fails if a prompt is not submitted. It runs isolated.
import assert from "node:assert/strict";
import process from "node:process";
import { setUpAgent, startMockModel } from "../../support/coding_agents.ts";
import { spawnSettled } from "../../support/sessions.ts";

const [name, home] = process.argv.slice(2);
using model = await startMockModel();
const { command, options } = setUpAgent(name, model.url, home);
await using agent = await spawnSettled(command, options);

const ways = [
  (prompt) => agent.submit(prompt),
  (prompt) => agent.type(prompt).then(() => agent.press("Enter")),
  (prompt) => agent.type(`${prompt}\n`),
  (prompt) => agent.press(...prompt, "Enter"),
];
// Codex gets the first prompt while it is still starting, before it has reported any state.
for (const [index, send] of ways.entries()) {
  await send(`add 10 ${index}`);
  await agent.waitFor(`The sum is 1${index}.`);
  assert.ok(model.prompts.includes(`add 10 ${index}`), String(model.prompts));
  await agent.settle();
}

// Both agents enable the kitty keyboard protocol, in which Shift+Enter starts a new line.
await agent.type("please");
await agent.press("Shift+Enter");
await agent.submit("add 30 1");
await agent.waitFor("The sum is 31.");
assert.ok(model.prompts.includes("please\nadd 30 1"), String(model.prompts));
await agent.settle();

await agent.submit("slowly add 20 1");
assert.equal((await agent.settle()).state, "waiting");
assert.match(agent.terminal.snapshot().join("\n"), /The sum is 21/);

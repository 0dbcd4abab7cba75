// Real coding agents, set up to talk to a mock model on loopback.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import process from "node:process";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CURRENT_RELEASES_PATH, getCurrentRelease, requirePrograms } from "./programs.ts";

/**
 * Runs a command with only loopback, so that no agent can reach the network, and as the first
 * process of its own namespace, so that no daemon outlives it.
 */
export const isolateCommand = (command) => [
  ...["unshare", "--net", "--pid", "--mount-proc", "--kill-child"],
  ...process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"],
  ...["sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && "$@"; exit', "sh", ...command],
];

/** Test options that skip unless this agent can be run isolated. */
export function requireAgent(name) {
  const [unshare, ...trial] = isolateCommand(["true"]);
  const canIsolate = spawnSync(unshare, trial).status === 0;
  return canIsolate
    ? requirePrograms(getCurrentRelease(name))
    : { skip: "needs user namespaces and ip" };
}

/**
 * Serves a model that answers a prompt ending in "add A B" with "The sum is …", and one with
 * "slowly" in it only after `delay`. `prompts` lists what it was asked.
 */
export async function startMockModel(delay = 1500) {
  const prompts = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const { input, messages = input } = await json(request);
    const { content } = messages.findLast(({ role }) => role === "user");
    const prompt = content.at(-1).text ?? content;
    prompts.push(prompt);
    if (prompt.includes("slowly")) await sleep(delay);
    const [, a, b] = /add (\d+) (\d+)$/.exec(prompt) ?? [];
    const text = a ? `The sum is ${Number(a) + Number(b)}.` : "Noted.";
    response.writeHead(200, { "content-type": "text/event-stream" });
    const events = input ? createResponseEvents(text) : createCompletionEvents(text);
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    prompts,
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  };
}

const createResponseEvents = (text) => [
  { type: "response.created", response: { id: "r" } },
  {
    type: "response.output_item.done",
    item: { type: "message", role: "assistant", content: [{ type: "output_text", text }] },
  },
  { type: "response.completed", response: { id: "r" } },
];

const createCompletionEvents = (text) => [
  { choices: [{ index: 0, delta: { role: "assistant", content: text } }] },
  { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
];

const AGENTS = {
  codex: (url, home) => ({
    flags: [],
    path: ".codex/config.toml",
    config: `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "${url}" }
projects."${home}".trust_level = "trusted"
`,
  }),
  pi: (url) => ({
    flags: ["--offline", "--provider", "mock", "--model", "mock"],
    path: ".pi/agent/models.json",
    config: JSON.stringify({
      providers: {
        mock: { baseUrl: url, api: "openai-completions", apiKey: "none", models: [{ id: "mock" }] },
      },
    }),
  }),
};

/** Sets an agent up in an empty directory, and returns its command and the options to start it with. */
export function setUpAgent(name, url, home) {
  const { flags, path, config } = AGENTS[name](url, home);
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), config);
  const env = { HOME: home, PATH: CURRENT_RELEASES_PATH, LANG: "C.UTF-8" };
  return {
    command: [getCurrentRelease(name), ...flags],
    options: { cwd: home, env, clearEnv: true },
  };
}

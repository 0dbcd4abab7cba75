// An agent on the AI SDK with livepty's tools. A scripted model stands in for a real one, so that
// the example runs without an API key: pass your provider's model instead.
import { createTools } from "@livepty/livepty/tools";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";

await using terminalTools = createTools({
  beforeInput: ({ text }) => !/\bsudo\b/.test(text),
});
const tools = Object.fromEntries(
  terminalTools.map(({ name, description, inputSchema, execute }) => [
    name,
    tool({ description, inputSchema: jsonSchema(inputSchema), execute }),
  ]),
);

const { steps } = await generateText({
  model: createScriptedModel([
    ["exec", { command: 'sh -c \'printf "Deploy? "; read answer; echo "answered $answer"\'' }],
    ["send", { id: "shell", actions: [{ submit: "yes" }] }],
    ["exec", { command: "seq 300000", maxChars: 40 }],
    ["exec", { command: "sudo true" }],
  ]),
  tools,
  prompt: "Deploy the project.",
  stopWhen: isStepCount(10),
});
for (const { toolName, output } of steps.flatMap((step) => step.toolResults)) {
  console.log(`> ${toolName}\n${output}`);
}

/** Returns a model that makes these tool calls, one per step, and then stops. */
function createScriptedModel(calls: [toolName: string, input: object][]): MockLanguageModelV4 {
  const usage = {
    inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 0, text: 0, reasoning: 0 },
  };
  return new MockLanguageModelV4({
    doGenerate() {
      const [toolName, input] = calls.shift() ?? [];
      const toolCallId = crypto.randomUUID();
      return Promise.resolve({
        content: toolName
          ? [{ type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) }]
          : [],
        finishReason: { unified: toolName ? "tool-calls" : "stop", raw: undefined },
        usage,
        warnings: [],
      });
    },
  });
}

import process from "node:process";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { FROM_SOURCE } from "../cli/sandbox.ts";

/** The SDK's own client, on a new `livepty mcp`. `call` returns a reply's text, or throws it. */
export async function connect(
  { program = FROM_SOURCE, cwd, env = { ...process.env }, args: flags = [], options } = {},
) {
  const [command, ...args] = [...program, "mcp", ...flags];
  const transport = new StdioClientTransport({ command, args, cwd, env });
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(transport);
  async function call(name, input = {}, options = undefined) {
    const { content: [{ text }], isError } = await client.callTool(
      { name, arguments: input },
      options,
    );
    if (isError) throw new Error(text);
    return text;
  }
  return { client, transport, call, [Symbol.asyncDispose]: () => client.close() };
}

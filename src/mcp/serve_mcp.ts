import process from "node:process";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { LIMITS } from "../service/limits.ts";
import type { CallOperation } from "../service/operations.ts";
import { limitMessages } from "./limit_messages.ts";
import { type McpConnection, McpServerFactory } from "./server.ts";

/** JSON-RPC's error code for an invalid request. */
const INVALID_REQUEST = -32600;

/**
 * Serves MCP on stdin and stdout, and resolves when the client disconnects.
 *
 * @param call Performs the operations, in this process or in the daemon.
 */
export async function serveMcp(
  call: CallOperation,
  options: Omit<McpConnection, "isLocal">,
): Promise<void> {
  const { stdin, stdout } = process;
  const input = limitMessages(LIMITS.mcpMessageBytes, (id) => {
    const limit = `${LIMITS.mcpMessageBytes / 2 ** 20} MiB`;
    const message = `The message is larger than ${limit}, and was discarded.`;
    const error = { code: INVALID_REQUEST, message };
    stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, error })}\n`);
  });
  const factory = new McpServerFactory(call);
  serveStdio(() => factory.createServer({ ...options, isLocal: true }), {
    transport: new StdioServerTransport(stdin.pipe(input), stdout, { maxBufferSize: Infinity }),
    onerror: (error) => console.error(`livepty: ${error.message}`),
  });
  await new Promise((resolve) => {
    for (const event of ["end", "close", "error"]) stdin.on(event, resolve);
    stdout.on("error", resolve);
  });
  factory.close();
}

import { createMcpHandler } from "@modelcontextprotocol/server";
import { VERSION } from "../base/version.ts";
import type { CallOperation } from "../service/operations.ts";
import { type McpConnection, McpServerFactory } from "./server.ts";

/** MCP over Streamable HTTP. The caller must authenticate each request. */
export interface McpEndpoint {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

/**
 * Creates the handler of `/mcp`.
 *
 * @param call Performs the operations.
 * @param describeConnection Returns the properties of the client that sent a request.
 */
export function createMcpEndpoint(
  call: CallOperation,
  describeConnection: (request: Request) => Omit<McpConnection, "version">,
): McpEndpoint {
  const factory = new McpServerFactory(call);
  const handler = createMcpHandler(({ requestInfo }) =>
    factory.createServer({ version: VERSION, ...describeConnection(requestInfo!) })
  );
  return {
    fetch: (request) => handler.fetch(request),
    close() {
      factory.close();
      return handler.close();
    },
  };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createApiClient, TOKEN } from "../../test/support/api_server.ts";
import { getScriptCommand } from "../../test/support/runtime.ts";

export type Client = ReturnType<typeof createApiClient>;

/** Clients of the API and of a bare hono route, both served by a separate process. */
export async function startServer(): Promise<
  { api: Client; bare: Client } & AsyncDisposable
> {
  const [program, ...args] = getScriptCommand("bench/http/server.ts", TOKEN);
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const urls = JSON.parse(String(await once(server.stdout, "data")));
  return {
    api: createApiClient(urls.ours),
    bare: createApiClient(urls.bare),
    async [Symbol.asyncDispose]() {
      server.stdin.end();
      await once(server, "exit");
    },
  };
}

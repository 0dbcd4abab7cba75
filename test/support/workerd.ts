import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createApiClient, findFreePort, TOKEN } from "./api_server.ts";
import { getProjectPath } from "./runtime.ts";
import { createTempDirectory } from "./temp_directory.ts";
import { waitUntil } from "./wait_until.ts";

const getToolPath = (name) => getProjectPath(`node_modules/.bin/${name}`);

/** Runs a worker in workerd with the example's configuration, and returns a client. */
export async function serveWorker(entry, configure = (config) => config) {
  await using stack = new AsyncDisposableStack();
  const directory = stack.use(createTempDirectory()).path;
  const bundle = join(directory, "dist/worker.js");
  const flags = ["--external", "node:*", "--outfile", bundle];
  execFileSync(getToolPath("bun"), ["build", getProjectPath(entry), ...flags]);
  const config = readFileSync(getProjectPath("examples/edge/config.capnp"), "utf8");
  writeFileSync(join(directory, "config.capnp"), configure(config));

  const address = `127.0.0.1:${await findFreePort()}`;
  const args = ["serve", "config.capnp", `--socket-addr=http=${address}`];
  const workerd = spawn(getToolPath("workerd"), args, {
    cwd: directory,
    env: { ...process.env, LIVEPTY_TOKEN: TOKEN },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(workerd, "exit");
  stack.defer(() => exited);
  stack.defer(() => workerd.kill("SIGKILL"));
  const client = createApiClient(`http://${address}`);
  await waitUntil(() => client.get("/healthz").catch(() => assert.equal(workerd.exitCode, null)));
  const running = stack.move();
  return {
    ...client,
    bundle: readFileSync(bundle, "utf8"),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

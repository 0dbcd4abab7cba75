import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createApiClient, findFreePort } from "./api_server.ts";
import { requirePrograms } from "./programs.ts";
import { getProjectPath } from "./runtime.ts";
import { waitUntil } from "./wait_until.ts";

/** Debian leaves /usr/sbin off the `PATH` of users other than root. */
const NGINX = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";

/** The options of a test that needs it. */
export const requireNginx = () => NGINX === "nginx" ? requirePrograms(NGINX) : {};

/** Runs nginx with the manual's configuration, in which only the ports are changed. */
export async function startProxy(directory, servers) {
  const ports = [await findFreePort(), ...servers.map(({ url }) => new URL(url).port)];
  const [, documented] = readFileSync(getProjectPath("docs/proxy.md"), "utf8").match(
    /```nginx\n([^`]+)/,
  );
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`).join("\n");
  writeFileSync(
    join(directory, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary}
    ${documented.replace(/:770(\d)/g, (_, index) => `:${ports[index]}`)} }`,
  );
  const nginx = spawn(NGINX, ["-p", directory, "-c", "nginx.conf", "-e", "stderr"], {
    stdio: ["ignore", "inherit", "inherit"],
  });
  const exited = once(nginx, "exit");
  const client = createApiClient(`http://127.0.0.1:${ports[0]}`);
  await waitUntil(() => client.get("/healthz").catch(() => assert.equal(nginx.exitCode, null)));
  return {
    ...client,
    async [Symbol.asyncDispose]() {
      nginx.kill("SIGKILL");
      await exited;
    },
  };
}

import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { createApi, listen } from "../../src/http/mod.ts";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import { createApiClient, readEvents, TOKEN } from "../support/api_server.ts";
import { runtime } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

test("it listens on loopback, and names a port that is in use", async () => {
  const api = createApi({ token: TOKEN });
  await using listener = await listen(api, { hostname: "" });
  assert.match(listener.url, /^http:\/\/127\.0\.0\.1:\d+$/);
  const port = Number(new URL(listener.url).port);
  await assert.rejects(listen(api, { port }), { code: "EADDRINUSE" });
  await assert.rejects(listen(api, { port: 65_536 }), RangeError);
  await assert.rejects(listen(api, { host: "::1" }), { name: "TypeError", message: /"hostname"/ });
});

test("it listens on a Unix socket", async () => {
  using directory = createTempDirectory();
  const socketPath = join(directory.path, "api.sock");
  await using _ = await listen(createApi({ token: TOKEN }), { path: socketPath });
  const headers = { authorization: `Bearer ${TOKEN}` };
  const [response] = await once(get({ socketPath, path: "/sessions", headers }), "response");
  assert.equal((await response.toArray()).join(""), '{"sessions":[]}');
});

test("closing does not wait for clients that stay", async () => {
  const api = createApi({ token: TOKEN });
  api.expose("a", new LiveTerminal());
  const listener = await listen(api);
  const client = createApiClient(listener.url);
  using _ = await client.attach("a", { stalled: true });
  const stream = readEvents(await client.open("/sessions/a/events"));
  await stream.next();
  await listener.close();
  await assert.rejects(client.get("/healthz", { headers: { connection: "close" } }));
  await api.close();
  await Array.fromAsync(stream).catch(() => {});
});

test("the reply to a request that closes the server arrives", async () => {
  let closed;
  const api = createApi({
    token: TOKEN,
    host: localHost,
    onEmpty: () => closed = listener.close(),
  });
  const listener = await listen(api);
  const client = createApiClient(listener.url);
  await client.post("/sessions/a", { command: ["cat"] });
  assert.equal((await client.delete("/sessions/a")).body.id, "a");
  await closed;
});

for (const part of ["head", "body"]) {
  test(`closing aborts a request whose ${part} is half sent`, async () => {
    const listener = await listen(createApi({ token: TOKEN }));
    const head = `Host: localhost\r\nAuthorization: Bearer ${TOKEN}\r\n`;
    const rest = part === "body" ? "Content-Length: 9\r\n\r\nabc" : "Content-Le";
    const socket = connect(Number(new URL(listener.url).port), "127.0.0.1").on("error", () => {});
    const closed = new Promise((resolve) => socket.on("close", resolve));
    socket.write(`GET /healthz HTTP/1.1\r\n${head}\r\nPOST /render HTTP/1.1\r\n${head}${rest}`);
    await once(socket, "data");
    await listener.close();
    await closed;
  });
}

const ownServer = { skip: runtime === "node" && "Node has no server that takes a fetch handler" };

test(
  "on the runtime's own server, waits and streams outlive the idle timeout",
  ownServer,
  async () => {
    const api = createApi({ token: TOKEN, host: localHost });
    const address = { hostname: "127.0.0.1", port: 0 };
    // Bun checks for idle connections every 4 seconds. Deno has no such timeout.
    const [server, timeout] = runtime === "bun"
      ? [
        Bun.serve({ ...address, fetch: api.fetch, websocket: api.websocket, idleTimeout: 1 }),
        4500,
      ]
      : [Deno.serve({ ...address, onListen() {} }, api.fetch), 100];
    try {
      const client = createApiClient(`http://127.0.0.1:${server.port ?? server.addr.port}`);
      await client.post("/sessions/a", { command: ["sleep", "600"] });
      using attached = await client.attach("a");
      const stream = Array.fromAsync(readEvents(await client.open("/sessions/a/events")));
      assert.equal((await client.post("/sessions/a/wait", { timeout })).body.state, "busy");
      await client.delete("/sessions/a");
      assert.equal((await stream).at(-1).event, "exit");
      assert.equal(await attached.closed, 1000);
    } finally {
      await api.close();
      await (server.shutdown?.() ?? server.stop(true));
    }
  },
);

import assert from "node:assert/strict";
import { test } from "node:test";
import * as library from "../../mod.ts";
import * as client from "../../src/client/mod.ts";
import { findFreePort, READ_TOKEN, startApiServer, TOKEN } from "../support/api_server.ts";
import { requireNginx, startProxy } from "../support/nginx.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { serveWorker } from "../support/workerd.ts";
import { CONTRACT } from "./contract.ts";

const { connect, ServiceError } = client;
const serve = () => startApiServer({ host: library.localHost });
const remote = (url) => ({ ...client, ...connect({ url, token: TOKEN }) });

for (const [name, holds] of Object.entries(CONTRACT)) {
  test(`local: ${name}`, () => holds(library));

  test(`remote: ${name}`, async () => {
    await using server = await serve();
    await holds(remote(server.url));
    assert.equal(server.api.sessionCount, 0);
  });
}

test("the contract holds through nginx, over two servers", requireNginx(), async () => {
  using directory = createTempDirectory();
  await using one = await serve();
  await using two = await serve();
  await using proxy = await startProxy(directory.path, [one, two]);
  for (const holds of Object.values(CONTRACT)) await holds(remote(proxy.url));
  assert.deepEqual(await remote(`${proxy.url}/one/`).sessions(), []);

  await Promise.all([one, two].map((server) => server[Symbol.asyncDispose]()));
  await assert.rejects(remote(proxy.url).run(["true"]), { code: "unavailable", message: /502/ });
});

test("the contract holds from workerd, in a bundle with no server or emulator", async () => {
  await using server = await serve();
  const loopback = `services = [(name = "internet", network = (allow = ["127.0.0.1/32"])), `;
  await using worker = await serveWorker(
    "test/client/contract_worker.js",
    (config) => config.replace("services = [", loopback),
  );
  assert.doesNotMatch(worker.bundle, /node_modules\/(?!leven\/)|dlopen/);
  for (const name in CONTRACT) {
    assert.equal((await worker.post("/", { name, url: server.url })).body, "ok", name);
  }
});

test("a session is listed, and another client opens it by its name", async () => {
  await using server = await serve();
  await using first = await remote(server.url).spawn(["cat"], { id: "demo" });
  await first.submit("hello");
  await first.settle();

  const watcher = connect({ url: server.url, token: READ_TOKEN });
  const [{ id, program, state }] = await watcher.sessions();
  assert.deepEqual([id, program, state], ["demo", "cat", "waiting"]);
  const second = await watcher.session("demo");
  assert.equal(second.pid, first.pid);
  assert.equal(await second.terminal.format("text"), "hello\nhello\n");
  assert.equal((await second.terminal.format("png"))[0], 0x89);
  await assert.rejects(second.type("a"), { name: "ServiceError", code: "forbidden" });
  await assert.rejects(first.exec("true"), { code: "unsupported" });
  await assert.rejects(remote(server.url).spawn(["cat"], { id: "demo" }), { code: "exists" });
});

test("a wrong address, token, name or option is named", async () => {
  await using server = await serve();
  const { url } = server;
  assert.throws(() => connect({ url: "localhost:7700", token: TOKEN }), /url must be an HTTP URL/);
  assert.throws(() => connect({ url }), /token must be a string/);
  await assert.rejects(connect({ url, token: "wrong" }).sessions(), { code: "unauthorized" });
  for (const id of ["none", ".."]) {
    await assert.rejects(remote(url).session(id), { code: "not_found" });
  }
  await assert.rejects(remote(url).run(["true"], { observer: {} }), /"observer".*output\(\)/);
  const closed = `http://127.0.0.1:${await findFreePort()}`;
  await assert.rejects(
    remote(closed).sessions(),
    (error) => error instanceof ServiceError && error.message.includes(closed),
  );
});

test("a fetch of the caller's own sends the requests", async () => {
  await using server = await serve();
  const fetch = (url, init) => server.api.fetch(new Request(url, init));
  const host = connect({ url: "http://localhost", token: TOKEN, fetch });
  assert.equal((await host.run(["echo", "hi"], new library.PtyIo())).stdout, "hi\r\n");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { waitUntil } from "../support/wait_until.ts";
import { serveWorker } from "../support/workerd.ts";

test("the edge example renders in workerd, and can start nothing", async () => {
  await using client = await serveWorker("examples/edge/worker.ts");
  assert.doesNotMatch(client.bundle, /bun:ffi|dlopen|xterm-screen/);
  const body = "10%\r100%\n\x1b[32m日本 done\x1b[0m\n";
  assert.equal((await client.post("/render", {}, { body })).body, "100%\n日本 done\n");
  const svg = await client.post("/render?format=svg&screen=true", {}, { body });
  assert.match(svg.body, /^<svg[^]*done/);
  assert.ok(client.bundle.length < 2e6, "PNG's renderer and fonts are omitted");
  assert.match((await client.post("/render?format=png", {}, { body })).body.error.message, /svg/);
  assert.equal((await client.get("/openapi.json")).status, 200);
  assert.equal((await client.post("/render", {}, { body, token: "" })).status, 401);
  assert.equal((await client.post("/run", { command: ["true"] })).status, 403);
});

test("a screen that a Durable Object exposes can be attached to", async () => {
  const settings = `
    durableObjectNamespaces = [(className = "Screen", uniqueKey = "screen")],
    durableObjectStorage = (inMemory = void),
    bindings = [(name = "SCREEN", durableObjectNamespace = "Screen"), `;
  await using client = await serveWorker(
    "test/http/workers/screen.js",
    (config) => config.replace("bindings = [", settings),
  );
  await client.post("/feed", {}, { body: "one" });
  using viewer = await client.attach("a");
  assert.deepEqual(viewer.mirror.snapshot(), ["one"]);
  await client.post("/feed", {}, { body: " two" });
  await waitUntil(() => viewer.mirror.snapshot()[0] === "one two");
  viewer.socket.send(Uint8Array.of(120));
  assert.equal((await waitUntil(() => viewer.ofType("error")[0])).code, "forbidden");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { createApi } from "../../src/http/mod.ts";
import { listRoutes } from "../../src/http/routes.ts";
import { READ_TOKEN, requestRawStatus, startApiServer, TOKEN } from "../support/api_server.ts";

const PRIVATE = [
  ...listRoutes().map(([, [method, path]]) => [method, path.replace(":id", "a")]),
  ["POST", "/render"],
  ["GET", "/sessions/a/events"],
  ["GET", "/sessions/a/attach"],
  ["GET", "/openapi.json"],
  ["GET", "/nowhere"],
];
const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};
const authorization = `Bearer ${TOKEN}`;

test("every route but /healthz needs the token, in its header", async () => {
  await using server = await startApiServer();
  server.screen("a");
  for (const [method, path] of PRIVATE) {
    for (const token of ["", "wrong", TOKEN.slice(0, -1), TOKEN + TOKEN]) {
      const { status, body } = await server.get(`${path}?token=${TOKEN}`, { method, token });
      assert.deepEqual([status, body.error.code], [401, "unauthorized"], `${method} ${path}`);
      assert.ok(!body.error.message.includes(TOKEN.slice(0, -1)));
    }
  }
  assert.deepEqual((await server.get("/healthz", { token: "" })).body, { ok: true });
  const headers = { authorization: `bearer ${TOKEN}` };
  assert.equal((await server.get("/sessions", { headers })).status, 200);
});

test("the read token is read-only", async () => {
  await using server = await startApiServer();
  server.screen("a");
  const refused = [];
  for (const [name, [method, path]] of listRoutes()) {
    const { body } = await server.get(path.replace(":id", "a"), { method, token: READ_TOKEN });
    if (body.error?.message === "This token is read-only.") refused.push(name);
  }
  assert.deepEqual(
    refused.sort().join(" "),
    "adopt close exec input launch resize result run send signal start start stop",
  );
});

test("a foreign Host or Origin is rejected on every route, even with the token", async () => {
  await using server = await startApiServer({ viewer: { "/": { type: "text/html", body: "" } } });
  const foreign = [
    { host: "other.test" },
    { host: "localhost.other.test" },
    { origin: "http://other.test" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ];
  for (const [method, path] of [...PRIVATE, ["GET", "/healthz"], ["GET", "/"]]) {
    for (const headers of foreign) {
      const status = await requestRawStatus(server.url, `${method} ${path}`, {
        authorization,
        ...headers,
      });
      assert.equal(status, 403, `${method} ${path} ${JSON.stringify(headers)}`);
    }
  }
});

test("an upgrade is checked like any request", async () => {
  await using server = await startApiServer();
  server.screen("a");
  const status = (headers) =>
    requestRawStatus(server.url, "GET /sessions/a/attach", { ...UPGRADE, ...headers });
  const offer = (names) => status({ "sec-websocket-protocol": names });
  assert.equal(await status({ authorization, origin: server.url }), 101);
  assert.equal(await status({ authorization, origin: "http://other.test" }), 403);
  assert.equal(await status({ authorization, host: "other.test" }), 403);
  assert.equal(await status({}), 401);
  assert.equal(await offer(`livepty, bearer.${TOKEN}`), 101);
  assert.equal(await offer("livepty, bearer.%ff%"), 401);
  assert.equal(await offer(`bearer.${TOKEN}`), 400);
  assert.equal((await server.get("/sessions/a/attach")).status, 400);
});

test("allowed hosts and origins are accepted, in any spelling", async () => {
  await using server = await startApiServer({
    allowedHosts: ["PTY.test:8443", "fd00::1"],
    allowedOrigins: ["https://App.test/"],
  });
  for (const host of ["pty.test", "Pty.Test:443", "[fd00::1]:80", "localhost:1", "[::1]"]) {
    assert.equal(await requestRawStatus(server.url, "GET /healthz", { host }), 200, host);
  }
  const origin = "https://app.test";
  const preflight = await server.get("/sessions", {
    method: "OPTIONS",
    token: "",
    headers: { origin, "access-control-request-headers": "authorization" },
  });
  assert.equal(preflight.headers.get("access-control-allow-headers"), "authorization");
  for (const [token, status] of [[TOKEN, 200], ["wrong", 401]]) {
    const reply = await server.get("/sessions", { token, headers: { origin } });
    assert.deepEqual([reply.status, reply.headers.get("access-control-allow-origin")], [
      status,
      origin,
    ]);
  }
  server.screen("a");
  const headers = { ...UPGRADE, authorization, origin };
  assert.equal(await requestRawStatus(server.url, "GET /sessions/a/attach", headers), 101);
});

test("invalid options throw, naming the option", () => {
  for (const token of [undefined, "", "two words", "é", "line\n"]) {
    assert.throws(() => createApi({ token }), { name: "TypeError", message: /^token/ });
  }
  const bad = {
    readToken: TOKEN,
    allowedHosts: ["https://pty.test"],
    allowedOrigins: ["app.test"],
    maxSessions: 0,
  };
  for (const [name, value] of Object.entries(bad)) {
    assert.throws(() => createApi({ token: TOKEN, [name]: value }), new RegExp(name));
  }
});

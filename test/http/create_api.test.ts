import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { createApi } from "../../src/http/mod.ts";
import { listRoutes } from "../../src/http/routes.ts";
import { LIMITS } from "../../src/service/limits.ts";
import { LiveTerminal } from "../../src/terminal/live_terminal.ts";
import { startApiServer, TOKEN } from "../support/api_server.ts";

test("a snapshot comes as JSON and in every format", async () => {
  await using server = await startApiServer();
  server.screen("a", "\x1b]0;Title\x07one\r\n\x1b[31m<two>");
  const snapshot = (query = "") => server.get(`/sessions/a/snapshot${query}`);
  const { revision, ...plain } = (await snapshot()).body;
  assert.deepEqual(plain, {
    lines: ["one", "<two>"],
    cursor: { row: 1, col: 5 },
    size: { rows: 24, cols: 80 },
    title: "Title",
    progress: "",
    altScreen: false,
  });
  const json = (await snapshot("?format=json&maxLines=1")).body;
  assert.deepEqual(json.lines, ["<two>"]);
  assert.deepEqual(json.spans, [[{ text: "<two>", width: 5, fg: 1 }]]);
  assert.equal(json.revision, revision);
  assert.equal((await snapshot("?format=text")).body, "one\n<two>\n");
  assert.ok((await snapshot("?format=ansi")).body.includes("31m<two>"));
  for (
    const picture of [
      await server.open("/sessions/a/snapshot?format=png"),
      await server.open("/render?format=png", { method: "POST", body: "log" }),
    ]
  ) {
    assert.equal(picture.headers.get("content-type"), "image/png");
    assert.equal(String.fromCharCode(...(await picture.bytes()).slice(1, 4)), "PNG");
  }
  for (const format of ["html", "svg"]) {
    const { headers, body } = await snapshot(`?format=${format}`);
    assert.match(headers.get("content-type"), new RegExp(format));
    assert.match(headers.get("content-security-policy"), /default-src 'none'/);
    assert.ok(body.includes("two") && !body.includes("<two>"));
  }
});

test("readers do not consume each other's changes", async () => {
  await using server = await startApiServer();
  const terminal = server.screen("a", "one");
  const diff = async (since) => (await server.get(`/sessions/a/diff?since=${since}`)).body;
  const first = await diff(0);
  assert.deepEqual(first.update, { kind: "full", lines: ["one"] });
  terminal.feed("\r\n\x1b[7mtwo\x1b[0m");
  const second = await diff(first.revision);
  assert.deepEqual(second.update, { kind: "diff", changes: [{ row: 2, text: "two" }] });
  assert.deepEqual(second.highlighted, [{ row: 2, text: "two", position: { row: 1, col: 0 } }]);
  assert.deepEqual(await diff(first.revision), second);
  assert.deepEqual((await diff(second.revision)).update, { kind: "unchanged" });
  terminal.resize({ rows: 10, cols: 40 });
  assert.equal((await diff(second.revision)).update.kind, "full");
});

test("a revision of an earlier session of that name gives the full screen", async () => {
  await using server = await startApiServer();
  const exposed = server.api.expose("a", new LiveTerminal());
  const { revision } = (await server.get("/sessions/a/snapshot")).body;
  exposed[Symbol.dispose]();
  assert.equal((await server.get("/sessions/a")).status, 404);
  server.screen("a");
  await server.get("/sessions/a/snapshot");
  assert.equal((await server.get(`/sessions/a/diff?since=${revision}`)).body.update.kind, "full");
});

test("with no host nothing starts, and nothing exposed can be driven", async () => {
  await using server = await startApiServer();
  server.screen("a");
  const replies = [
    await server.post("/run", { command: ["true"] }),
    await server.post("/sessions"),
    await server.post("/sessions/a/input", { text: "x" }),
    await server.post("/sessions/a/resize", { rows: 5, cols: 5 }),
    await server.post("/sessions/a/signal"),
    await server.post("/sessions/a/exec", { command: "true" }),
    await server.delete("/sessions/a"),
  ];
  assert.deepEqual(new Set(replies.map(({ status }) => status)), new Set([403]));
  assert.equal(server.api.sessionCount, 1);
  assert.throws(() => server.screen("a"), /already exists/);
  assert.throws(() => server.screen("a/b"), /letters, digits/);
});

test("bad input gets a 400 that names the field", async () => {
  await using server = await startApiServer();
  const cases = [
    ["/run", { command: "ls -l" }, /^command: .*array/],
    ["/run", { command: [] }, /^command/],
    ["/run", { command: ["a\0"] }, /^command\.0: .*NUL/],
    ["/run", { command: ["ls"], timeout: LIMITS.waitMs + 1 }, /^timeout/],
    ["/run?timeout=1", { command: ["ls"] }, /^timeout/],
    ["/sessions", { comand: ["ls"] }, /comand/],
    ["/sessions", { id: "../x" }, /^id/],
    ["/sessions", { size: { rows: 1001, cols: 80 } }, /^size\.rows/],
    ["/sessions", { env: { "A=B": "" } }, /^env\.A=B/],
    ["/sessions/a", { id: "b" }, /^id/],
    ["/sessions/a/input", {}, /Exactly one of text/],
    ["/sessions/a/input", { text: "a", keys: ["Enter"] }, /actions/],
    ["/sessions/a/input", { actions: [{ text: "a" }, {}] }, /^actions\.1/],
    ["/sessions/a/input", { actions: Array(1001).fill({ text: "" }) }, /^actions: .*1000/],
    ["/sessions/a/wait", [], /JSON object/],
  ];
  for (const [path, body, message] of cases) {
    const { status, body: { error } } = await server.post(path, body);
    assert.deepEqual([status, error.code], [400, "invalid"], `${path} ${message}`);
    assert.match(error.message, message);
  }
  for (const query of ["maxLines=-1", "maxLines=many", "format=pdf", "maxlines=1"]) {
    const { status, body } = await server.get(`/sessions/a/snapshot?${query}`);
    assert.equal(status, 400);
    assert.ok(body.error.message.includes(query.split("=")[0]));
  }
});

test("an unknown option is rejected, with the closest valid one", () => {
  const expected = { name: "TypeError", code: "invalid", message: /"readtoken".*"readToken"/ };
  assert.throws(() => createApi({ token: TOKEN, readtoken: "x" }), expected);
});

test("a TypeError of the server's own is a logged 500, and a host can reject", async () => {
  const bug = new TypeError("undefined is not a function");
  const rejection = Object.assign(new Error("Not here."), { code: "forbidden" });
  const host = {
    ...localHost,
    run: () => Promise.reject(bug),
    spawn: () => Promise.reject(rejection),
  };
  await using server = await startApiServer({ host });
  const [log, logged] = [console.error, []];
  console.error = (error) => logged.push(error);
  try {
    assert.equal((await server.post("/run", { command: ["true"] })).status, 500);
    assert.equal((await server.post("/sessions", { command: ["true"] })).status, 403);
  } finally {
    console.error = log;
  }
  assert.deepEqual(logged, [bug]);
});

test("a body may have a BOM, but must be UTF-8 and within the limit", async () => {
  await using server = await startApiServer();
  const status = async (body) =>
    (await server.post("/sessions/a/input", {}, { body, duplex: "half" })).status;
  assert.equal(await status('\ufeff{"text": "a"}\r\n'), 404);
  assert.equal(await status(Uint8Array.from('{"text": "\xe9"}', (c) => c.charCodeAt(0))), 400);
  assert.equal(await status('{"text": '), 400);
  assert.equal(await status(JSON.stringify({ keys: Array(LIMITS.valueCount).fill(1) })), 413);

  const huge = new Blob([" ".repeat(LIMITS.bodyBytes + 1)]);
  for (const headers of [{}, { "content-length": String(huge.size) }]) {
    const request = new Request("http://localhost/run", {
      method: "POST",
      body: huge.stream(),
      duplex: "half",
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
    assert.equal((await server.api.fetch(request)).status, 413);
  }
});

test("/render gives a transcript or the last screen", async () => {
  await using server = await startApiServer();
  const render = (query, body) => server.post(`/render?${query}`, {}, { body });
  const log = "10%\r100%\n\x1b[32mdone\x1b[0m\nbye";
  assert.equal((await render("", log)).body, "100%\ndone\nbye\n");
  assert.equal((await render("screen=true&rows=2", log)).body, "done\nbye\n");
  assert.equal((await render("format=json", log)).body[1].spans[0].fg, 2);
  assert.equal((await render("", "é".repeat(50_001))).body, `${"é".repeat(50_001)}\n`);
  assert.match((await render("cols=0", log)).body.error.message, /^cols/);
  const form = new FormData();
  form.set("file", new Blob([log]));
  assert.match((await render("", form)).body.error.message, /not a form/);

  const cast =
    '{"version": 2, "width": 80, "height": 24}\n[0, "o", "a\\r\\n"]\nbroken\n[1, "o", "b"]\n';
  const { status, body } = await render("", cast);
  assert.equal(status, 400);
  assert.match(body.error.message, /^Line 3/);
});

test("the OpenAPI document has every route, with its fields", async () => {
  await using server = await startApiServer();
  const { openapi, paths, components: { schemas } } = (await server.get("/openapi.json")).body;
  assert.equal(openapi, "3.1.0");
  for (const [, [method, path]] of listRoutes()) {
    assert.ok(paths[path.replace(":id", "{id}")][method.toLowerCase()].description, path);
  }
  const run = schemas.RunRequest;
  for (const { requestBody, responses } of Object.values(paths).flatMap(Object.values)) {
    for (const { content } of [requestBody ?? {}, ...Object.values(responses)]) {
      const { $ref, properties } = content?.["application/json"]?.schema ?? {};
      assert.ok(!properties && (!$ref || schemas[$ref.split("/").at(-1)]), "objects are named");
    }
  }
  for (const [name, { properties = {} }] of Object.entries(schemas)) {
    assert.doesNotMatch(
      JSON.stringify(Object.values(properties)),
      /"properties":/,
      `${name} has an unnamed object`,
    );
  }
  assert.deepEqual(run.required, ["command"]);
  assert.deepEqual(run.properties.command.items, { type: "string" });
  const { parameters } = paths["/sessions/{id}/diff"].get;
  assert.deepEqual(parameters.map(({ name }) => name), ["id", "since", "threshold"]);
});

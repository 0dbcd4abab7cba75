import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost, spawn } from "../../../mod.ts";
import { READ_TOKEN, startApiServer } from "../../support/api_server.ts";
import { waitUntil } from "../../support/wait_until.ts";

const shows = (client, text) => waitUntil(() => client.mirror.snapshot().join("\n").includes(text));

test("a late joiner gets the screen and the modes, then the changes, and never a query", async () => {
  await using server = await startApiServer();
  const modes = "\x1b[?1h\x1b[?2004h\x1b[?1002;1006h\x1b[?25l";
  const size = { rows: 5, cols: 20 };
  const terminal = server.screen("a", `${modes}\x1b[1;41mred\x1b[0m 日本🫠e\u0301!\r\nx`, size);
  using client = await server.attach("a");
  const state = (of) => [of.styledSnapshot(), of.modes, of.cursorPosition, of.size];
  assert.deepEqual(state(client.mirror), state(terminal));

  terminal.feed(
    "\x1b[c\x1b[6n\x1b]11;?\x07\x1b[?1002l\x1b[?1l\x1b[H\x1b[2K\x1b[5;1H" + "y".repeat(20),
  );
  await shows(client, "yyy");
  assert.deepEqual(state(client.mirror), state(terminal));
  terminal.resize({ rows: 8, cols: 10 });
  await waitUntil(() => client.mirror.size.cols === 10);
  assert.deepEqual(state(client.mirror), state(terminal));
  assert.deepEqual(client.replies, []);
});

test("a client types, resizes, and receives the exit after the last screen", async () => {
  await using server = await startApiServer({ host: localHost });
  const command = ["sh", "-c", 'read a; read b; stty size; echo "got $a$b"; exit 3'];
  await server.post("/sessions/a", { command });
  using client = await server.attach("a");
  assert.deepEqual(client.messages[0], { type: "hello", writable: true });
  client.send({ type: "resize", rows: 10, cols: 30 });
  client.send({ type: "input", data: "é\r" });
  client.socket.send(new TextEncoder().encode("!\r"));
  assert.equal(await client.closed, 1000);
  assert.deepEqual(client.mirror.snapshot(), ["é", "!", "10 30", "got é!"]);
  assert.deepEqual(client.messages.at(-1), { type: "exit", exitCode: 3, signal: null });

  using late = await server.attach("a");
  await late.closed;
  assert.deepEqual(late.mirror.snapshot(), client.mirror.snapshot());
});

test("the read token and an exposed session accept no input and no size", async () => {
  await using server = await startApiServer({ host: localHost });
  await using session = await spawn(["cat"]);
  server.api.expose("exposed", session);
  await server.post("/sessions/own", { command: ["cat"] });
  for (const [id, options] of [["exposed", {}], ["own", { token: READ_TOKEN }]]) {
    using client = await server.attach(id, options);
    assert.equal(client.messages[0].writable, false);
    client.send({ type: "input", data: "x" });
    client.socket.send(new Uint8Array([120]));
    client.send({ type: "resize", rows: 5, cols: 5 });
    await waitUntil(() => client.ofType("error").length === 3);
    assert.ok(client.ofType("error").every(({ code }) => code === "forbidden"));
    await server.post(`/sessions/${id}/wait`);
    const { lines, size } = (await server.get(`/sessions/${id}/snapshot`)).body;
    assert.deepEqual([lines, size.rows], [[], 24]);
  }
  await server.api.close();
  await session.submit("still mine");
  await session.waitFor("still mine");
});

test("an invalid message is rejected and the socket stays open", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a", { command: ["cat"] });
  using client = await server.attach("a");
  client.socket.send("ls");
  client.send({ type: "resize", rows: 0, cols: 5 });
  client.send({ type: "input", data: "fine" });
  await shows(client, "fine");
  const [notJson, badSize] = client.ofType("error");
  assert.match(notJson.message, /JSON/);
  assert.match(badSize.message, /^rows/);
});

test("under a flood a stalled client is sent nothing more, and then catches up", async () => {
  await using server = await startApiServer({ host: localHost });
  const command = ["sh", "-c", "trap 'echo; echo over; exec cat' INT; yes | cat -n"];
  await server.post("/sessions/a", { command });
  using stalled = await server.attach("a", { stalled: true });
  using live = await server.attach("a");
  await waitUntil(() => live.ofType("screen").length > 10);
  live.send({ type: "input", data: "\x03" });
  await shows(live, "over");
  assert.equal(stalled.ofType("screen").length, 1);
  stalled.stalled = false;
  stalled.send({ type: "ack" });
  await shows(stalled, "over");
});

test("numbered input is confirmed, and written once over two connections", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a", { command: ["cat"] });
  for (const pieces of [["a", "b"], ["a", "b", "c."]]) {
    using client = await server.attach("a");
    pieces.forEach((data, number) => client.send({ type: "input", data, sender: "me", number }));
    await waitUntil(() => client.ofType("taken").length === pieces.length);
  }
  using client = await server.attach("a");
  await shows(client, ".");
  assert.deepEqual(client.mirror.snapshot(), ["abc."]);
});

test("a borrowed size is restored in any order, unless another was set meanwhile", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a", { command: ["cat"] });
  using first = await server.attach("a");
  using second = await server.attach("a");
  async function rowsAfter(client, message) {
    const count = client.ofType("taken").length;
    client.send(message);
    client.send({ type: "input", data: "", number: count });
    await waitUntil(() => client.ofType("taken").length > count);
    return (await server.get("/sessions/a")).body.size.rows;
  }
  const borrow = (rows) => ({ type: "resize", rows, cols: 80, borrow: true });
  assert.equal(await rowsAfter(first, borrow(30)), 30);
  assert.equal(await rowsAfter(second, borrow(40)), 40);
  assert.equal(await rowsAfter(first, { type: "restore" }), 40);
  assert.equal(await rowsAfter(second, { type: "restore" }), 24);
  assert.equal(await rowsAfter(first, borrow(30)), 30);
  await server.post("/sessions/a/resize", { rows: 50, cols: 80 });
  assert.equal(await rowsAfter(first, { type: "restore" }), 50);
});

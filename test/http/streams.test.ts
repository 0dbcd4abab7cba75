import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { READ_TOKEN, readEvents, startApiServer, TOKEN } from "../support/api_server.ts";
import { waitUntil } from "../support/wait_until.ts";

test("events rebuild the screen, and end with the exit", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a", { command: ["sh", "-c", "read a; echo got $a; exit 4"] });
  const stream = readEvents(await server.open("/sessions/a/events"));
  assert.deepEqual((await stream.next()).value.data.update, { kind: "full", lines: [] });
  await server.post("/sessions/a/input", { submit: "it" });
  const rest = await Array.fromAsync(stream);
  assert.deepEqual(rest.pop().data, { exitCode: 4, signal: null });
  const lines = [];
  for (const { row, text } of rest.flatMap(({ data }) => data.update.changes ?? [])) {
    lines[row - 1] = text;
  }
  assert.deepEqual(lines, ["it", "got it"]);
});

test("a client that has received the exit gets 204 when it reconnects", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a/launch", { command: ["echo", "hi"], timeout: 30_000 });
  const resume = (id) => server.open("/sessions/a/events", { headers: { "last-event-id": id } });
  const [screen, exit] = await Array.fromAsync(readEvents(await resume("")));
  assert.equal((await Array.fromAsync(readEvents(await resume(screen.id)))).at(-1).event, "exit");
  assert.equal((await resume(exit.id)).status, 204);
});

test("Last-Event-ID resumes with a diff", async () => {
  await using server = await startApiServer();
  const terminal = server.screen("a", "one");
  const first = async (headers) => {
    for await (const event of readEvents(await server.open("/sessions/a/events", { headers }))) {
      return event;
    }
  };
  const { id } = await first();
  terminal.feed("\r\ntwo");
  const { data } = await first({ "last-event-id": id });
  assert.deepEqual(data.update, { kind: "diff", changes: [{ row: 2, text: "two" }] });
});

test("changes coalesce while a client is not reading", async () => {
  await using server = await startApiServer();
  const terminal = server.screen("a", "0");
  const headers = { authorization: `Bearer ${TOKEN}` };
  const request = new Request("http://localhost/sessions/a/events", { headers });
  const reader = (await server.api.fetch(request)).body.getReader();
  await reader.read();
  using pacer = await server.attach("a");
  for (let count = 1; count <= 9; count++) {
    terminal.feed(`\r${count}`);
    await waitUntil(() => pacer.mirror.snapshot()[0] === String(count));
  }
  let eventCount = 1;
  while (!new TextDecoder().decode((await reader.read()).value).includes('"text":"9"')) {
    eventCount++;
  }
  assert.ok(eventCount <= 3, "the stream buffers at most two stale events");
  await reader.cancel();
});

test("a client that disconnects is unsubscribed from the screen", async () => {
  await using server = await startApiServer();
  const terminal = server.screen("a");
  const listeners = new Set();
  terminal.onChange = (listener) => {
    listeners.add(listener);
    return { [Symbol.dispose]: () => listeners.delete(listener) };
  };
  const controller = new AbortController();
  await server.open("/sessions/a/events", { signal: controller.signal });
  const client = await server.attach("a", { stalled: true });
  await waitUntil(() => listeners.size === 2);
  controller.abort();
  client.socket.close();
  await waitUntil(() => listeners.size === 0);
});

test("a session accepts 256 subscribers, and another after one disconnects", async () => {
  await using server = await startApiServer();
  server.screen("a");
  const readers = await server.watchers("a", 256);
  const rejection = await server.open("/sessions/a/events");
  assert.equal(rejection.status, 429);
  assert.match((await rejection.json()).error.message, /256 viewers/);
  const url = `${server.url.replace("http", "ws")}/sessions/a/attach`;
  const socket = new WebSocket(url, ["livepty", `bearer.${TOKEN}`]);
  let last;
  socket.onmessage = ({ data }) => last = JSON.parse(data);
  await new Promise((resolve) => socket.onclose = resolve);
  assert.equal(last.code, "too_many");

  await readers.pop().cancel();
  using client = await server.attach("a");
  assert.equal(client.ofType("screen").length, 1);
  await Promise.all(readers.map((reader) => reader.cancel()));
});

test("one stream follows every session, and marks nothing as read", async () => {
  const counts = [];
  await using server = await startApiServer({ host: localHost, onWatchers: (n) => counts.push(n) });
  server.screen("shown");
  const stream = readEvents(await server.open("/events"));
  async function next(expected, check = () => true) {
    for (;;) {
      const { event, data } = (await stream.next()).value;
      if (event === expected && check(data)) return data;
    }
  }
  assert.deepEqual((await next("sessions")).sessions.map(({ id }) => id), ["shown"]);
  const script = "stty -echo; printf 'Password: '; read a; exec sleep 600";
  await server.post("/sessions/a", { command: ["sh", "-c", script] });
  const asking = await next("session", ({ asks }) => asks === "password");
  assert.deepEqual([asking.id, asking.line, asking.unread], ["a", "Password:", true]);
  await server.post("/sessions/a/send", { submit: "x" });
  await next("session", ({ state, program }) => state === "busy" && program === "sleep");

  await server.post("/sessions/a/read", {}, { token: READ_TOKEN });
  await server.get("/sessions/a/snapshot");
  assert.deepEqual((await server.post("/sessions/a/read")).body.lines, ["Password: "]);
  await next("session", ({ unread }) => !unread);
  await server.delete("/sessions/a");
  assert.deepEqual(await next("removed"), { id: "a" });
  await server.api.close();
  await next("closing");
  assert.ok((await stream.next()).done);
  assert.deepEqual(counts, [1, 0]);
});

test("a client that disconnects is no longer counted", async () => {
  let watchers;
  await using server = await startApiServer({ onWatchers: (count) => watchers = count });
  await server.open("/events", { method: "HEAD" });
  const controller = new AbortController();
  await server.open("/events", { token: READ_TOKEN, signal: controller.signal });
  assert.equal(watchers, 1);
  controller.abort();
  await waitUntil(() => watchers === 0);
});

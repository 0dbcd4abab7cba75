import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { operations } from "../../src/service/operations.ts";
import { startApiServer } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";

/** The body of a success, which must be what the OpenAPI document promises, and no more. */
async function checkReply(name, reply) {
  const { status, body } = await reply;
  assert.equal(status, ["start", "launch"].includes(name) ? 201 : 200, JSON.stringify(body));
  operations[name].output.strict().parse(body);
  return body;
}

test("/run returns a command's result", async () => {
  await using server = await startApiServer({ host: localHost });
  const run = (body) => checkReply("run", server.post("/run", body));
  const { stdout, exitCode, success } = await run({
    command: ["sh", "-c", 'read a; echo "$a $B $PWD $(stty size)"; exit 2'],
    input: "typed\n",
    env: { B: "set" },
    cwd: "/",
    size: { rows: 7, cols: 50 },
  });
  assert.deepEqual([stdout, exitCode, success], ["typed\r\ntyped set / 7 50\r\n", 2, false]);
  assert.equal((await run({ command: ["cat"], timeout: 50 })).timedOut, true);
  const piped = await run({ command: ["cat"], stdin: { base64: "/wA=" }, encoding: "base64" });
  assert.equal(piped.stdout, "/wA=");
  assert.equal((await run({ command: ["cat"], stdin: null, timeout: 0 })).success, true);
  const asking = { command: ["sh", "-c", "printf 'Name? '; read a"], killSignal: "SIGHUP" };
  const failed = await run({ ...asking, onWaiting: "fail" });
  assert.deepEqual([failed.question, failed.signal], ["Name?", "SIGHUP"]);
  const tail = await run({ command: ["seq", "1000"], maxOutputBytes: 6, keep: "tail" });
  assert.deepEqual([tail.stdout, tail.truncated], ["1000\r\n", true]);

  const { status, body: { error } } = await server.post("/run", { command: ["no-such-program"] });
  assert.deepEqual([status, error.code, error.errno], [400, "spawn_failed", "ENOENT"]);
  const { body } = await server.post("/run", { command: ["true"], cwd: "/no-such-directory" });
  assert.deepEqual([error.step, body.error.step, body.error.errno], ["program", "cwd", "ENOENT"]);
});

test("a long output, which is sent in slices, arrives whole", async () => {
  // An odd length puts some cut inside the emoji.
  const stdout = '🚀"\x1b\\'.repeat(400_000);
  const run = async (...args) => ({ ...await localHost.run(...args), stdout });
  await using server = await startApiServer({ host: { run } });
  const result = await checkReply("run", server.post("/run", { command: ["true"] }));
  assert.ok(result.stdout === stdout);
  assert.equal(result.exitCode, 0);
});

test(
  "one request sends input, settles and returns the diff",
  requirePrograms("python3"),
  async () => {
    await using server = await startApiServer({ host: localHost });
    const command = ["python3", "-q"];
    const { id, pid } = await checkReply("start", server.post("/sessions", { command }));
    const post = (name, body) => checkReply(name, server.post(`/sessions/${id}/${name}`, body));
    const ready = await post("wait");
    assert.deepEqual([ready.state, ready.update.lines], ["waiting", [">>>"]]);

    const step = await post("input", { submit: "6 * 7", since: ready.revision });
    assert.equal(step.state, "waiting");
    assert.deepEqual(step.update.changes.map(({ text }) => text), [">>> 6 * 7", "42", ">>>"]);
    assert.deepEqual((await post("input", { text: "1" })).update.changes, [{
      row: 3,
      text: ">>> 1",
    }]);
    assert.deepEqual((await post("wait", { text: "42" })).match.position, { row: 1, col: 0 });
    assert.deepEqual((await post("resize", { rows: 2, cols: 40 })).size, { rows: 2, cols: 40 });
    const history = await checkReply("history", server.get(`/sessions/${id}/history`));
    assert.deepEqual(history.lines.slice(0, 2), [">>> 6 * 7", "42"]);

    await post("signal", { signal: "SIGKILL" });
    await waitUntil(async () => (await server.get(`/sessions/${id}`)).body.exit);
    const end = await post("wait");
    assert.deepEqual([end.state, end.exit], ["exited", { exitCode: null, signal: "SIGKILL" }]);
    const info = await checkReply("inspect", server.get(`/sessions/${id}`));
    assert.deepEqual([info.pid, info.command, info.exit], [pid, command, end.exit]);
    assert.deepEqual(await checkReply("list", server.get("/sessions")), { sessions: [info] });
    assert.equal(
      (await server.post(`/sessions/${id}/input`, { text: "x" })).body.error.code,
      "exited",
    );
    await checkReply("stop", server.delete(`/sessions/${id}`));
    assert.equal((await server.get(`/sessions/${id}`)).status, 404);
  },
);

test(
  "a shell runs command lines, and goes on after a question",
  requirePrograms("bash"),
  async () => {
    await using server = await startApiServer({ host: localHost });
    await checkReply("start", server.post("/sessions/a", { shell: "bash" }));
    const post = (name, body) => checkReply(name, server.post(`/sessions/a/${name}`, body));
    const done = await post("exec", { command: "cd /; echo hi; false" });
    assert.deepEqual([done.state, done.output.trim(), done.exitCode, done.cwd], [
      "done",
      "hi",
      1,
      "/",
    ]);
    assert.equal((await post("exec", { command: 'read a; echo "got $a"' })).state, "waiting");
    const { status, body } = await server.post("/sessions/a/exec", { command: "true" });
    assert.deepEqual([status, body.error.code], [409, "busy"]);
    assert.ok((await post("input", { submit: "it" })).output.lines.includes("got it"));
    assert.deepEqual([(await post("result")).exitCode, (await post("result")).output], [0, ""]);
  },
);

test("each method of a session has a route of its own", async () => {
  await using server = await startApiServer({ host: localHost });
  const script = "printf '\\033[7mgo\\033[m 007\\n'; read a; echo got $a; cat";
  await checkReply("launch", server.post("/sessions/a/launch", { command: ["sh", "-c", script] }));
  const post = (name, body, path = name) =>
    checkReply(name, server.post(`/sessions/a/${path}`, body));
  const get = (name, query = "") => checkReply(name, server.get(`/sessions/a/${name}${query}`));
  assert.equal((await post("settle")).state, "waiting");
  assert.equal((await get("status")).state, "waiting");
  const { matches } = await post("find", { text: { regex: "\\w+" }, style: { inverse: true } });
  assert.deepEqual(matches.map(({ text }) => text), ["go"]);
  assert.ok((await get("serialize", "?scrollback=0")).data.includes("7mgo"));
  assert.deepEqual((await get("history", "?containing=007")).lines, ["go 007"]);

  const { reader } = await post("openReader", { from: "now" }, "readers");
  const raw = await server.open("/sessions/a/output");
  await post("send", { write: { base64: btoa("it\n") } });
  const match = await post("waitFor", { text: ["never", { regex: "^GOT (.*)", flags: "i" }] });
  assert.deepEqual([match.index, match.groups, match.line], [1, ["it"], "got it"]);
  assert.deepEqual((await post("read", { reader })).lines, ["it", "got it"]);
  assert.equal((await post("exited", { timeout: 0 })).exit, null);
  await post("close");
  assert.equal((await post("exited")).exit.signal, "SIGHUP");
  assert.equal(await raw.text(), "it\r\ngot it\r\n");
});

test("a wait takes literal text, and its timeout shows the screen", async () => {
  await using server = await startApiServer({ host: localHost });
  await server.post("/sessions/a", { command: ["sh", "-c", "echo abc; cat"] });
  await server.post("/sessions/a/wait", { text: "abc" });
  const { status, body } = await server.post("/sessions/a/wait", { text: "a.c", timeout: 20 });
  assert.deepEqual([status, body.error.code, body.error.screen], [409, "timeout", ["abc"]]);
  const exec = await server.post("/sessions/a/exec", { command: "true" });
  assert.equal(exec.body.error.code, "unsupported");
});

test("a client that goes away cancels its wait and its run, but not its session", async () => {
  const pending = new Set();
  const track = (promise) => {
    pending.add(promise);
    return promise.finally(() => pending.delete(promise));
  };
  await using server = await startApiServer({
    host: {
      run: (...args) => track(localHost.run(...args)),
      async spawn(...args) {
        const session = await localHost.spawn(...args);
        const waitFor = session.waitFor.bind(session);
        return Object.assign(session, { waitFor: (...args) => track(waitFor(...args)) });
      },
    },
  });
  await server.post("/sessions/a", { command: ["cat"] });
  const controller = new AbortController();
  const requests = Promise.allSettled([
    server.post("/sessions/a/wait", { text: "never", timeout: 600_000 }, {
      signal: controller.signal,
    }),
    server.post("/run", { command: ["cat"] }, { signal: controller.signal }),
  ]);
  await waitUntil(() => pending.size === 2);
  controller.abort();
  await requests;
  await waitUntil(() => pending.size === 0);
  assert.equal((await server.post("/sessions/a/wait")).body.state, "waiting");
});

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { createSandbox, waitForExit } from "../cli/sandbox.ts";
import { requirePrograms } from "../support/programs.ts";
import { waitUntil } from "../support/wait_until.ts";
import { connect } from "./connect.ts";

const timeout = 30_000;

test(
  "a few tools drive a Python REPL, with short replies",
  requirePrograms("python3"),
  async () => {
    await using box = createSandbox();
    await using mcp = await connect({ cwd: box.path, env: box.env });
    const { tools } = await mcp.client.listTools();
    const names = "start send exec wait read screen commands adopt resize list view stop".split(
      " ",
    );
    assert.deepEqual(tools.map(({ name }) => name), names);
    assert.equal(tools[1].inputSchema.properties.actions.items.properties.submit.type, "string");

    const env = { PYTHON_BASIC_REPL: "1" };
    assert.equal(
      await mcp.call("start", { id: "py", command: ["python3", "-q"], env, timeout }),
      "id: py\nstate: waiting for input\n>>> ",
    );
    const submit = (submit) => mcp.call("send", { id: "py", actions: [{ submit }] });
    await submit("x = 6");
    assert.equal(
      await submit("x * 7"),
      "state: waiting for input\n42\n>>> ",
    );
    assert.match(await mcp.call("wait", { id: "py" }), /^state: waiting.*\nscreen: unchanged.*$/);
    assert.match(await mcp.call("screen", { id: "py" }), /screen:\n 1\| >>> x = 6\n/);
    assert.match(await submit("import getpass; getpass.getpass()"), /waiting for a password/);
    assert.match(
      await mcp.call("list"),
      /^py +waiting for a password +24x80 +python3 -q .*"Password:"/,
    );
    await mcp.call("stop", { id: "py" });
    await assert.rejects(submit("1"), /no session "py"/);
  },
);

test("vim is typed in, clicked in, and shows its selection", requirePrograms("vim"), async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  const command = ["vim", "--clean", "-n", "-c", "set mouse=a", "a.txt"];
  await mcp.call("start", { id: "ed", command, timeout });
  const send = (...actions) => mcp.call("send", { id: "ed", actions });
  await send({ text: "ione\ntwo\nthree" }, { keys: ["Escape"] });
  assert.match(await send({ click: { row: 2, col: 1 } }), /cursor: row 2, column 1/);
  assert.match(await send({ keys: ["v", "e"] }), /highlighted: row 2: tw/);
  await assert.rejects(send({ keys: ["d"] }, { keys: ["Escpe"] }), /Escape/);
  assert.match(await send({ keys: ["U"] }, { submit: ":wq" }), /^state: exited with code 0/);
  assert.equal(readFileSync(`${box.path}/a.txt`, "utf8"), "one\nTWO\nthree\n");
});

test("exec shortens a long output, whose middle can be searched", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  await assert.rejects(mcp.call("exec", { id: "typo", command: "true" }), /no session "typo"/);
  const exec = (command) => mcp.call("exec", { command });
  assert.equal(await exec("cd /; echo hi; false"), "state: done, exit code 1\ncwd: /\nhi");
  const long = await exec("seq 20000");
  assert.ok(long.length < 17_000);
  const [, last, omitted, next] = /\n(\d+)\n\[\d+ characters in (\d+) lines .*\n(\d+)\n/.exec(long);
  assert.equal(next - last - 1, Number(omitted));
  const from = Number(/"from": (\d+)/.exec(long)[1]);
  assert.ok((await mcp.call("read", { id: "shell", from })).startsWith(`${Number(last) + 1}\n`));
  assert.equal(await mcp.call("read", { id: "shell", containing: "12345" }), "12345");
  assert.match(await exec("read -p 'Name? ' a; echo hello $a"), /^state: waiting[^]*Name\?$/);
  const answered = await mcp.call("send", { id: "shell", actions: [{ submit: "ann" }] });
  assert.match(answered, /^state: waiting for input\nexit code: 0\nhello ann\n/);
  assert.match(await exec(undefined), /^state: done, exit code 0$/);
});

test("exec keeps what was printed before a full-screen program", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  await mcp.call("start", { id: "sh", size: { rows: 5, cols: 20 } });
  const command = "echo 2 tests failed; printf '\\033[?1049h\\033[H%030d' 7; read a";
  assert.match(
    await mcp.call("exec", { id: "sh", command }),
    /\noutput before this screen:\n2 tests failed\nscreen:\n 1\| 0{20}\n 2\| 0{9}7\n/,
  );
});

test("what came between two calls is in the next reply, and a failure shows the screen", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  const script = "echo up; until [ -e go ]; do sleep 0.02; done; echo late; cat";
  await mcp.call("start", { id: "a", command: ["sh", "-c", script], wait: "up" });
  writeFileSync(`${box.path}/go`, "");
  while (await mcp.call("read", { id: "a", containing: "late" }) !== "late");
  assert.match(await mcp.call("send", { id: "a", actions: [{ text: "x" }] }), /\nlate\nx$/);
  const missed = mcp.call("wait", { id: "a", text: "never", timeout: 1 });
  await assert.rejects(missed, /never.*\nstate: waiting.*\nscreen, unchanged:\n 1\| up\n/);
});

test("adopt runs a command in the inner shell", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  assert.match(await mcp.call("exec", { command: "INNER=yes sh" }), /^state: waiting/);
  const reply = await mcp.call("adopt", { id: "shell", command: "echo $INNER; false" });
  assert.match(reply, /^state: done, exit code 1\ncwd: .*\nyes$/);
});

test("wait takes patterns, or the first of several sessions", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  const script = "echo up; until [ -e $0 ]; do sleep 0.02; done; echo 3 errors; read a";
  for (const id of ["a", "b"]) {
    await mcp.call("start", { id, command: ["sh", "-c", script, id], wait: "up" });
  }
  const onprogress = () => writeFileSync(`${box.path}/b`, "");
  assert.match(
    await mcp.call("wait", {}, { onprogress }),
    /^id: b\nstate: waiting.*\n[^]*3 errors/,
  );
  writeFileSync(`${box.path}/a`, "");
  const text = ["^failed", "\\d+ err"];
  assert.match(await mcp.call("wait", { id: "a", text, regex: true }), /\n3 errors$/);
});

test("a screen comes as a picture, and at another size", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  await mcp.call("start", {
    id: "a",
    command: ["sh", "-c", "echo hi; read a; stty size"],
    timeout,
  });
  const request = { name: "screen", arguments: { id: "a", format: "png" } };
  const [{ type, mimeType, data }] = (await mcp.client.callTool(request)).content;
  assert.deepEqual([type, mimeType, atob(data).slice(1, 4)], ["image", "image/png", "PNG"]);
  assert.match(await mcp.call("resize", { id: "a", rows: 9, cols: 33 }), /screen:\n 1\| hi/);
  assert.match(await mcp.call("send", { id: "a", actions: [{ submit: "" }] }), /9 33/);
});

test("a huge message and a cancelled start harm no other session", async () => {
  await using box = createSandbox();
  await using mcp = await connect({ cwd: box.path, env: box.env });
  await mcp.call("start", { id: "a", command: ["cat"] });
  const actions = [{ paste: "x".repeat(11 << 20) }];
  await assert.rejects(mcp.call("send", { id: "a", actions }), /larger than 10 MiB/);
  const controller = new AbortController();
  const input = { id: "b", command: ["cat"], wait: "never" };
  const starting = mcp.call("start", input, { signal: controller.signal });
  await waitUntil(async () => /^b /m.test(await mcp.call("list")));
  controller.abort();
  await assert.rejects(starting);
  await waitUntil(async () => /^a +waiting.*$/.test(await mcp.call("list")));
});

for (const how of ["closes stdin", "sends SIGTERM"]) {
  test(`children end when the client ${how}`, async () => {
    await using box = createSandbox();
    await using mcp = await connect({ cwd: box.path, env: box.env });
    const command = ["sh", "-c", "trap '' HUP; sleep 100 & echo job $!.; wait"];
    const [, job] = /job (\d+)/.exec(await mcp.call("start", { id: "a", command, wait: "." }));
    const waiting = mcp.call("wait", { id: "a" }).catch(() => {});
    if (how === "closes stdin") await mcp.client.close();
    else process.kill(mcp.transport.pid, "SIGTERM");
    await waitForExit(job);
    await waiting;
  });
}

// Each kind of wake source, in a small program.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { formatProcess } from "../../src/readiness/decider/reason.ts";
import { createHiddenProcess } from "../../src/readiness/job.ts";
import { getSettledScreen, spawnSettled } from "../support/sessions.ts";
import { onLinux, submitAndSettle } from "./assertions.ts";

const startNode = (script) => spawnSettled(["node", "-e", script]);
const withNode = onLinux("node");

test("a timer of a child that the input started is pending", withNode, async () => {
  const child = `setTimeout(console.log, 1500, "done")`;
  await using session = await startNode(`process.stdin.on("data", () => {
    child_process.spawn("node", ["-e", '${child}'], { stdio: ["ignore", 1, 2, "ipc"] });
  })`);
  assert.deepEqual(await submitAndSettle(session, "run"), ["run", "done"]);
});

test("a child that is an idle server is not work", withNode, async () => {
  const child = `http.createServer().listen(0, "127.0.0.1", () => console.log("listening"))`;
  await using session = await startNode(`process.stdin.resume();
    child_process.spawn("node", ["-e", '${child}'], { stdio: ["ignore", 1, 2] })`);
  assert.deepEqual(await getSettledScreen(session), ["listening"]);
});

test("a debounce after a key is pending", withNode, async () => {
  await using session = await startNode(`process.stdin.setRawMode(true).on("data", (key) => {
    process.stdout.write(key);
    setTimeout(console.log, 700, " found");
  }); process.stdout.write("Search: ")`);
  await session.type("a");
  assert.deepEqual(await getSettledScreen(session), ["Search: a found"]);
});

test("a progress message is work although a tick hides its timer", withNode, async () => {
  await using session = await startNode(String.raw`setInterval(() => {}, 16);
    process.stdin.setRawMode(true).on("data", () => {
      process.stdout.write("\rLoading...");
      setTimeout(() => process.stdout.write("\r\x1b[Kloaded"), 900);
    }); process.stdout.write("\x1b[?1049hmenu")`);
  await session.type("r");
  assert.deepEqual(await getSettledScreen(session), ["loaded"]);
});

test("a reply to a line is pending although a tick hides its timer", withNode, async () => {
  await using session = await startNode(`setInterval(() => {}, 50);
    process.stdin.on("data", () => setTimeout(console.log, 900, "reply"))`);
  assert.deepEqual(await submitAndSettle(session, "request"), ["request", "reply"]);
});

test("an animation that predates the input is not work", withNode, async () => {
  await using session = await startNode(String.raw`process.stdout.write("\x1b[?1049h");
    let frame = 0, keys = "";
    setInterval(() => process.stdout.write("\r" + keys + " " + frame++), 50);
    process.stdin.setRawMode(true).on("data", (key) => keys += key)`);
  await session.type("a");
  assert.match((await getSettledScreen(session))[0], /^a \d+$/);
});

test(
  "a line that is forwarded over TCP is pending until its reply",
  onLinux("busybox"),
  async () => {
    await using server = createServer((socket) => {
      socket.on("data", () => setTimeout(() => socket.write("reply\n"), 1200)).on(
        "error",
        () => {},
      );
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    await using nc = await spawnSettled(["busybox", "nc", "127.0.0.1", `${server.address().port}`]);
    assert.deepEqual(await submitAndSettle(nc, "request"), ["request", "reply"]);
  },
);

test("a dialog that is drawn after its report is pending", withNode, async () => {
  for (const tick of ["", "setInterval(() => {}, 16);"]) {
    await using session = await startNode(String.raw`${tick}
      process.stdin.setRawMode(true).on("data", () => {
        process.stdout.write("\x1b]7501;state=blocked:kind=permission\x07");
        setTimeout(() => process.stdout.write("Allow?"), 400);
      })`);
    await session.press("Enter");
    const expected = { state: "waiting", evidence: "status", asks: "permission" };
    assert.deepEqual(await session.settle(), expected);
    assert.deepEqual(session.terminal.snapshot(), ["Allow?"]);
  }
});

test("a program's name cannot add a line to a reason", () => {
  assert.equal(formatProcess(createHiddenProcess(7, "a\nstate: x\x1b")), "a?state: x? (pid 7)");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { spawn } from "../../mod.ts";
import { requirePrograms } from "../support/programs.ts";
import { getFixturePath, getSettledScreen, spawnBash, spawnSettled } from "../support/sessions.ts";

const textOf = (stream) => new Response(stream).text();

test("queries are answered once each, in order", requirePrograms("python3"), async () => {
  await using session = await spawnSettled([
    "python3",
    getFixturePath("show_input.py"),
    "\x1b[6n\x1b[5n\x1b[18t",
  ]);
  assert.equal(session.history().lines.join(""), "\\x1b[1;1R\\x1b[0n\\x1b[8;24;80t");
});

test("a child that asks for ever without reading can still be closed", async () => {
  const script = String.raw`stty raw -echo; yes "$(printf '\033[6n')" | head -n 200000; echo end`;
  await using session = await spawn(["sh", "-c", `${script}; exec sleep 500`]);
  await session.waitFor("end");
  await session.close();
  assert.equal((await session.exited).signal, "SIGHUP");
});

test("the observer sees every byte, and each output() starts now", async () => {
  const chunks = [];
  const observer = { onStdoutBytes: (chunk) => void chunks.push(chunk) };
  await using session = await spawnSettled(["sh", "-c", "echo one; read x; echo two"], {
    observer,
  });
  const [first, second, cancelled] = [session.output(), session.output(), session.output()];
  await cancelled.cancel();
  await session.write("\n");
  assert.deepEqual([await textOf(first), await textOf(second)], ["\r\ntwo\r\n", "\r\ntwo\r\n"]);
  assert.equal(await new Blob(chunks).text(), "one\r\n\r\ntwo\r\n");
  assert.equal(await textOf(session.output()), "");
});

test("an output() that falls far behind errors, and holds nothing up", async () => {
  await using session = await spawn(["sh", "-c", "read x; head -c 20000000 /dev/zero"]);
  const stream = session.output();
  await session.write("\n");
  assert.equal((await session.exited).exitCode, 0);
  await assert.rejects(stream.getReader().read(), /16 MiB behind/);
});

test("an observer that throws ends the session and rejects exited", async () => {
  const observer = { onStdoutBytes: () => assert.fail("mine") };
  await using session = await spawn(["yes"], { observer });
  await assert.rejects(session.exited, /mine/);
});

test("resize reaches the child, the screen and the observer", async () => {
  const sizes = [];
  await using bash = await spawnBash({ observer: { onResize: (size) => sizes.push(size) } });
  bash.resize({ rows: 1, cols: 50 });
  await bash.submit("stty size");
  assert.deepEqual(await getSettledScreen(bash), ["2 50", "$"]);
  assert.deepEqual([bash.terminal.size, ...sizes], Array(2).fill({ rows: 2, cols: 50 }));
  assert.throws(() => bash.resize({ rows: 2, cols: 5000 }), RangeError);
});

test("kill takes a signal's name, and the signal option closes", async () => {
  await using killed = await spawn(["cat"]);
  assert.throws(() => killed.kill("SIGNOPE"), TypeError);
  killed.kill("int");
  assert.deepEqual(await killed.exited, { exitCode: null, signal: "SIGINT" });
  await using aborted = await spawn(["cat"], { signal: AbortSignal.timeout(500) });
  assert.equal((await aborted.exited).signal, "SIGHUP");
  await assert.rejects(spawn(["cat"], { signal: AbortSignal.abort() }), /AbortError/);
});

test("history has scrolled-off lines, with redraws resolved", async () => {
  await using session = await spawn(["sh", "-c", String.raw`printf '1%%\r100%%\n'; seq 100`]);
  await session.exited;
  const numbers = Array.from({ length: 100 }, (_, index) => `${index + 1}`);
  assert.deepEqual(session.history(), { lines: ["100%", ...numbers], dropped: false });
  assert.deepEqual(session.history({ maxLines: 2 }).lines, ["99", "100"]);
});

test("history says when it has dropped something, and starts at a whole line", async () => {
  await using session = await spawn(["seq", "10000"], { historyBytes: 22 });
  await session.exited;
  const { lines, dropped } = session.history();
  // The screen holds the last 23 lines, and 22 bytes at most three more.
  assert.ok(dropped && lines.length >= 23 && lines.length <= 26, `${lines.length} lines`);
  assert.deepEqual(lines, lines.map((_, index) => `${10_001 - lines.length + index}`));
});

test("history follows a resize", async () => {
  const script = String.raw`read x; printf '%s\rX\n' 0123456789abcdef`;
  await using session = await spawnSettled(["sh", "-c", script]);
  session.resize({ rows: 5, cols: 10 });
  await session.write("\n");
  await session.exited;
  assert.deepEqual(session.history().lines, ["", "0123456789Xbcdef"]);
});

test("output that is slow to emulate lets the host run, and arrives whole", async () => {
  let [turns, bytes] = [0, 0];
  const turnsSeen = new Set();
  const timer = setInterval(() => turns++, 1);
  const observer = {
    onStdoutBytes(chunk) {
      bytes += chunk.length;
      turnsSeen.add(turns);
    },
  };
  const resets = "x\x1bc".repeat(300);
  const size = { rows: 1000, cols: 1000 };
  await using session = await spawn(["printf", `${resets}end`], { size, observer });
  await session.exited.finally(() => clearInterval(timer));
  assert.deepEqual([session.terminal.snapshot(), bytes], [["end"], resets.length + 3]);
  assert.ok(turnsSeen.size > 1, "one write of 903 bytes was emulated in one turn");
});

test("resizing the screen resizes the child", async () => {
  await using bash = await spawnBash();
  bash.terminal.resize({ rows: 10, cols: 50 });
  await bash.submit("stty size");
  assert.equal((await getSettledScreen(bash))[1], "10 50");
});

test("with answerQueries off, a query gets no answer", requirePrograms("python3"), async () => {
  const command = ["python3", getFixturePath("show_input.py"), "\x1b[c"];
  await using session = await spawnSettled(command, { answerQueries: false });
  await session.press("x");
  assert.deepEqual(await getSettledScreen(session), ["x"]);
});

test("timeout is the default of the session's waits", async () => {
  await using session = await spawn(["sleep", "100"], { timeout: 7 });
  assert.equal((await session.settle()).state, "busy");
  await assert.rejects(session.waitFor("x"), /after 7 ms/);
  await assert.rejects(session.reader().waitFor("x"), /after 7 ms/);
  await assert.rejects(session.waitForChange({ timeout: 3 }), /after 3 ms/);
});

test("an unknown option is refused, and the nearest one named", async () => {
  await using cat = await spawn(["cat"]);
  const calls = {
    historyBytes: () => spawn(["cat"], { historyByte: 1 }),
    quiet: () => cat.settle({ quite: 1 }),
    fresh: () => cat.waitFor("x", { flesh: true }),
    timeout: () => cat.waitForChange({ timeoutMs: 1 }),
    button: () => cat.click({ row: 0, col: 0 }, { buttons: "left" }),
    count: () => cat.scroll("up", { counts: 2 }),
    maxLines: () => cat.history({ maxlines: 2 }),
    from: () => cat.reader({ form: "now" }),
  };
  for (const [name, call] of Object.entries(calls)) {
    const message = new RegExp(`Unknown option.*Did you mean "${name}"`);
    await assert.rejects(async () => await call(), { name: "TypeError", message });
  }
});

test("history agrees with the screen where a line feed keeps its column", async () => {
  await using session = await spawn(["sh", "-c", "stty -onlcr; echo one; echo two"]);
  await session.exited;
  assert.deepEqual(session.history().lines, ["one", "   two"]);
  assert.deepEqual(session.reader().read().lines, session.terminal.snapshot());
});
